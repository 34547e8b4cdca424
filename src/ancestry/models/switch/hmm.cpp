#include "ancestry/models/switch/hmm.hpp"

#include <algorithm>
#include <cmath>

#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

/// The semirings: sum-product for forward-backward, and max-product for Viterbi.
struct SumProduct {
    [[gnu::always_inline]] static Floats join(const Floats& a, const Floats& b) { return a + b; }
    static float join(float a, float b) { return a + b; }
};
struct MaxProduct {
    [[gnu::always_inline]] static Floats join(const Floats& a, const Floats& b) {
        return lane_max(a, b);
    }
    static float join(float a, float b) { return std::max(a, b); }
};

/// The log of a long product, taking one logarithm for many factors.
class LogProduct {
public:
    [[gnu::always_inline]] void multiply(const Floats& factors) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) product_[lane] *= factors[lane];
        if (++pending_ == 16) flush();
    }

    const std::array<double, lane_count>& flush() {
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            log_[lane] += std::log(product_[lane]);
        product_.fill(1);
        pending_ = 0;
        return log_;
    }

private:
    std::array<double, lane_count> product_{1, 1, 1, 1, 1, 1, 1, 1};
    std::array<double, lane_count> log_{};
    int pending_ = 0;
};

/// The recursions over state pairs. `FixedStateCount` is the state count if it is known at compile
/// time, and 0 otherwise.
template <std::size_t FixedStateCount>
class PairHmm {
public:
    PairHmm(const HaplotypeChain& chain, const ObservationGroup& group, Trellis& trellis)
        : chain_(chain), group_(group), trellis_(trellis) {}

    template <class Semiring>
    void run_forward() {
        StateMatrix current{};
        StateMatrix partial{};
        current[0] = broadcast(1);
        LogProduct scale;
        for (std::size_t marker = 0; marker < chain_.marker_count; ++marker) {
            apply_switch_error<Semiring>(marker, current);
            // Transitions are independent, so they are applied to one haplotype at a time.
            const TransitionMatrix step = get_transitions<Semiring>(marker);
            for_each_state_pair([&](auto a, auto t) {
                partial[get_index(a, t)] = join<Semiring>(
                    [&](auto b) { return current[get_index(a, b)] * step[get_index(b, t)]; });
            });
            for_each_state_pair([&](auto s, auto t) {
                current[get_index(s, t)] =
                    join<Semiring>(
                        [&](auto a) { return partial[get_index(a, t)] * step[get_index(a, s)]; }) *
                    get_emission(marker, s, t);
            });
            const Floats sum = reduce_matrix<Semiring>(current);
            const Floats inverse = 1 / sum;
            Floats* stored = get_weights(marker);
            for_each_state_pair([&](auto s, auto t) {
                stored[get_index(s, t)] = current[get_index(s, t)] *= inverse;
            });
            scale.multiply(sum);
        }
        trellis_.log_probability = scale.flush();
    }

    /// Converts the forward weights to posteriors.
    void run_backward() {
        StateMatrix backward{};
        StateMatrix first_backward{};
        StateMatrix second_backward{};
        StateMatrix forward_weights{};
        for_each_state_pair([&](auto s, auto t) { backward[get_index(s, t)] = broadcast(1); });
        for (std::size_t marker = chain_.marker_count - 1; marker > 0; --marker) {
            const TransitionMatrix step = get_transitions<SumProduct>(marker);
            for_each_state_pair(
                [&](auto s, auto t) { backward[get_index(s, t)] *= get_emission(marker, s, t); });
            for_each_state_pair([&](auto x, auto y) {
                first_backward[get_index(x, y)] =
                    sum([&](auto s) { return backward[get_index(s, y)] * step[get_index(x, s)]; });
                second_backward[get_index(x, y)] =
                    sum([&](auto t) { return backward[get_index(x, t)] * step[get_index(y, t)]; });
            });
            for_each_state_pair([&](auto a, auto b) {
                backward[get_index(a, b)] = sum([&](auto t) {
                    return first_backward[get_index(a, t)] * step[get_index(b, t)];
                });
            });
            apply_switch_error<SumProduct>(marker, backward);

            Floats* stored = get_weights(marker - 1);
            Floats normalizer{};
            for_each_state_pair([&](auto a, auto b) {
                forward_weights[get_index(a, b)] = stored[get_index(a, b)];
                normalizer += stored[get_index(a, b)] * backward[get_index(a, b)];
            });
            const Floats inverse = 1 / normalizer;
            for_each_state_pair([&](auto a, auto b) {
                backward[get_index(a, b)] *= inverse;
                stored[get_index(a, b)] =
                    forward_weights[get_index(a, b)] * backward[get_index(a, b)];
            });
            apply_switch_error<SumProduct>(marker, forward_weights);
            record_events(marker, forward_weights, first_backward, second_backward, inverse);
        }
        trellis_.changes[0] = trellis_.crossovers[0] = trellis_.crossovers[1] = Floats{};
    }

    /// Converts the forward weights to one path: the Viterbi path if `random` is null, else a
    /// sample.
    template <class Semiring>
    void trace_back(LaneRandom* random) {
        select_state(get_weights(chain_.marker_count - 1), random);
        StateMatrix transition_weights{};
        StateMatrix partial{};
        for (std::size_t marker = chain_.marker_count - 1; marker > 0; --marker) {
            const TransitionMatrix step = get_transitions<Semiring>(marker);
            const Floats* selected = get_weights(marker);
            for_each_state_pair([&](auto a, auto t) {
                partial[get_index(a, t)] =
                    sum([&](auto s) { return selected[get_index(s, t)] * step[get_index(a, s)]; });
            });
            for_each_state_pair([&](auto a, auto b) {
                transition_weights[get_index(a, b)] =
                    sum([&](auto t) { return partial[get_index(a, t)] * step[get_index(b, t)]; });
            });
            apply_switch_error<Semiring>(marker, transition_weights);
            Floats* stored = get_weights(marker - 1);
            for_each_state_pair([&](auto a, auto b) {
                stored[get_index(a, b)] *= transition_weights[get_index(a, b)];
            });
            select_state(stored, random);
        }
    }

private:
    static constexpr std::size_t capacity =
        FixedStateCount != 0 ? FixedStateCount : 2 * max_ancestries;
    using StateMatrix = std::array<Floats, capacity * capacity>;
    using TransitionMatrix = std::array<float, capacity * capacity>;

    [[nodiscard]] std::size_t state_count() const {
        return FixedStateCount != 0 ? FixedStateCount : chain_.state_count;
    }
    [[nodiscard]] std::size_t get_index(std::size_t row, std::size_t column) const {
        return row * state_count() + column;
    }
    [[nodiscard]] std::size_t get_offset(std::size_t marker) const {
        return marker * state_count() * state_count();
    }
    Floats* get_weights(std::size_t marker) { return &trellis_.weights[get_offset(marker)]; }

    template <class Visit>
    void for_each_state_pair(Visit visit) const {
        for (std::size_t row = 0; row < state_count(); ++row) {
            for (std::size_t column = 0; column < state_count(); ++column) visit(row, column);
        }
    }

    template <class Semiring, class Term>
    [[nodiscard]] Floats join(Term term) const {
        Floats result = term(std::size_t{0});
        for (std::size_t state = 1; state < state_count(); ++state)
            result = Semiring::join(result, term(state));
        return result;
    }

    template <class Term>
    [[nodiscard]] Floats sum(Term term) const {
        return join<SumProduct>(term);
    }

    template <class Semiring, class Matrix>
    [[nodiscard]] Floats reduce_matrix(const Matrix& matrix) const {
        return join<Semiring>([&](auto a) {
            return join<Semiring>([&](auto b) { return matrix[get_index(a, b)]; });
        });
    }

    [[nodiscard]] Floats get_emission(std::size_t marker, std::size_t first,
                                      std::size_t second) const {
        return look_up(chain_.emission[get_offset(marker) + get_index(first, second)],
                       group_.at(marker));
    }

    template <class Semiring>
    [[nodiscard]] TransitionMatrix get_transitions(std::size_t marker) const {
        TransitionMatrix
            step;  // NOLINT(cppcoreguidelines-pro-type-member-init): only these cells are read
        for_each_state_pair([&](auto from, auto to) {
            const std::size_t index = get_offset(marker) + get_index(from, to);
            step[get_index(from, to)] = Semiring::join(chain_.stay[index], chain_.jump[index]);
        });
        return step;
    }

    template <class Semiring>
    void apply_switch_error(std::size_t marker, StateMatrix& matrix) const {
        const Floats swapped = group_.diploid * chain_.switch_error[marker];
        const Floats unswapped = broadcast(1) - swapped;
        for (std::size_t a = 1; a < state_count(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                const Floats one = matrix[get_index(a, b)];
                const Floats other = matrix[get_index(b, a)];
                matrix[get_index(a, b)] = Semiring::join(one * unswapped, other * swapped);
                matrix[get_index(b, a)] = Semiring::join(other * unswapped, one * swapped);
            }
        }
    }

    /// Each `_backward` matrix has the transition applied to that haplotype only.
    void record_events(std::size_t marker, const StateMatrix& forward_weights,
                       const StateMatrix& first_backward, const StateMatrix& second_backward,
                       const Floats& inverse) {
        Floats first_jumps{}, second_jumps{}, changes{};
        for_each_state_pair([&](auto from, auto to) {
            const float jump = chain_.jump[get_offset(marker) + get_index(from, to)];
            const Floats first =
                sum([&](auto b) {
                    return forward_weights[get_index(from, b)] * second_backward[get_index(to, b)];
                }) *
                jump;
            const Floats second =
                sum([&](auto a) {
                    return forward_weights[get_index(a, from)] * first_backward[get_index(a, to)];
                }) *
                jump;
            first_jumps += first;
            second_jumps += second;
            if (chain_.get_ancestry(from) != chain_.get_ancestry(to)) {
                changes += first + second * group_.diploid;
            }
        });
        trellis_.crossovers[2 * marker] = first_jumps * inverse;
        trellis_.crossovers[2 * marker + 1] = second_jumps * inverse * group_.diploid;
        trellis_.changes[marker] = changes * inverse;
    }

    /// Replaces `matrix` with a one-hot encoding of the selected state pair in each lane.
    void select_state(Floats* matrix, LaneRandom* random) const {
        const Floats threshold =
            random != nullptr ? reduce_matrix<SumProduct>(matrix) * random->next() * (1 - 0x1p-20F)
                              : reduce_matrix<MaxProduct>(matrix);
        Floats cumulative{}, reached{};
        for_each_state_pair([&](auto a, auto b) {
            Floats& element = matrix[get_index(a, b)];
            cumulative = random != nullptr ? cumulative + element : lane_max(cumulative, element);
            const Floats current = cumulative >= threshold ? broadcast(1) : Floats{};
            element = current - reached;
            reached = current;
        });
    }

    const HaplotypeChain& chain_;
    const ObservationGroup& group_;
    Trellis& trellis_;
};

template <class Pass>
void run_pass(const HaplotypeChain& chain, const ObservationGroup& group, Trellis& trellis,
              Pass pass) {
    trellis.weights.resize(chain.emission.size());
    trellis.crossovers.resize(2 * chain.marker_count);
    trellis.changes.resize(chain.marker_count);
    switch (chain.state_count) {
        case 2:
            return dispatch([&] { pass(PairHmm<2>(chain, group, trellis)); });
        case 3:
            return dispatch([&] { pass(PairHmm<3>(chain, group, trellis)); });
        default:
            return dispatch([&] { pass(PairHmm<0>(chain, group, trellis)); });
    }
}

}  // namespace

void compute_posteriors(const HaplotypeChain& chain, const ObservationGroup& group,
                        Trellis& trellis) {
    run_pass(chain, group, trellis, [](auto engine) {
        engine.template run_forward<SumProduct>();
        engine.run_backward();
    });
}

void find_best_path(const HaplotypeChain& chain, const ObservationGroup& group, Trellis& trellis) {
    run_pass(chain, group, trellis, [](auto engine) {
        engine.template run_forward<MaxProduct>();
        engine.template trace_back<MaxProduct>(nullptr);
    });
}

void sample_path(const HaplotypeChain& chain, const ObservationGroup& group, LaneRandom& random,
                 Trellis& trellis) {
    run_pass(chain, group, trellis, [&](auto engine) {
        engine.template run_forward<SumProduct>();
        engine.template trace_back<SumProduct>(&random);
    });
}

}  // namespace imputiq::ancestry

#include <catch2/catch.hpp>

#include <numeric>

#include "genome/sample_selection.hpp"
#include "util/random.hpp"

namespace imputiq {
namespace {

Genotypes make_random_calls(std::size_t sample_count, RandomGenerator& random) {
    Genotypes calls(sample_count);
    const auto sample_bernoulli = [&](double rate) { return random.sample_uniform() < rate; };
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        calls.set_call(sample, {sample_bernoulli(0.5), sample_bernoulli(0.5), sample_bernoulli(0.1),
                                sample_bernoulli(0.1), sample_bernoulli(0.5)});
    }
    return calls;
}

TEST_CASE("a selection has each selected sample's call, in order or shuffled") {
    const std::size_t sample_count = GENERATE(1, 63, 64, 65, 700);
    const double fraction = GENERATE(0.02, 0.5, 0.98, 1.0);
    const bool is_shuffled = GENERATE(false, true);
    RandomGenerator random(sample_count);
    const Genotypes calls = make_random_calls(sample_count, random);
    std::vector<std::size_t> selected(sample_count);
    std::ranges::iota(selected, 0);
    std::erase_if(selected, [&](std::size_t) { return random.sample_uniform() >= fraction; });
    if (is_shuffled) random.shuffle(selected);

    std::vector<std::int32_t> destination(sample_count, -1);
    Genotypes expected(selected.size());
    for (std::size_t index = 0; index < selected.size(); ++index) {
        destination[selected[index]] = static_cast<std::int32_t>(index);
        expected.set_call(index, calls.call(selected[index]));
    }
    CHECK(Selection(destination).apply(calls) == expected);
}

}  // namespace
}  // namespace imputiq

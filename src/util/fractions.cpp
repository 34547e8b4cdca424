#include "util/fractions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {

std::vector<double> parse_fractions(const std::string& option, std::string_view text,
                                    const std::vector<std::string>& names) {
    const auto make_error = [&](const std::string& description) {
        return InputError(option + " " + quote(text) + ": " + description,
                          "Give a fraction for each of " + format_examples(names) +
                              ", in that order or as NAME=FRACTION.");
    };
    std::vector<double> fractions(names.size());
    std::size_t entry_count = 0;
    for (const std::string_view entry : split(text, ',')) {
        const std::size_t equals_index = entry.rfind('=');
        std::size_t index = entry_count++;
        if (equals_index != std::string_view::npos) {
            index = static_cast<std::size_t>(
                std::ranges::find(names, trim(entry.substr(0, equals_index))) - names.begin());
        }
        if (index >= names.size() || fractions[index] != 0)
            throw make_error(quote(entry) + " names an unknown or repeated ancestry");
        fractions[index] = parse_real(trim(entry.substr(equals_index + 1))).value_or(0);
        if (!(fractions[index] > 0 && fractions[index] < 1))
            throw make_error(quote(entry) + " is not between 0 and 1");
    }
    double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
    if (entry_count + 1 < names.size()) throw make_error("there are too few fractions");
    if (entry_count < names.size() && sum < 1)
        *std::ranges::find(fractions, 0.0) = 1 - std::exchange(sum, 1);
    if (std::abs(sum - 1) > 0.011 || std::ranges::contains(fractions, 0.0))
        throw make_error("the fractions do not sum to 1");
    for (double& fraction : fractions) fraction /= sum;
    return fractions;
}

}  // namespace imputiq

#include "cli/options.hpp"

#include <boost/program_options.hpp>

#include <cmath>
#include <sstream>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

namespace po = boost::program_options;

template <class Number>
void parse_value(Number& target, const std::string& name, const std::string& text) {
    if constexpr (std::is_integral_v<Number>) {
        // Distances are often written as 1e6.
        const double real_value = parse_real(text).value_or(NAN);
        auto value = parse_integer(text);
        if (!value && std::abs(real_value) < 1e15 && real_value == std::floor(real_value)) {
            value = static_cast<std::int64_t>(real_value);
        }
        if (!value || !std::in_range<Number>(*value)) {
            throw InputError("--" + name + " " + quote(text) + " is not a valid integer",
                             "See --help.");
        }
        target = static_cast<Number>(*value);
    } else {
        target = parse_real(text).value_or(NAN);
        if (!std::isfinite(target)) {
            throw InputError("--" + name + " " + quote(text) + " is not a number", "See --help.");
        }
    }
}

template <class Number>
void parse_value(std::optional<Number>& target, const std::string& name, const std::string& text) {
    parse_value(target.emplace(), name, text);
}

void parse_value(std::string& target, const std::string& /*name*/, const std::string& text) {
    target = text;
}

template <class Value>
po::value_semantic* make_semantic(Value* target, const OptionParser::OptionSpecification& option) {
    const auto configure = [&](auto* value) {
        value->value_name(option.is_input ? "FILE" : "VALUE");
        return option.requirement == Requirement::required ? value->required() : value;
    };
    if constexpr (std::is_same_v<Value, bool>) {
        return po::bool_switch(target);
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        return configure(po::value(target)->multitoken());
    } else {
        return configure(po::value<std::string>()->notifier(
            [target, name = option.name](const std::string& text) {
                parse_value(*target, name, text);
            }));
    }
}

template <class Value>
std::string describe_default(const Value* target) {
    if constexpr (std::is_same_v<Value, std::string>) {
        return target->empty() ? "" : " (default " + *target + ")";
    } else if constexpr (std::is_floating_point_v<Value>) {
        return *target == 0 ? "" : " (default " + format_number(*target) + ")";
    } else if constexpr (std::is_integral_v<Value>) {
        return *target == 0 ? "" : " (default " + std::to_string(*target) + ")";
    } else {
        return "";
    }
}

po::options_description build_description(
    const std::vector<OptionParser::OptionSpecification>& options) {
    po::options_description description("Options", 100, 64);
    for (const auto& option : options) {
        if (bool* const* flag = std::get_if<bool*>(&option.target); flag != nullptr && **flag) {
            const auto clear_flag = [target = *flag](bool is_negated) { *target = !is_negated; };
            description.add_options()(option.name.c_str(), po::bool_switch(),
                                      (option.help + " (default)").c_str())(
                ("no-" + option.name).c_str(), po::bool_switch()->notifier(clear_flag),
                ("turn off --" + option.name).c_str());
            continue;
        }
        std::visit(
            [&](auto* target) {
                const std::string help = option.help + (option.requirement == Requirement::required
                                                            ? " (required)"
                                                            : describe_default(target));
                description.add_options()(option.name.c_str(), make_semantic(target, option),
                                          help.c_str());
            },
            option.target);
    }
    return description;
}

}  // namespace

void OptionParser::parse(const std::vector<std::string>& arguments) const {
    try {
        namespace style = po::command_line_style;
        const po::options_description description = build_description(options_);
        const po::positional_options_description no_positionals;
        po::variables_map values;
        po::store(po::command_line_parser(arguments)
                      .options(description)
                      .positional(no_positionals)
                      .style(style::default_style & ~style::allow_guessing)
                      .run(),
                  values);
        po::notify(values);
    } catch (const po::too_many_positional_options_error&) {
        throw InputError("a value follows no option",
                         "Quote paths that contain spaces; see --help.");
    } catch (const po::error& error) {
        throw InputError(error.what(), "See --help.");
    }
}

std::string OptionParser::help() const {
    std::ostringstream text;
    text << build_description(options_);
    return text.str();
}

}  // namespace imputiq

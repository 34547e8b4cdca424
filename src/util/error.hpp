#pragma once

#include <stdexcept>
#include <string>

namespace imputiq {

/// An error in the user's options or files: the program exits 2, and a retry cannot succeed.
class InputError : public std::runtime_error {
public:
    /// `description` names the file, the record and the value; `remedy` states the correction.
    InputError(const std::string& description, const std::string& remedy)
        : std::runtime_error(description + "\n  " + remedy) {}

    /// The same error, prefixed with `location` ("file" or "file: record").
    [[nodiscard]] InputError with_location(const std::string& location) const {
        return InputError(location + ": " + what());
    }

private:
    explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

/// Runs `action`, and prefixes `location` to any InputError that it throws.
template <class Action>
auto run_with_error_location(const std::string& location, Action action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw error.with_location(location);
    }
}

}  // namespace imputiq

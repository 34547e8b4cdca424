#pragma once

#include <string>
#include <string_view>

namespace imputiq {

/// Replaces invalid UTF-8 and unprintable characters, except tabs and line feeds, with C++ escapes.
std::string escape_unprintable(std::string_view text);

/// Prints the escaped message and a line feed to stderr, in one write.
void print_message(std::string_view message);

}  // namespace imputiq

// Reading the names and numbers in a caller's code.
#pragma once

#include <string>
#include <string_view>

namespace pk::array {

bool is_identifier(std::string_view name);

// A literal such as 0.5 is a double in C++, but widens nothing in NumPy. So the compiler is also asked for the type of
// a copy of the code whose literals are floats. That copy never runs.
enum class Literals {
  as_written,
  fractions,  // 0.5, 1e3 and M_PI become floats
  arguments,  // so does the 2 of pow(x, 2), for which C++ takes the function for doubles
};

std::string with_float_literals(std::string_view code, Literals which);

}  // namespace pk::array

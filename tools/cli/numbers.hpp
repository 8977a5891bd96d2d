// Numbers between text and bits, with nothing lost. `what` names the number in errors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pk::cli {

enum class FloatFormat { half, bfloat, single, full };

// Takes decimal, hexadecimal after 0x, and whole numbers such as 2.0 or 1e6.
uint64_t parse_integer(std::string_view what, std::string_view text, bool is_signed, unsigned width);
uint64_t parse_float(std::string_view what, std::string_view text, FloatFormat format);

double float_value(uint64_t bits, FloatFormat format);

// JSON: the shortest text that reads back the same, or the string "NaN", "Infinity" or "-Infinity".
std::string format_float(uint64_t bits, FloatFormat format);

}  // namespace pk::cli

#include "numbers.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "library.hpp"
#include "support/float16.hpp"

namespace pk::cli {
namespace {

// `convert` is strtof or one of its kin. They round once, and the program keeps the C locale.
template <class Real>
Real parse_real(std::string_view what, std::string_view text, Real (*convert)(const char*, char**)) {
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const Real value = convert(terminated.c_str(), &end);
  if (text.empty() || end != terminated.c_str() + terminated.size()) fail("{}: `{}` is not a number", what, text);
  if (errno == ERANGE && std::isinf(value)) fail("{}: {} is too large for its type", what, text);
  return value;
}

support::Float16Format narrow_format(FloatFormat format) {
  return format == FloatFormat::half ? support::float16 : support::bfloat16;
}

template <class Real>
std::string shortest(Real value) {
  if (std::isnan(value)) return "\"NaN\"";
  if (std::isinf(value)) return value < 0 ? "\"-Infinity\"" : "\"Infinity\"";
  char digits[32];
  const std::string text(digits, std::to_chars(digits, std::end(digits), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

uint64_t parse_integer(std::string_view what, std::string_view text, bool is_signed, unsigned width) {
  static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold every 64-bit integer");
  const long double value = parse_real(what, text, std::strtold);
  if (value != std::trunc(value)) fail("{}: {} is not a whole number", what, text);
  const uint64_t highest = UINT64_MAX >> (64 - width) >> is_signed;
  const int64_t lowest = is_signed ? -static_cast<int64_t>(highest) - 1 : 0;
  if (value < lowest || value > highest) fail("{}: {} is outside {} to {}", what, text, lowest, highest);
  return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

uint64_t parse_float(std::string_view what, std::string_view text, FloatFormat format) {
  if (format == FloatFormat::single) return std::bit_cast<uint32_t>(parse_real(what, text, std::strtof));
  const double value = parse_real(what, text, std::strtod);
  if (format == FloatFormat::full) return std::bit_cast<uint64_t>(value);
  const support::Float16Format narrow = narrow_format(format);
  const uint64_t bits = narrow.encode(value);
  if (std::isfinite(value) && std::isinf(narrow.decode(bits))) fail("{}: {} is too large for its type", what, text);
  return bits;
}

double float_value(uint64_t bits, FloatFormat format) {
  if (format == FloatFormat::full) return std::bit_cast<double>(bits);
  if (format == FloatFormat::single) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return narrow_format(format).decode(bits);
}

std::string format_float(uint64_t bits, FloatFormat format) {
  const double value = float_value(bits, format);
  return format == FloatFormat::full ? shortest(value) : shortest(static_cast<float>(value));
}

}  // namespace pk::cli

#include "array/expression/tokens.hpp"
#include <algorithm>
#include <array>

namespace pk::array {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  const char lower = static_cast<char>(letter | ('a' - 'A'));
  return is_digit(letter) || letter == '_' || (lower >= 'a' && lower <= 'z') || (letter & 0x80) != 0;
}

bool is_one_of(char letter, std::string_view options) { return options.find(letter) != nowhere; }

bool starts_with_number(std::string_view code) {
  return is_digit(code[0]) || (code.size() > 1 && code[0] == '.' && is_digit(code[1]));
}

// A number as the preprocessor reads it, a name, or one other character.
std::string_view first_token(std::string_view code) {
  const bool is_number = starts_with_number(code);
  const auto continues = [&](size_t place) {
    const bool is_exponent_sign = is_one_of(code[place], "+-") && is_one_of(code[place - 1], "eEpP");
    return is_in_name(code[place]) || (is_number && (is_one_of(code[place], ".'") || is_exponent_sign));
  };
  size_t length = 1;
  while ((is_number || is_in_name(code[0])) && length < code.size() && continues(length)) ++length;
  return code.substr(0, length);
}

bool is_double_literal(std::string_view token) {
  constexpr std::array constants = {"M_E",    "M_LOG2E", "M_LOG10E", "M_LN2",      "M_LN10",  "M_PI",     "M_PI_2",
                                    "M_PI_4", "M_1_PI",  "M_2_PI",   "M_2_SQRTPI", "M_SQRT2", "M_SQRT1_2"};
  if (!starts_with_number(token)) return std::ranges::find(constants, token) != constants.end();
  const bool is_hexadecimal = token.size() > 1 && is_one_of(token[1], "xX");
  return token.find_first_of(is_hexadecimal ? "pP" : ".eE") != nowhere &&
         (is_digit(token.back()) || token.back() == '.');
}

bool is_integer_argument(std::string_view before, std::string_view token, std::string_view after) {
  const size_t last = before.find_last_not_of(" \t\r\n-");
  const size_t next = after.find_first_not_of(" \t\r\n");
  return std::ranges::all_of(token, is_digit) && last != nowhere && is_one_of(before[last], "(,") && next != nowhere &&
         is_one_of(after[next], ",)");
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_in_name);
}

std::string with_float_literals(std::string_view code, Literals which) {
  std::string result;
  while (!code.empty()) {
    const std::string_view token = first_token(code);
    code.remove_prefix(token.size());
    if ((which != Literals::as_written && is_double_literal(token)) ||
        (which == Literals::arguments && is_integer_argument(result, token, code))) {
      result.append("float(").append(token).append(")");
    } else {
      result += token;
    }
  }
  return result;
}

}  // namespace pk::array

// Numbers that users may set in the environment.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace pk::support {

struct NumberSetting {
  // Empty where the variable holds anything but a whole number of at least `least`.
  std::optional<uint32_t> read() const {
    const char* given = secure_getenv(name);
    if (given == nullptr || *given == '\0') return usual;
    const std::string_view digits = given;
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    return error == std::errc{} && end == digits.end() && value >= least ? std::optional(value) : std::nullopt;
  }

  const char* name;
  uint32_t usual;
  uint32_t least = 0;
};

}  // namespace pk::support

// The 16-bit floats on the host, as their bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pk::support {

// A sign, an exponent and `fraction_bits`.
class Float16Format {
 public:
  explicit constexpr Float16Format(int fraction_bits) : fraction_bits_(fraction_bits) {}

  // To the nearest value, and a tie to the even one.
  uint16_t encode(double value) const {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint64_t sign = bits >> 63 << 15;
    if (std::isnan(value)) return sign | infinity() | 1U << (fraction_bits_ - 1);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
    const int kept_exponent = std::max(exponent, lowest_exponent());
    const int dropped_bits = std::min(52 - fraction_bits_ + kept_exponent - exponent, 63);
    const uint64_t significand = bits << 12 >> 12 | uint64_t{1} << 52;
    const uint64_t below_half = (uint64_t{1} << (dropped_bits - 1)) - 1;
    const uint64_t rounded = (significand + below_half + (significand >> dropped_bits & 1)) >> dropped_bits;
    // The significand's leading bit, or its carry, adds to the exponent's field.
    const auto field = static_cast<uint64_t>(kept_exponent - lowest_exponent());
    return sign | std::min<uint64_t>(infinity(), (field << fraction_bits_) + rounded);
  }

  // An inexact double is made odd on the way, so that it can't be mistaken for a tie.
  uint16_t encode(long double value) const {
    const auto near = static_cast<double>(value);
    const bool is_fine = near == value || !std::isfinite(near) || (std::bit_cast<uint64_t>(near) & 1) != 0;
    return encode(is_fine ? near : std::nextafter(near, value > near ? HUGE_VAL : -HUGE_VAL));
  }

  double decode(uint16_t bits) const {
    const uint32_t magnitude = bits & 0x7FFFU;
    const int steps = std::max(static_cast<int>(magnitude >> fraction_bits_), 1) - 1;
    const auto unit =
        std::bit_cast<double>(static_cast<uint64_t>(steps + lowest_exponent() - fraction_bits_ + 1023) << 52);
    const double finite = (magnitude - (static_cast<uint32_t>(steps) << fraction_bits_)) * unit;
    const double value = magnitude < infinity() ? finite : magnitude == infinity() ? HUGE_VAL : std::nan("");
    return bits >> 15 != 0 ? -value : value;
  }

 private:
  constexpr int lowest_exponent() const { return 2 - (1 << (14 - fraction_bits_)); }
  constexpr uint32_t infinity() const { return 0x7FFFU >> fraction_bits_ << fraction_bits_; }

  int fraction_bits_;
};

inline constexpr Float16Format float16{10};
inline constexpr Float16Format bfloat16{7};

}  // namespace pk::support

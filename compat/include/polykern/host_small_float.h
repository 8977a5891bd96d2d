/* Rounding to and from the 16-bit floats, for C++11 compilers of host code. `fraction_bits` is 10 or 7. */
#ifndef POLYKERN_CUDA_HOST_SMALL_FLOAT_H
#define POLYKERN_CUDA_HOST_SMALL_FLOAT_H

#include <stdint.h>
#include <string.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace pk {
namespace host {

enum class Rounding { nearest, toward_zero, down, up };

constexpr int lowest_exponent(int fraction_bits) { return 2 - (1 << (14 - fraction_bits)); }
constexpr unsigned infinity(int fraction_bits) { return 0x7fffu >> fraction_bits << fraction_bits; }

/* The value is `digits` times two to the power of `scale`. */
inline uint16_t encode(int fraction_bits, Rounding mode, bool is_negative, uint64_t digits, int scale) {
  const unsigned sign = is_negative ? 0x8000 : 0;
  if (digits == 0) return static_cast<uint16_t>(sign);
  const int zeros = __builtin_clzll(digits);
  digits <<= zeros;
  const int below_normal = lowest_exponent(fraction_bits) - (scale + 63 - zeros);
  const int dropped = 63 - fraction_bits + (below_normal > 0 ? below_normal : 0);
  const uint64_t kept = dropped < 64 ? digits >> dropped : 0;
  const uint64_t rest = dropped <= 64 ? digits << (64 - dropped) : 1;
  const bool is_outward = mode == (is_negative ? Rounding::down : Rounding::up);
  const bool carries = mode == Rounding::nearest ? rest > (uint64_t(1) << 63) - (kept & 1) : is_outward && rest != 0;
  /* The leading digit, or its carry, adds to the exponent's field. */
  const uint64_t bits = (uint64_t(below_normal < 0 ? -below_normal : 0) << fraction_bits) + kept + carries;
  const unsigned limit = infinity(fraction_bits) - (mode == Rounding::nearest || is_outward ? 0 : 1);
  return static_cast<uint16_t>(sign | (bits < limit ? bits : limit));
}

template <class Integer>
typename std::enable_if<std::is_integral<Integer>::value, uint16_t>::type narrow(int fraction_bits, Rounding mode,
                                                                                 Integer x) {
  return encode(fraction_bits, mode, !(x > 0) && x != 0, x > 0 ? uint64_t(x) : 0 - uint64_t(x), 0);
}

inline uint16_t narrow(int fraction_bits, Rounding mode, double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  const int field = static_cast<int>(bits >> 52 & 0x7ff);
  const uint64_t fraction = bits << 12 >> 12;
  if (field == 0x7ff && fraction != 0) return 0x7fff;
  return encode(fraction_bits, field == 0x7ff ? Rounding::nearest : mode, bits >> 63 != 0,
                fraction | uint64_t(field != 0) << 52, field - 1075);
}

inline float widen(int fraction_bits, uint16_t bits) {
  const uint32_t magnitude = bits & 0x7fffu;
  uint32_t wide = magnitude << (23 - fraction_bits);
  float value;
  if (fraction_bits == 10 && magnitude < 0x400) {
    value = static_cast<float>(magnitude) / 16777216;
  } else {
    if (fraction_bits == 10) wide += uint32_t(magnitude >= infinity(10) ? 224 : 112) << 23;
    memcpy(&value, &wide, sizeof value);
  }
  return bits >> 15 != 0 ? -value : value;
}

/* It saturates, and NaN gives what it does in a kernel. */
template <class Integer>
Integer to_integer(Rounding mode, float x) {
  typedef std::numeric_limits<Integer> Limits;
  if (std::isnan(x)) return static_cast<Integer>(sizeof(Integer) == 8 ? uint64_t(1) << 63 : 0);
  const float whole = mode == Rounding::nearest ? std::nearbyint(x)
                      : mode == Rounding::down  ? std::floor(x)
                      : mode == Rounding::up    ? std::ceil(x)
                                                : std::trunc(x);
  if (whole <= static_cast<float>(Limits::min())) return Limits::min();
  return whole >= static_cast<float>(Limits::max()) ? Limits::max() : static_cast<Integer>(whole);
}

}  // namespace host
}  // namespace pk

#endif

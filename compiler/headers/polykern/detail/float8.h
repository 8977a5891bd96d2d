// Conversions of the 8-bit floats. E5M2 is the top byte of a half. E4M3 has no infinities, and only its largest
// magnitude is NaN.
#pragma once

#include <polykern/detail/small_float.h>

namespace pk::detail {

// `largest` is the code of the largest finite number.
struct e4m3 {
  static constexpr unsigned fraction_bits = 3, bias = 7, largest = 0x7e;
};

struct e5m2 {
  static constexpr unsigned fraction_bits = 2, bias = 15, largest = 0x7b;
};

// To nearest even. What is too large becomes the largest number if it `saturates`, and else the code after that.
template <class Format>
__PK_BUILTIN unsigned char narrow_to_float8(float x, bool saturates) {
  constexpr int dropped = 23 - Format::fraction_bits;
  constexpr unsigned rebias = (127 - Format::bias) << 23;
  // Its last place is that of a denormal, so adding it does the rounding.
  constexpr unsigned shifter = rebias + ((dropped + 1) << 23);
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  const unsigned magnitude = bits & 0x7fffffff;
  const float shifted = __builtin_bit_cast(float, magnitude) + __builtin_bit_cast(float, shifter);
  const unsigned code = magnitude < rebias + (1 << 23)
                            ? __builtin_bit_cast(unsigned, shifted) - shifter
                            : (magnitude - rebias + (1 << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
  const unsigned limit = Format::largest + !saturates;
  return magnitude > 0x7f800000 ? 0x7f : (code < limit ? code : limit) | (bits >> 24 & 0x80);
}

// The bits of the half with the same value.
template <class Format>
__PK_BUILTIN uint16_t widen_float8(unsigned char code) {
  constexpr uint16_t nan = 0x7fff;
  const unsigned magnitude = code & 0x7f;
  if constexpr (__is_same(Format, e5m2)) {
    return magnitude > Format::largest + 1 ? nan : code << 8;
  } else {
    const unsigned bits = magnitude < 8 ? narrow<_Float16>(magnitude * 0x1p-9f) : (magnitude << 7) + (8 << 10);
    return magnitude > Format::largest ? nan : bits | (code & 0x80) << 8;
  }
}

template <class Format>
__PK_BUILTIN uint16_t narrow_to_float8_pair(float low, float high, bool saturates) {
  return narrow_to_float8<Format>(low, saturates) | narrow_to_float8<Format>(high, saturates) << 8;
}

template <class Format>
__PK_BUILTIN unsigned widen_float8_pair(uint16_t pair) {
  return widen_float8<Format>(pair) | static_cast<unsigned>(widen_float8<Format>(pair >> 8)) << 16;
}

}  // namespace pk::detail

// The number formats of matrices, decoded from their definitions, and a plain product to compare with.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "support/harness.hpp"

namespace pk::test::matrices {

struct Number {
  const char* ptx;
  const char* cuda;
  int bits;
  int exponent_bits;  // 0 for integers
  bool is_signed = true;
  int ignored_bits = 0;

  int fraction_bits() const { return bits - 1 - exponent_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  // Only for finite numbers.
  long double value(uint64_t code) const {
    const bool is_negative = is_signed && (code >> (bits - 1) & 1) != 0;
    if (exponent_bits == 0) return static_cast<long double>(code) - (is_negative ? std::ldexp(1.0L, bits) : 0);
    const uint64_t one = uint64_t{1} << fraction_bits();
    const uint64_t fraction = code % one >> ignored_bits << ignored_bits;
    const int exponent = static_cast<int>(code / one % (1U << exponent_bits));
    const long double magnitude = std::ldexp(static_cast<long double>(exponent == 0 ? 2 * fraction : one + fraction),
                                             exponent - bias() - fraction_bits());
    return is_negative ? -magnitude : magnitude;
  }

  // Any integer, or a float of any sign and fraction between 1/4 and 4.
  uint64_t draw(std::mt19937_64& random) const {
    if (exponent_bits == 0) return random() >> (64 - bits);
    const uint64_t fraction = random() >> (64 - fraction_bits());
    const uint64_t exponent = bias() - 2 + random() % 4;
    return (random() % 2 << exponent_bits | exponent) << fraction_bits() | fraction;
  }
};

inline constexpr Number f16{"f16", "__half", 16, 5};
inline constexpr Number bf16{"bf16", "__nv_bfloat16", 16, 8};
inline constexpr Number tf32{"tf32", "precision::tf32", 32, 8, true, 13};
inline constexpr Number f32{"f32", "float", 32, 8};
inline constexpr Number f64{"f64", "double", 64, 11};
inline constexpr Number e4m3{"e4m3", "__nv_fp8_e4m3", 8, 4};
inline constexpr Number e5m2{"e5m2", "__nv_fp8_e5m2", 8, 5};
inline constexpr Number s4{"s4", "", 4, 0};
inline constexpr Number u4{"u4", "", 4, 0, false};
inline constexpr Number s8{"s8", "signed char", 8, 0};
inline constexpr Number u8{"u8", "unsigned char", 8, 0, false};
inline constexpr Number s32{"s32", "int", 32, 0};

// Numbers of one format, packed as in memory.
struct Numbers {
  Number type;
  std::vector<uint64_t> words;

  Numbers(Number format, size_t count, std::mt19937_64& random) : type(format), words((count * type.bits + 63) / 64) {
    for (size_t index = 0; index < count; ++index) set(index, type.draw(random));
  }

  uint64_t mask() const { return ~uint64_t{0} >> (64 - type.bits); }
  uint64_t code(size_t index) const { return words.at(index * type.bits / 64) >> index * type.bits % 64 & mask(); }
  long double operator[](size_t index) const { return type.value(code(index)); }
  void set(size_t index, uint64_t bits) {
    words.at(index * type.bits / 64) ^= (code(index) ^ (bits & mask())) << index * type.bits % 64;
  }
};

struct Product {
  int m, n, k;
  Number a, b, c, d;
  bool saturates = false;

  bool runs_here() const { return a.bits < 64 || has_feature(PK_FEATURE_FLOAT64); }

  // Random addends. Some of the integers lie so near their limits that the sums overflow.
  Numbers addends(size_t count, std::mt19937_64& random) const {
    Numbers numbers(c, count, random);
    for (size_t index = 0; c.exponent_bits == 0 && index < count; index += 3)
      numbers.set(index, INT32_MAX + random() % 2);
    return numbers;
  }

  // `term` gives the product for each depth. Matrix units cut off their sums where IEEE 754 would round, and those for
  // 8-bit floats may keep only 13 bits.
  template <class Term>
  bool agrees(long double actual, long double addend, Term term) const {
    long double sum = addend;
    long double magnitude = std::fabs(addend);
    for (int depth = 0; depth < k; ++depth) {
      sum += term(depth);
      magnitude += std::fabs(term(depth));
    }
    if (d.exponent_bits == 0) {
      const auto exact = static_cast<int64_t>(sum);
      return actual == (saturates ? std::clamp<int64_t>(exact, INT32_MIN, INT32_MAX) : static_cast<int32_t>(exact));
    }
    const int kept_bits = std::min({c.fraction_bits(), d.fraction_bits(), a.bits == 8 ? 13 : 52});
    return std::fabs(actual - sum) <= std::ldexp(magnitude, 2 - kept_bits);
  }
};

}  // namespace pk::test::matrices

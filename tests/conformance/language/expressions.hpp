// Compares expressions in the kernel language with references on the host, many in one kernel.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "conformance/kernels/common.hpp"

// Both sides are expressions in the u64 operands a, b and c.
#define EXPRESSION(device, ...)                                                                                      \
  Expression {                                                                                                       \
    device,                                                                                                          \
        [=]([[maybe_unused]] u64 a, [[maybe_unused]] u64 b, [[maybe_unused]] u64 c) { return bits_of(__VA_ARGS__); } \
  }

namespace pk::test::language {

using namespace kernels;

using Operands = std::array<u64, 3>;

struct Expression {
  std::string device;
  std::function<u64(u64, u64, u64)> host;
};

// All NaNs count as one, and integers are extended.
template <class T>
u64 bits_of(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? ~u64{0} : std::bit_cast<u32>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::isnan(value) ? ~u64{0} : std::bit_cast<u64>(value);
  } else {
    return static_cast<u64>(value);
  }
}

// A reference's result where the device's may be anything.
inline constexpr u64 unspecified = 0xdeadbeefdeadbeef;

void compare(const std::string& preamble, const std::vector<Expression>& expressions,
             const std::vector<Operands>& operands);

// Every pair of `edges`, and then random words.
std::vector<Operands> operands_from(const std::vector<u64>& edges, size_t random_count);

struct Mode {
  const char* suffix;
  long double (*round)(long double);
};

// CUDA's four rounding modes, to nearest first.
extern const std::array<Mode, 4> modes;

struct FloatFormat {
  int digits;
  int max_exponent;

  // `exact` as a number of this format. A long double holds any double or 64-bit integer.
  long double round(long double exact, const Mode& mode = modes[0]) const;
};

// With saturation. A NaN gives what PTX defines: 0, or the top bit if either type has 64 bits.
template <class Integer, class Float>
Integer to_integer(Float x, const Mode& mode) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return sizeof(Float) == 8 || sizeof(Integer) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  return static_cast<Integer>(std::clamp<long double>(mode.round(x), Limits::min(), Limits::max()));
}

// Whether the device may flush this value to zero, as a float.
bool may_flush(long double value);

}  // namespace pk::test::language

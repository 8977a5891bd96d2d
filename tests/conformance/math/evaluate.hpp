// Evaluates expressions on the device, and compares them with references on the host.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace pk::test::math {

using Real = long double;

struct Range {
  double low, high;
};

struct Bound {
  // Counted from the correctly rounded result.
  int ulps = 0;
  // A result this close passes too, for functions that can't stay accurate next to their zeros.
  double absolute = 0;
};

// What arguments a case gets beside those drawn evenly from its ranges.
enum class Reach {
  ranges,      // no others
  everything,  // each mix of special values, and numbers of every size
  hard,        // those, and short significands and near misses, which make ties and cancellation
};

template <class T>
struct Case {
  // In terms of `x`, `y` and `z`, whose type is `T`. Outputs can go to `first`, `second` and `integer`.
  const char* expression;
  std::function<Real(T, T, T)> reference;
  Bound bound;
  // One for each argument.
  std::vector<Range> ranges;
  Reach reach = Reach::everything;
};

struct Run {
  size_t count = 4096;
  uint64_t flags = 0;
};

inline constexpr Run large_run{.count = 1 << 17};

// Runs all cases from one kernel. Zeros, infinities and NaNs must match exactly where the reference is exact and the
// bound has no absolute part. Does nothing for double on a device that lacks it.
template <class T>
void check_cases(const std::vector<Case<T>>& cases, const Run& run = {});

template <class T>
constexpr Bound by_type(Bound for_float, Bound for_double) {
  return sizeof(T) == sizeof(float) ? for_float : for_double;
}

}  // namespace pk::test::math

// Makes the test of a table of cases, for both types, and its larger twin.
#define PK_MATH_TESTS(title, table)                                                        \
  TEST_CASE_TEMPLATE(title, T, float, double) { pk::test::math::check_cases(table<T>()); } \
  TEST_CASE(title ", swept" * doctest::test_suite("large")) {                              \
    pk::test::math::check_cases(table<float>(), pk::test::math::large_run);                \
    pk::test::math::check_cases(table<double>(), pk::test::math::large_run);               \
  }

// A reference that reads the arguments as `Real`, and one that reads them as `T`.
#define PK_WIDE(...) \
  []([[maybe_unused]] Real x, [[maybe_unused]] Real y, [[maybe_unused]] Real z) -> Real { return __VA_ARGS__; }
#define PK_SAME(...) \
  []([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z) -> Real { return __VA_ARGS__; }

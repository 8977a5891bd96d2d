// What the programs share. Each runs the cases that its arguments name, or all of them, and compares the device's
// results with those of the standard library.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include "../cuda_runtime/check.h"

// Many tiles of every algorithm, and a part of one. POLYKERN_TEST_COUNT sets another number.
inline const int count = getenv("POLYKERN_TEST_COUNT") != nullptr ? atoi(getenv("POLYKERN_TEST_COUNT")) : 40009;

// Whole numbers, so that floats add up exactly in any order.
template <class T>
std::vector<T> random_values(int64_t low, int64_t high, int size = count) {
  static std::mt19937_64 engine(1);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(std::uniform_int_distribution<int64_t>(low, high)(engine));
  return values;
}

inline std::vector<int> indices(int size = count) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
thrust::device_vector<T> on_device(const std::vector<T>& values) {
  return values;
}

template <class T>
T* raw(thrust::device_vector<T>& values) {
  return thrust::raw_pointer_cast(values.data());
}

// -1 if there is none.
template <class T, class Iterator>
long first_difference(Iterator begin, Iterator end, const std::vector<T>& wanted) {
  std::vector<T> got(end - begin);
  thrust::copy(begin, end, got.begin());
  return got == wanted ? -1 : std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end()).first - got.begin();
}

#define SAME(got, wanted) EQUAL(first_difference((got).begin(), (got).end(), wanted), -1)
#define SAME_UP_TO(end, got, wanted) EQUAL(first_difference((got).begin(), end, wanted), -1)

struct Case {
  std::string_view name;
  void (*run)();
};

#define CASE(function) \
  Case { #function, function }

inline int run_cases(int argc, char** argv, std::initializer_list<Case> cases) {
  int ran = 0;
  for (const Case& one : cases) {
    if (argc > 1 && std::find(argv + 1, argv + argc, one.name) == argv + argc) continue;
    one.run();
    OK(cudaDeviceSynchronize());
    ++ran;
  }
  if (argc > 1) EQUAL(ran, argc - 1);
  return finish();
}

// What the tests of this folder share.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "support/harness.hpp"

// Compiles the code for the host, as the reference, and keeps its text in `name` for the device.
#define HOST_AND_DEVICE(name, ...) \
  __VA_ARGS__                      \
  constexpr const char* name = #__VA_ARGS__;
#define __device__
#define __noinline__
#define __align__(bytes) alignas(bytes)

#define NAMED(function) \
  NamedFunction { #function, function }

namespace pk::test::kernels {

// clang-format off
HOST_AND_DEVICE(short_names,
  using u8 = unsigned char;  using u16 = unsigned short;  using u32 = unsigned;  using u64 = unsigned long long;
  using i8 = signed char;    using i16 = short;           using i32 = int;       using i64 = long long;
)
// clang-format on

// A module whose source may use the short names, and global_id() in a one-dimensional launch. They
// take up no line.
Module compile(const std::string& source, const Options& options = {});

// The code of a kernel that calls one function of two u64s, for any target.
std::string compile_to_text(const char* source, const std::string& function, const char* target, pk_format format);

template <class T, class Function>
std::vector<T> tabulate(size_t count, Function function) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(function(static_cast<u32>(i)));
  return values;
}

// Reports the first difference alone.
template <class T>
void check_equal(const std::vector<T>& actual, const std::vector<T>& expected) {
  REQUIRE(actual.size() == expected.size());
  size_t i = 0;
  while (i + 1 < actual.size() && actual[i] == expected[i]) ++i;
  INFO("position ", i);
  CHECK(+actual.at(i) == +expected.at(i));
}

template <class T>
void check_values(const Buffer<T>& buffer, const std::vector<T>& expected) {
  check_equal(buffer.read(), expected);
}

template <class T, class Function>
void check_each(const Buffer<T>& buffer, Function expected) {
  const std::vector<T> actual = buffer.read();
  check_equal(actual, tabulate<T>(actual.size(), expected));
}

// The same on every run.
std::vector<u64> random_words(size_t count);

struct NamedFunction {
  const char* name;
  u64 (*host)(u64, u64);
};

// Calls each function of `source` on the device, with pairs of edge values and of random ones, and
// compares the results with the host's.
void compare_with_host(const char* source, std::initializer_list<NamedFunction> functions, const Options& options = {});

}  // namespace pk::test::kernels

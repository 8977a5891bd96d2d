// A plain model of arrays on the host, for the array library's results to be compared with.
#pragma once

#include <polykern/array.h>

#include <complex>
#include <functional>
#include <random>

#include "support/harness.hpp"

namespace pk::test {

// Holds every value of every element type.
using Number = std::complex<long double>;
using Lengths = std::vector<int64_t>;
using Axes = std::vector<int32_t>;

struct Host {
  pk_dtype dtype;
  Lengths shape;
  std::vector<Number> values;  // row-major

  Host(pk_dtype dtype, Lengths shape, const std::function<Number(const Lengths& index)>& value_at);
  Host(pk_dtype dtype, std::vector<Number> values);

  // The index may have more axes, which are broadcast.
  Number at(const Lengths& index) const;
};

int64_t count_of(const Lengths& shape);
Lengths index_of(int64_t position, const Lengths& shape);
const pk_dtype_info& type_of(pk_dtype dtype);
bool is_exact(pk_dtype dtype);

// As C converts to that type.
Number rounded(Number value, pk_dtype dtype);

// Numbers first, and NaN last.
bool sorts_before(Number a, Number b);

class Array {
 public:
  Array() = default;
  explicit Array(pk_array adopted) : handle_(adopted, pk_array_release) {}

  operator pk_array() const { return handle_.get(); }
  pk_array_info info() const;

 private:
  std::shared_ptr<pk_array_t> handle_;
};

// Calls a function whose last parameter receives an array.
template <class Function, class... Arguments>
Array made(Function function, const Arguments&... arguments) {
  pk_array result = nullptr;
  ok(function(arguments..., &result));
  return Array(result);
}

Array slice(const Array& array, int64_t start, int64_t stop, int64_t step = 1);

// An expression that keeps its operands.
struct Code {
  Code(const char* code, std::vector<pk_value> operands = {}, pk_dtype dtype = PK_DTYPE_AUTO);
  Code(const Code&) = delete;
  operator const pk_expression*() const { return &expression; }

  std::vector<pk_value> operands;
  pk_expression expression;
};

// A queue with one set of device traits, and a seeded source of cases.
class Trial {
 public:
  Trial(const char* traits, unsigned seed, bool thorough);

  pk_queue queue() const { return queue_.get(); }
  bool has_doubles() const { return has_doubles_; }

  // The long run. Otherwise each new kernel's compilation counts.
  bool thorough() const { return thorough_; }

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  template <class T>
  T one_of(const std::vector<T>& options) {
    return options[below(options.size())];
  }

  pk_dtype any_type();
  pk_dtype real_type();

  // Near a power of two, where tiles end.
  int64_t length_up_to(int64_t limit);
  Lengths shape_up_to(int64_t size, int least_rank = 1);

  // Whole numbers from -range to range, as far as the type holds them.
  Host numbers(pk_dtype dtype, const Lengths& shape, int64_t range = 9);

  Array upload(const Host& host) const;

  // Half of the time with its axes permuted, reversed, spread or shifted in its buffer.
  Array upload_anyhow(const Host& host);
  Host download(const Array& array) const;

  // Compares type, shape and values. The tolerance is in units of the type's last place, of the value or of 1.
  void expect(const Array& array, const Host& expected, double tolerance = 0) const;

 private:
  Owned<pk_queue> queue_{nullptr, pk_queue_release};
  bool has_doubles_;
  bool thorough_;
  std::mt19937_64 random_;
};

// Runs `body` for some seeds with the device's own traits. The CPU also runs those of other devices.
void run_property(void (*body)(Trial&), unsigned cases, bool thorough);

void run_example(void (*body)(Trial&), bool thorough);

bool is_rig();

// The rigs compile slowly, so backends other than the CPU leave the examples to the long run.
bool skips_examples();

std::string describe(const Lengths& shape);

}  // namespace pk::test

#define PK_ARRAY_TEST(name, body, skipped, run, ...)                                                           \
  static void body(pk::test::Trial& trial);                                                                    \
  TEST_CASE("array: " name* doctest::skip(skipped)) { pk::test::run(body __VA_OPT__(, ) __VA_ARGS__, false); } \
  TEST_CASE("array, at length: " name* doctest::test_suite("large")) {                                         \
    pk::test::run(body __VA_OPT__(, ) __VA_ARGS__, true);                                                      \
  }                                                                                                            \
  static void body(pk::test::Trial& trial)

#define ARRAY_PROPERTY(name, cases) PK_ARRAY_TEST(name, DOCTEST_ANONYMOUS(property_), false, run_property, cases)
#define ARRAY_EXAMPLE(name) PK_ARRAY_TEST(name, DOCTEST_ANONYMOUS(example_), pk::test::skips_examples(), run_example)

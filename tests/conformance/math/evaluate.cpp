#include "evaluate.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>
#include <tuple>

#include "support/harness.hpp"

namespace pk::test::math {
namespace {

constexpr uint32_t block_size = 64;
constexpr size_t most_arguments = 3;

template <class T>
constexpr bool is_float = std::is_same_v<T, float>;
template <class T>
using Bits = std::conditional_t<is_float<T>, uint32_t, uint64_t>;
template <class T>
using Arguments = std::array<T, most_arguments>;

// The first few are all that three arguments have room to mix.
template <class T>
std::vector<T> special_values(size_t arity) {
  using Limits = std::numeric_limits<T>;
  const T odd_integer = 2 / Limits::epsilon() - 1;
  std::vector<T> values{0, 1, Limits::infinity(), Limits::max(), Limits::denorm_min()};
  if (arity < 3)
    values.insert(values.end(),
                  {0.5, 2, 3, 2.5, 10, Limits::min(), odd_integer, 1 + Limits::epsilon(), 1 - Limits::epsilon() / 2});
  if (arity < 2) {
    // The last two are the float and the double that lie nearest to a multiple of pi/2.
    values.insert(values.end(), {0.25,
                                 0.625,
                                 1.5,
                                 8,
                                 12,
                                 88.72283,
                                 103.9,
                                 128,
                                 149,
                                 709.78,
                                 745.1,
                                 1024,
                                 1074,
                                 65536,
                                 0x1p31,
                                 Limits::min() * T(0.75),
                                 T(M_PI),
                                 T(M_PI_2),
                                 0x1.f37c8ap+95,
                                 is_float<T> ? T(0x1.f9cbe2p+7) : T(0x1.6ac5b262ca1ffp+849)});
  }
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  values.push_back(Limits::quiet_NaN());
  return values;
}

template <class T>
class ArgumentSource {
 public:
  explicit ArgumentSource(const Case<T>& test) : test_(test), specials_(special_values<T>(test.ranges.size())) {}

  Arguments<T> draw(size_t index) {
    Arguments<T> result{};
    size_t digits = index;
    for (size_t i = 0; i < test_.ranges.size(); ++i, digits /= specials_.size())
      result[i] = specials_[digits % specials_.size()];
    if (digits == 0 && test_.reach != Reach::ranges) return result;

    const size_t kind = test_.reach == Reach::ranges ? 0 : index % (test_.reach == Reach::hard ? 6 : 4);
    for (size_t i = 0; i < test_.ranges.size(); ++i) {
      const T even = T(std::uniform_real_distribution(test_.ranges[i].low, test_.ranges[i].high)(random_));
      result[i] = kind < 2 ? even : kind == 2 ? std::ldexp(even, -below(30)) : kind == 3 ? any_bits() : shortened(even);
    }
    if (kind == 5) make_near_miss(result);
    return result;
  }

 private:
  static constexpr int precision = std::numeric_limits<T>::digits;

  int below(int limit) { return int(random_() % limit); }
  // Adding zero makes NaNs quiet.
  T any_bits() { return std::bit_cast<T>(Bits<T>(random_())) + 0; }

  T shortened(T x) {
    const Bits<T> tail = (Bits<T>(1) << below(precision)) - 1;
    const auto bits = std::bit_cast<Bits<T>>(x);
    return std::ldexp(std::bit_cast<T>(below(2) == 0 ? bits | tail : bits & ~tail), -below(precision));
  }

  // Gives a root, a quotient or a sum that is almost exact or almost halfway, at any size.
  void make_near_miss(Arguments<T>& arguments) {
    auto& [x, y, z] = arguments;
    constexpr int spread = std::numeric_limits<T>::max_exponent / 2;
    x = std::ldexp(x, below(2 * spread) - spread);
    y = std::ldexp(y, below(2 * spread) - spread);
    const Real nudged = (Real(x) + std::nextafter(x, below(2) == 0 ? x : 0)) / 2;
    if (test_.ranges.size() == 3) {
      z = T(-nudged * y);
    } else {
      x = T(nudged * (test_.ranges.size() == 2 ? y : nudged));
    }
  }

  const Case<T>& test_;
  std::vector<T> specials_;
  std::mt19937_64 random_{2027};
};

template <class T>
double ulps_between(T a, T b) {
  const auto position = [](T x) { return std::copysign(Real(std::bit_cast<Bits<T>>(std::abs(x))), Real(x)); };
  return double(std::abs(position(a) - position(b)));
}

template <class T>
double error_in_ulps(T result, Real reference, const Bound& bound) {
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(reference) || std::isnan(result)) return std::isnan(reference) && std::isnan(result) ? 0 : wrong;
  if (bound.absolute > 0 && std::abs(result - reference) <= bound.absolute) return 0;
  if (reference == 0 || std::isinf(reference) || (bound.ulps == 0 && result == T(reference))) {
    return result == T(reference) && std::signbit(result) == std::signbit(reference) ? 0 : wrong;
  }
  return ulps_between(result, T(reference));
}

// A result next to the least normal number may have been a denormal one step earlier, and so may the product in
// x * y + z.
template <class T>
bool meets_denormals(const Arguments<T>& arguments, Real reference) {
  const auto is_tiny = [](Real x) { return x != 0 && std::abs(x) < 4 * std::numeric_limits<T>::min(); };
  return is_tiny(reference) || (arguments[2] != 0 && is_tiny(Real(arguments[0]) * arguments[1])) ||
         std::ranges::any_of(arguments, is_tiny);
}

template <class T>
void check_results(const Case<T>& test, const Arguments<T>* arguments, const T* results, const Run& run) {
  const bool keeps_denormals =
      run.flags == 0 && has_feature(is_float<T> ? PK_FEATURE_FLOAT32_DENORMALS : PK_FEATURE_FLOAT64_DENORMALS);
  double worst = -1;
  size_t worst_index = 0;
  for (size_t i = 0; i < run.count; ++i) {
    const Real reference = std::apply(test.reference, arguments[i]);
    const double error = error_in_ulps(results[i], reference, test.bound);
    if (error <= worst || (!keeps_denormals && meets_denormals(arguments[i], reference))) continue;
    worst = error;
    worst_index = i;
  }
  const auto [x, y, z] = arguments[worst_index];
  std::ostringstream example;
  example.precision(std::numeric_limits<T>::max_digits10);
  example << test.expression << " of (" << x << ", " << y << ", " << z << ") gave " << results[worst_index] << ", for "
          << T(test.reference(x, y, z));
  INFO(example.str());
  REQUIRE(worst >= 0);
  CHECK_LE(worst, test.bound.ulps);
}

// Each row of blocks evaluates one case.
template <class T>
std::string kernel_source(const std::vector<Case<T>>& cases) {
  std::string source = is_float<T> ? "using T = float;" : "using T = double;";
  source += R"(
    __global__ void evaluate(const T* arguments, T* results) {
      const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
      const T x = arguments[3 * i], y = arguments[3 * i + 1], z = arguments[3 * i + 2];
      T result = 0, first, second;
      int integer;
      switch (blockIdx.y) {
  )";
  for (size_t i = 0; i < cases.size(); ++i)
    source += "case " + std::to_string(i) + ": result = (" + cases[i].expression + "); break;\n";
  return source + "} results[i] = result; }";
}

}  // namespace

template <class T>
void check_cases(const std::vector<Case<T>>& cases, const Run& run) {
  if (!is_float<T> && !has_feature(PK_FEATURE_FLOAT64)) return;
  std::vector<Arguments<T>> arguments;
  for (const Case<T>& test : cases) {
    ArgumentSource<T> source(test);
    for (size_t i = 0; i < run.count; ++i) arguments.push_back(source.draw(i));
  }
  const Buffer<T> output(arguments.size());
  const Module module(kernel_source(cases), {.flags = run.flags});
  module.run("evaluate", {Dim(run.count / block_size, cases.size()), block_size}, Buffer(arguments), output);
  const std::vector<T> results = output.read();
  for (size_t i = 0; i < cases.size(); ++i)
    check_results(cases[i], &arguments[i * run.count], &results[i * run.count], run);
}

template void check_cases(const std::vector<Case<float>>&, const Run&);
template void check_cases(const std::vector<Case<double>>&, const Run&);

}  // namespace pk::test::math

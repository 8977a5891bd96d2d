// Overloads, constants, and results that people know by heart.
#include <cmath>
#include <numbers>

#include "evaluate.hpp"
#include "support/harness.hpp"

namespace pk::test::math {
namespace {

TEST_CASE("math overloads have C++'s types, and host code may call them") {
  ok(try_compile(R"(
    #include <math_constants.h>
    static_assert(CUDART_PI == M_PI && CUDART_L2E_F == float(M_LOG2E) && CUDART_INF_F == INFINITY);
    #define HAS_TYPE(expression, type) static_assert(__is_same(decltype(expression), type), #expression)
    HAS_TYPE(exp(1.0f), float);
    HAS_TYPE(exp(1.0), double);
    HAS_TYPE(exp(1), double);
    HAS_TYPE(expf(1.0), float);
    HAS_TYPE(sqrt(2ULL), double);
    HAS_TYPE(floor(true), double);
    HAS_TYPE(pow(2.0f, 3.0f), float);
    HAS_TYPE(pow(2.0f, 3), float);
    HAS_TYPE(pow(2.0, 3), double);
    HAS_TYPE(pow(2.0f, 3.0), double);
    HAS_TYPE(pow(2, 3), double);
    HAS_TYPE(fmax(1.0f, 0), double);
    HAS_TYPE(fma(1.0f, 2.0f, 3.0f), float);
    HAS_TYPE(fma(1.0f, 2, 3.0), double);
    HAS_TYPE(ldexp(1, 3), double);
    HAS_TYPE(ilogb(8), int);
    HAS_TYPE(lround(0.5f), long);
    HAS_TYPE(isnan(1), bool);
    __global__ void kernel(float* x) { *x = expf(*x); }
    int main() { return sqrt(2) + fabsf(-1) + pow(2, 0.5) + isnan(log(2.0f)); })"));
}

template <class T>
std::vector<Case<T>> known_values() {
  const std::vector<Range> digits{{1, 10}, {0, 7}};
  return {
      {"pow(floor(x), floor(y))", PK_WIDE(powl(floorl(x), floorl(y))), {}, digits, Reach::ranges},
      {"pow(-floor(x), floor(y))", PK_WIDE(powl(-floorl(x), floorl(y))), {}, digits, Reach::ranges},
      {"pow(T(2), floor(x))", PK_WIDE(exp2l(floorl(x))), {}, {{-120, 120}}, Reach::ranges},
      {"exp2(floor(x))", PK_WIDE(exp2l(floorl(x))), {}, {{-120, 120}}, Reach::ranges},
      {"log2(ldexp(T(1), int(x)))", PK_WIDE(int(x)), {}, {{-120, 120}}, Reach::ranges},
      {"log10(pow(T(10), floor(x)))", PK_WIDE(floorl(x)), {}, {{0, 11}}, Reach::ranges},
      {"cbrt(floor(x) * floor(x) * floor(x))", PK_WIDE(floorl(x)), {}, {{1, 200}}, Reach::ranges},
      {"hypot(3 * floor(x), 4 * floor(x))", PK_WIDE(5 * floorl(x)), {}, {{1, 200}}, Reach::ranges},
      {"tgamma(floor(x))", PK_WIDE(rintl(tgammal(floorl(x)))), {}, {{1, 12}}, Reach::ranges},
      {"exp(x) + cos(x) + cosh(x) + erfc(x) + j0(x) + normcdf(x)", PK_WIDE(5.5), {}, {{0, 0}}, Reach::ranges},
      {"atan2(x, y)", PK_WIDE(T(0.7853981633974483)), {}, {{1, 1}, {1, 1}}, Reach::ranges},
      {"acos(x)", PK_WIDE(std::numbers::pi_v<Real>), {}, {{-1, -1}}, Reach::ranges},
      {"4 * atan(x)", PK_WIDE(std::numbers::pi_v<Real>), {}, {{1, 1}}, Reach::ranges},
      {"M_PI", PK_WIDE(std::numbers::pi_v<Real>), {}, {{0, 0}}, Reach::ranges},
  };
}

TEST_CASE_TEMPLATE("math functions give well-known values exactly", T, float, double) {
  check_cases(known_values<T>(), {.count = 1024});
}

}  // namespace
}  // namespace pk::test::math

// The approximate intrinsics, and fast math.
#include <cmath>

#include "evaluate.hpp"
#include "support/harness.hpp"

namespace pk::test::math {
namespace {

using T = float;

// Vulkan promises less of its instructions than the other targets' makers do.
Bound by_backend(Bound usual, Bound vulkan) { return backend_is("vulkan") ? vulkan : usual; }

// Fast math gives each function the bound of the intrinsic whose name has two more underscores.
#define APPROXIMATIONS(prefix)                                                                                      \
  {prefix "expf(x)", PK_WIDE(expl(x)), by_backend({14}, {44}), {{-10, 10}}, Reach::ranges},                         \
      {prefix "exp10f(x)", PK_WIDE(exp10l(x)), by_backend({14}, {44}), {{-4, 4}}, Reach::ranges},                   \
      {prefix "logf(x)", PK_WIDE(logl(x)), {4, 0x1p-21}, {{0, 20}}, Reach::ranges},                                 \
      {prefix "log2f(x)", PK_WIDE(log2l(x)), {3, 0x1p-21}, {{0, 20}}, Reach::ranges},                               \
      {prefix "log10f(x)", PK_WIDE(log10l(x)), {4, 0x1p-22}, {{0, 20}}, Reach::ranges},                             \
      {prefix "sinf(x)", PK_WIDE(sinl(x)), by_backend({0, 0x1p-20}, {0, 0x1p-11}), {{-M_PI, M_PI}}, Reach::ranges}, \
      {prefix "cosf(x)", PK_WIDE(cosl(x)), by_backend({0, 0x1p-20}, {0, 0x1p-11}), {{-M_PI, M_PI}}, Reach::ranges}, \
      {prefix "sinf(x)", PK_WIDE(sinl(x)), {0, 0x1p-10}, {{-1000, 1000}}, Reach::ranges},                           \
      {prefix "tanf(x)", PK_WIDE(tanl(x)), by_backend({0, 0x1p-17}, {0, 0x1p-8}), {{-1, 1}}, Reach::ranges},        \
      {prefix "sincosf(x, &first, &second), first - second",                                                        \
       PK_WIDE(sinl(x) - cosl(x)),                                                                                  \
       {0, 0x1p-10},                                                                                                \
       {{-3, 3}},                                                                                                   \
       Reach::ranges},                                                                                              \
      {prefix "powf(x, y)", PK_WIDE(powl(x, y)), {64}, {{0.25, 4}, {-3, 3}}, Reach::ranges},                        \
      {prefix "tanhf(x)", PK_WIDE(tanhl(x)), {2}, {{-3, 3}}, Reach::ranges}, {                                      \
    prefix "fdividef(x, y)", PK_WIDE(x / y), {4}, {{-9, 9}, {-9, 9}}, Reach::ranges                                 \
  }

TEST_CASE("approximate intrinsics meet their bounds") {
  check_cases<T>({
      APPROXIMATIONS("__"),
      {"__saturatef(x)", PK_SAME(x > 0 ? std::fmin(x, 1) : 0), {}, {{-1, 2}}},
      {"__frsqrt_rn(x)", PK_WIDE(1 / sqrtl(x)), {}, {{0, 8}}, Reach::hard},
  });
}

TEST_CASE("fast math has the intrinsics' bounds, and leaves the rest alone") {
  check_cases<T>(
      {
          APPROXIMATIONS(""),
          {"x / y", PK_WIDE(x / y), {4}, {{-9, 9}, {-9, 9}}, Reach::ranges},
          {"sqrtf(x)", PK_WIDE(sqrtl(x)), {4}, {{0, 9}}, Reach::ranges},
          {"rsqrtf(x)", PK_WIDE(1 / sqrtl(x)), {2}, {{0, 9}}, Reach::ranges},
          {"__fdiv_rn(x, y)", PK_SAME(x / y), {}, {{-9, 9}, {-9, 9}}, Reach::ranges},
          {"__fsqrt_rn(x)", PK_SAME(std::sqrt(x)), {}, {{0, 9}}, Reach::ranges},
          {"__fmul_rn(x, y) + z", PK_SAME(T(x * y) + z), {}, {{-9, 9}, {-9, 9}, {-9, 9}}, Reach::ranges},
          {"erff(x)", PK_WIDE(erfl(x)), {2}, {{-4, 4}}, Reach::ranges},
      },
      {.flags = PK_COMPILE_FAST_MATH});
  check_cases<double>(
      {
          {"x / y", PK_WIDE(double(x) / double(y)), {}, {{-9, 9}, {-9, 9}}},
          {"exp(x)", PK_WIDE(expl(x)), {1}, {{-9, 9}}},
      },
      {.flags = PK_COMPILE_FAST_MATH});
}

}  // namespace
}  // namespace pk::test::math

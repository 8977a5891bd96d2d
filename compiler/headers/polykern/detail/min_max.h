// min, max and abs, with CUDA's set of overloads.
#pragma once

#include <polykern/detail/basics.h>
#include <polykern/detail/host_too.h>

// A program's host code has min and max too, as under nvcc.
__PK_HOST_TOO(begin)

#define __PK_MIN_MAX(min_name, max_name, Result, A, B)                                \
  __PK_BUILTIN Result min_name(A a, B b) {                                            \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  __PK_BUILTIN Result max_name(A a, B b) {                                            \
    return __builtin_elementwise_max(static_cast<Result>(a), static_cast<Result>(b)); \
  }

#define __PK_INTEGER_MIN_MAX(T)                              \
  __PK_MIN_MAX(min, max, T, T, T)                            \
  __PK_MIN_MAX(min, max, unsigned T, unsigned T, unsigned T) \
  __PK_MIN_MAX(min, max, unsigned T, T, unsigned T)          \
  __PK_MIN_MAX(min, max, unsigned T, unsigned T, T)

__PK_INTEGER_MIN_MAX(int)
__PK_INTEGER_MIN_MAX(long)
__PK_INTEGER_MIN_MAX(long long)
__PK_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
__PK_MIN_MAX(llmin, llmax, long long, long long, long long)
__PK_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)

#undef __PK_INTEGER_MIN_MAX
#undef __PK_MIN_MAX

// Of a number and a NaN, these give the number.
__PK_BUILTIN float min(float a, float b) { return __builtin_fminf(a, b); }
__PK_BUILTIN float max(float a, float b) { return __builtin_fmaxf(a, b); }
__PK_BUILTIN double min(double a, double b) { return __builtin_fmin(a, b); }
__PK_BUILTIN double max(double a, double b) { return __builtin_fmax(a, b); }
__PK_BUILTIN double min(float a, double b) { return __builtin_fmin(a, b); }
__PK_BUILTIN double max(float a, double b) { return __builtin_fmax(a, b); }
__PK_BUILTIN double min(double a, float b) { return __builtin_fmin(a, b); }
__PK_BUILTIN double max(double a, float b) { return __builtin_fmax(a, b); }

// Other mixed pairs, such as a float and 0, are compared in the type of their sum.
template <class A, class B>
  requires(__is_arithmetic(A) && __is_arithmetic(B) && !__is_same(A, B))
__PK_BUILTIN auto min(A a, B b) {
  return min(decltype(a + b)(a), decltype(a + b)(b));
}

template <class A, class B>
  requires(__is_arithmetic(A) && __is_arithmetic(B) && !__is_same(A, B))
__PK_BUILTIN auto max(A a, B b) {
  return max(decltype(a + b)(a), decltype(a + b)(b));
}

__PK_HOST_TOO(end)

// The most negative integer is its own absolute value, as on NVIDIA's devices.
__PK_BUILTIN int abs(int x) { return __builtin_elementwise_abs(x); }
__PK_BUILTIN long abs(long x) { return __builtin_elementwise_abs(x); }
__PK_BUILTIN long long abs(long long x) { return __builtin_elementwise_abs(x); }
__PK_BUILTIN float abs(float x) { return __builtin_fabsf(x); }
__PK_BUILTIN double abs(double x) { return __builtin_fabs(x); }
__PK_BUILTIN long labs(long x) { return abs(x); }
__PK_BUILTIN long long llabs(long long x) { return abs(x); }

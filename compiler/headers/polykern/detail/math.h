// CUDA's math functions. Each has a float form whose name ends in `f`, and overloads of the plain name for float, for
// double, and for other numbers, which count as doubles. Host code may name them, so that whole .cu files parse.
#pragma once

#include <polykern/detail/math_intrinsics.h>
#include <polykern/detail/math_library.h>
#include <polykern/detail/math_macros.h>

#ifdef __POLYKERN_NVCC__
// A program's host code has the C library's.
#define __PK_MATH __PK_BUILTIN
#else
#define __PK_MATH __host__ __PK_BUILTIN
#endif

namespace pk::detail {

template <class T>
concept Number = __is_arithmetic(T);

template <class T>
__PK_BUILTIN T unpack(WithInteger<T> both, int* integer) {
  *integer = both.integer;
  return both.value;
}

template <class T>
__PK_BUILTIN void unpack(SineCosine<T> both, T* sine, T* cosine) {
  *sine = both.sine;
  *cosine = both.cosine;
}

__PK_BUILTIN SineCosine<float> sine_cosine(float x) {
  return approximates() ? SineCosine<float>{__sinf(x), __cosf(x)} : __pk_sincosf(x);
}
__PK_BUILTIN SineCosine<double> sine_cosine(double x) { return __pk_sincos(x); }

// Squares are the commonest powers. With a constant exponent, the choice and the unused side fold away.
template <class T>
__PK_BUILTIN T square_or(T x, T y, T power) {
  const T square = x * x;
  return y == 2 ? square : power;
}

}  // namespace pk::detail

// Declares the overloads of a function whose two C forms exist.
#define __PK_OVERLOAD_UNARY(name)                     \
  __PK_MATH auto name(float x) { return name##f(x); } \
  template <pk::detail::Number T>                     \
  __PK_MATH auto name(T x) {                          \
    return name(double(x));                           \
  }
#define __PK_OVERLOAD_BINARY(name)                                 \
  __PK_MATH float name(float x, float y) { return name##f(x, y); } \
  template <pk::detail::Number T, pk::detail::Number U>            \
  __PK_MATH double name(T x, U y) {                                \
    return name(double(x), double(y));                             \
  }

#define __PK_UNARY(prefix, name)                                  \
  __PK_MATH float name##f(float x) { return prefix##name##f(x); } \
  __PK_MATH double name(double x) { return prefix##name(x); }     \
  __PK_OVERLOAD_UNARY(name)
#define __PK_BINARY(prefix, name)                                             \
  __PK_MATH float name##f(float x, float y) { return prefix##name##f(x, y); } \
  __PK_MATH double name(double x, double y) { return prefix##name(x, y); }    \
  __PK_OVERLOAD_BINARY(name)

#define __PK_LIBRARY_UNARY(name) __PK_UNARY(__pk_, name)
#define __PK_LIBRARY_BINARY(name) __PK_BINARY(__pk_, name)
__PK_MATH_UNARY(__PK_LIBRARY_UNARY)
__PK_MATH_BINARY(__PK_LIBRARY_BINARY)

// Fast math turns these float functions into their intrinsics.
#define __PK_APPROXIMABLE(name)                                                                                \
  __PK_MATH float name##f(float x) { return pk::detail::approximates() ? __##name##f(x) : __pk_##name##f(x); } \
  __PK_MATH double name(double x) { return __pk_##name(x); }                                                   \
  __PK_OVERLOAD_UNARY(name)
__PK_MATH_APPROXIMABLE(__PK_APPROXIMABLE)

__PK_MATH float powf(float x, float y) {
  return pk::detail::square_or(x, y, pk::detail::approximates() ? __powf(x, y) : __pk_powf(x, y));
}
__PK_MATH double pow(double x, double y) { return pk::detail::square_or(x, y, __pk_pow(x, y)); }
__PK_OVERLOAD_BINARY(pow)

__PK_UNARY(__builtin_, ceil)
__PK_UNARY(__builtin_, fabs)
__PK_UNARY(__builtin_, floor)
__PK_UNARY(__builtin_, rint)
__PK_UNARY(__builtin_, round)
__PK_UNARY(__builtin_, trunc)
__PK_BINARY(__builtin_, copysign)
__PK_BINARY(__builtin_, fmax)
__PK_BINARY(__builtin_, fmin)

__PK_MATH float sqrtf(float x) { return pk::detail::approximates() ? __pk_approximate_sqrt(x) : __builtin_sqrtf(x); }
__PK_MATH double sqrt(double x) { return __builtin_sqrt(x); }
__PK_MATH float fdividef(float x, float y) { return x / y; }
__PK_MATH double fdivide(double x, double y) { return x / y; }
__PK_MATH float nanf(const char*) { return __builtin_nanf(""); }
__PK_MATH double nan(const char*) { return __builtin_nan(""); }

// As in CUDA, a float to an integer power stays a float.
__PK_MATH float pow(float x, int y) { return powf(x, float(y)); }

// The functions with other shapes, under the name that `f` completes.
#define __PK_OTHER_SHAPES(T, f, C)                                                                                    \
  __PK_MATH T fma##f(T a, T b, T c) { return __builtin_fma##C(a, b, c); }                                             \
  __PK_MATH T ldexp##f(T x, int exponent) { return __pk_ldexp##C(x, exponent); }                                      \
  __PK_MATH T scalbn##f(T x, int exponent) { return __pk_ldexp##C(x, exponent); }                                     \
  __PK_MATH T scalbln##f(T x, long exponent) {                                                                        \
    return __pk_ldexp##C(x, int(exponent > 9999 ? 9999 : exponent < -9999 ? -9999 : exponent));                       \
  }                                                                                                                   \
  __PK_MATH T frexp##f(T x, int* exponent) { return pk::detail::unpack(__pk_frexp##C(x), exponent); }                 \
  __PK_MATH T remquo##f(T x, T y, int* quotient) { return pk::detail::unpack(__pk_remquo##C(x, y), quotient); }       \
  __PK_MATH T modf##f(T x, T* whole) {                                                                                \
    *whole = trunc(x);                                                                                                \
    return copysign(x == *whole ? T(0) : x - *whole, x);                                                              \
  }                                                                                                                   \
  __PK_MATH void sincos##f(T x, T* sine, T* cosine) { pk::detail::unpack(pk::detail::sine_cosine(x), sine, cosine); } \
  __PK_MATH void sincospi##f(T x, T* sine, T* cosine) { pk::detail::unpack(__pk_sincospi##C(x), sine, cosine); }      \
  __PK_MATH T jn##f(int order, T x) { return __pk_jn##C(order, x); }                                                  \
  __PK_MATH T yn##f(int order, T x) { return __pk_yn##C(order, x); }                                                  \
  __PK_MATH T norm3d##f(T a, T b, T c) { return __pk_norm4d##C(a, b, c, 0); }                                         \
  __PK_MATH T norm4d##f(T a, T b, T c, T d) { return __pk_norm4d##C(a, b, c, d); }                                    \
  __PK_MATH T rnorm3d##f(T a, T b, T c) { return __pk_rnorm4d##C(a, b, c, 0); }                                       \
  __PK_MATH T rnorm4d##f(T a, T b, T c, T d) { return __pk_rnorm4d##C(a, b, c, d); }                                  \
  __PK_MATH T norm##f(int count, const T* values) { return __pk_norm##C(count, values); }                             \
  __PK_MATH T rnorm##f(int count, const T* values) { return __pk_rnorm##C(count, values); }
__PK_OTHER_SHAPES(float, f, f)
__PK_OTHER_SHAPES(float, , f)
__PK_OTHER_SHAPES(double, , )

template <pk::detail::Number T, pk::detail::Number U, pk::detail::Number V>
__PK_MATH double fma(T a, U b, V c) {
  return fma(double(a), double(b), double(c));
}
template <pk::detail::Number T>
__PK_MATH double ldexp(T x, int exponent) {
  return ldexp(double(x), exponent);
}
template <pk::detail::Number T>
__PK_MATH double scalbn(T x, int exponent) {
  return scalbn(double(x), exponent);
}
template <pk::detail::Number T>
__PK_MATH double frexp(T x, int* exponent) {
  return frexp(double(x), exponent);
}

// C++17's form, which is also std::hypot.
__PK_MATH float hypot(float a, float b, float c) { return norm3d(a, b, c); }
__PK_MATH double hypot(double a, double b, double c) { return norm3d(a, b, c); }

#define __PK_DERIVED(T, f)                                                         \
  __PK_MATH T fdim##f(T x, T y) { return x <= y ? T(0) : x - y; }                  \
  __PK_MATH T nearbyint##f(T x) { return rint(x); }                                \
  __PK_MATH int ilogb##f(T x) { return __pk_ilogb##f(x); }                         \
  __PK_MATH long long llrint##f(T x) { return static_cast<long long>(rint(x)); }   \
  __PK_MATH long long llround##f(T x) { return static_cast<long long>(round(x)); } \
  __PK_MATH long lrint##f(T x) { return llrint##f(x); }                            \
  __PK_MATH long lround##f(T x) { return llround##f(x); }
__PK_DERIVED(float, f)
__PK_DERIVED(double, )
__PK_OVERLOAD_BINARY(fdim)
__PK_OVERLOAD_UNARY(ilogb)
__PK_OVERLOAD_UNARY(llrint)
__PK_OVERLOAD_UNARY(llround)
__PK_OVERLOAD_UNARY(lrint)
__PK_OVERLOAD_UNARY(lround)
__PK_OVERLOAD_UNARY(nearbyint)
__PK_OVERLOAD_UNARY(sqrt)

// Classification compares values and bits, which every target can do.
#define __PK_CLASSIFY(name, expression)                \
  __PK_MATH bool name(float x) { return expression; }  \
  __PK_MATH bool name(double x) { return expression; } \
  template <pk::detail::Number T>                      \
  __PK_MATH bool name(T x) {                           \
    return name(double(x));                            \
  }
__PK_CLASSIFY(isnan, x != x)
__PK_CLASSIFY(isinf, fabs(x) == INFINITY)
__PK_CLASSIFY(isfinite, fabs(x) < INFINITY)
__PK_CLASSIFY(isnormal, isfinite(x) && fabs(x) >= decltype(x)(sizeof x == 4 ? __FLT_MIN__ : __DBL_MIN__))
__PK_CLASSIFY(signbit, __builtin_signbit(x))

template <pk::detail::Number T>
__PK_MATH int fpclassify(T x) {
  return isnan(x) ? FP_NAN : isinf(x) ? FP_INFINITE : isnormal(x) ? FP_NORMAL : x == 0 ? FP_ZERO : FP_SUBNORMAL;
}

#define __PK_COMPARISON(name, expression)               \
  template <pk::detail::Number T, pk::detail::Number U> \
  __PK_MATH bool name(T x, U y) {                       \
    return expression;                                  \
  }
__PK_COMPARISON(isgreater, x > y)
__PK_COMPARISON(isgreaterequal, x >= y)
__PK_COMPARISON(isless, x < y)
__PK_COMPARISON(islessequal, x <= y)
__PK_COMPARISON(islessgreater, (x < y) || (x > y))
__PK_COMPARISON(isunordered, isnan(x) || isnan(y))

#define __PK_C_CLASSIFY(T, f)                            \
  __PK_MATH int __finite##f(T x) { return isfinite(x); } \
  __PK_MATH int __isinf##f(T x) { return isinf(x); }     \
  __PK_MATH int __isnan##f(T x) { return isnan(x); }     \
  __PK_MATH int __signbit##f(T x) { return signbit(x); }
__PK_C_CLASSIFY(float, f)
__PK_C_CLASSIFY(double, )

#undef __PK_C_CLASSIFY
#undef __PK_COMPARISON
#undef __PK_CLASSIFY
#undef __PK_DERIVED
#undef __PK_OTHER_SHAPES
#undef __PK_APPROXIMABLE
#undef __PK_LIBRARY_BINARY
#undef __PK_LIBRARY_UNARY
#undef __PK_BINARY
#undef __PK_UNARY
#undef __PK_OVERLOAD_BINARY
#undef __PK_OVERLOAD_UNARY
#undef __PK_MATH

// The entry points of math.bc, which compiler/library/math defines. A name that ends in `f` is the float form.
#pragma once

#include <polykern/detail/primitives.h>

namespace pk::detail {

enum class Rounding : unsigned { nearest, toward_zero, up, down };

template <class T>
struct SineCosine {
  T sine, cosine;
};

// The results of frexp and remquo.
template <class T>
struct WithInteger {
  T value;
  int integer;
};

template struct SineCosine<float>;
template struct SineCosine<double>;
template struct WithInteger<float>;
template struct WithInteger<double>;

}  // namespace pk::detail

// clang-format off
#define __PK_MATH_UNARY(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cosh) X(cospi) X(cyl_bessel_i0) X(cyl_bessel_i1) \
  X(erf) X(erfc) X(erfcinv) X(erfcx) X(erfinv) X(expm1) X(j0) X(j1) X(lgamma) X(log1p) X(logb) X(normcdf) \
  X(normcdfinv) X(rcbrt) X(sinh) X(sinpi) X(tanh) X(tgamma) X(y0) X(y1)
#define __PK_MATH_APPROXIMABLE(X) X(cos) X(exp) X(exp10) X(exp2) X(log) X(log10) X(log2) X(rsqrt) X(sin) X(tan)
#define __PK_MATH_BINARY(X) X(atan2) X(fmod) X(hypot) X(nextafter) X(remainder) X(rhypot)
// clang-format on

#define __PK_DECLARE_UNARY(name)         \
  __PK_PURE float __pk_##name##f(float); \
  __PK_PURE double __pk_##name(double);
#define __PK_DECLARE_BINARY(name)               \
  __PK_PURE float __pk_##name##f(float, float); \
  __PK_PURE double __pk_##name(double, double);
#define __PK_DECLARE_OTHERS(T, f)                                     \
  __PK_PURE pk::detail::SineCosine<T> __pk_sincos##f(T);              \
  __PK_PURE pk::detail::SineCosine<T> __pk_sincospi##f(T);            \
  __PK_PURE pk::detail::WithInteger<T> __pk_frexp##f(T);              \
  __PK_PURE pk::detail::WithInteger<T> __pk_remquo##f(T, T);          \
  __PK_PURE T __pk_ldexp##f(T, int);                                  \
  __PK_PURE int __pk_ilogb##f(T);                                     \
  __PK_PURE T __pk_jn##f(int, T);                                     \
  __PK_PURE T __pk_yn##f(int, T);                                     \
  __PK_PURE T __pk_norm4d##f(T, T, T, T);                             \
  __PK_PURE T __pk_rnorm4d##f(T, T, T, T);                            \
  __device__ __attribute__((nothrow)) T __pk_norm##f(int, const T*);  \
  __device__ __attribute__((nothrow)) T __pk_rnorm##f(int, const T*); \
  __PK_PURE T __pk_rounded_add##f(T, T, pk::detail::Rounding);        \
  __PK_PURE T __pk_rounded_multiply##f(T, T, pk::detail::Rounding);   \
  __PK_PURE T __pk_rounded_fma##f(T, T, T, pk::detail::Rounding);     \
  __PK_PURE T __pk_rounded_divide##f(T, T, pk::detail::Rounding);     \
  __PK_PURE T __pk_rounded_sqrt##f(T, pk::detail::Rounding);

extern "C" {

__PK_MATH_UNARY(__PK_DECLARE_UNARY)
__PK_MATH_APPROXIMABLE(__PK_DECLARE_UNARY)
__PK_MATH_BINARY(__PK_DECLARE_BINARY)
__PK_DECLARE_BINARY(pow)
__PK_DECLARE_OTHERS(float, f)
__PK_DECLARE_OTHERS(double, )
__PK_PURE float __pk_nearest_rsqrtf(float);

// The compiler calls these where a device's own operation is not correctly rounded.
__PK_PURE float __pk_soft_fma32(float, float, float);
__PK_PURE double __pk_soft_fma64(double, double, double);
__PK_PURE float __pk_soft_divide32(float, float);
__PK_PURE double __pk_soft_divide64(double, double);
__PK_PURE float __pk_soft_sqrt32(float);
__PK_PURE double __pk_soft_sqrt64(double);
}

#undef __PK_DECLARE_UNARY
#undef __PK_DECLARE_BINARY
#undef __PK_DECLARE_OTHERS

// CUDA's own math functions that a program's host code may call. As templates, they give way to those of a newer
// C library.
#pragma once

// The host's side of functions that are written once for both.
__host__ inline bool __pk_has(pk::detail::Trait) { return false; }

#define __PK_HOST_MATH(name, expression) \
  template <class = void>                \
  __host__ double name(double x) {       \
    return expression;                   \
  }                                      \
  template <class = void>                \
  __host__ float name##f(float x) {      \
    return float(name(double(x)));       \
  }                                      \
  template <pk::detail::OneOf<float> T>  \
  __host__ T name(T x) {                 \
    return name##f(x);                   \
  }
__PK_HOST_MATH(rsqrt, 1 / sqrt(x))
__PK_HOST_MATH(rcbrt, 1 / cbrt(x))
__PK_HOST_MATH(normcdf, double(erfcl(-x* M_SQRT1_2l) / 2))
#undef __PK_HOST_MATH

// CUDA's own math functions that a program's host code may call. As templates, they give way to those of a newer
// C library.
#pragma once

// The host's side of functions that are written once for both. As a constant, it keeps the device's branches out of
// unoptimised code too, where they would need helpers that libgcc may lack.
#ifndef __CUDA_ARCH__
#define __pk_has(...) false
#endif

namespace pk::detail {

// These compute in long double, so a result is within one unit of a double's last place.

// Newton's method, which has converged well before this many steps from the starts below.
constexpr int host_newton_steps = 10;

__host__ inline long double host_erf_slope(long double x) { return M_2_SQRTPIl * expl(-x * x); }

// `tail` is 1 - |y|, which is the more exact of the two where it is small.
__host__ inline long double host_erfinv(long double y, long double tail) {
  if (!(tail > 0)) return tail == 0 ? copysignl(HUGE_VALL, y) : NAN;
  const bool is_far = tail < 0.5L;
  long double x = is_far ? sqrtl(-logl(tail)) : fabsl(y);
  for (int step = 0; step < host_newton_steps; ++step)
    x += (is_far ? logl(erfcl(x) / tail) * erfcl(x) : fabsl(y) - erfl(x)) / host_erf_slope(x);
  return copysignl(x, y);
}

__host__ inline long double host_erfcinv(long double y) { return host_erfinv(1 - y, y > 1 ? 2 - y : y); }

__host__ inline long double host_erfcx(long double x) {
  if (!(x > 25)) return expl(x * x) * erfcl(x);
  long double sum = 1;
  for (int odd = 19; odd > 0; odd -= 2) sum = 1 - sum * odd / (2 * x * x);
  return sum * M_2_SQRTPIl / (2 * x);
}

__host__ inline long double host_sinpi(long double x) {
  const long double part = remainderl(x, 2);
  const long double near = fabsl(part) > 0.5L ? copysignl(1, part) - part : part;
  return near == 0 ? copysignl(0, x) : sinl(M_PIl * near);
}

__host__ inline long double host_cospi(long double x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

}  // namespace pk::detail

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
__PK_HOST_MATH(normcdfinv, double(0 - M_SQRT2l * pk::detail::host_erfcinv(2.0L * x)))
__PK_HOST_MATH(erfinv, double(pk::detail::host_erfinv(x, 1 - fabsl(x))))
__PK_HOST_MATH(erfcinv, double(pk::detail::host_erfcinv(x)))
__PK_HOST_MATH(erfcx, double(pk::detail::host_erfcx(x)))
__PK_HOST_MATH(sinpi, double(pk::detail::host_sinpi(x)))
__PK_HOST_MATH(cospi, double(pk::detail::host_cospi(x)))
#undef __PK_HOST_MATH

#define __PK_HOST_SINCOSPI(name, T)             \
  template <class = void>                       \
  __host__ void name(T x, T* sine, T* cosine) { \
    *sine = sinpi(x);                           \
    *cosine = cospi(x);                         \
  }
__PK_HOST_SINCOSPI(sincospi, double)
__PK_HOST_SINCOSPI(sincospi, float)
__PK_HOST_SINCOSPI(sincospif, float)
#undef __PK_HOST_SINCOSPI

// CUDA's approximate intrinsics, and its arithmetic with a stated rounding.
#pragma once

#include <polykern/detail/math_library.h>

namespace pk::detail {

__PK_BUILTIN bool has_approximations() { return __pk_has(Trait::gpu_approximate); }
__PK_BUILTIN bool approximates() { return __pk_has(Trait::fast_math) && has_approximations(); }

// Only NVIDIA's instructions reduce the argument themselves; Vulkan promises nothing outside [-pi, pi].
__PK_BUILTIN float within_a_turn(float x) {
  if (__pk_has(Trait::nvidia)) return x;
  const float turns = __builtin_rintf(x * 0x1.45f306p-3f);
  return x - turns * 0x1.92p+2f - turns * 0x1.fb5444p-10f;
}

}  // namespace pk::detail

// Each is the accurate function on a device that has no instruction for it.
#define __PK_APPROXIMATE(name, expression) \
  __PK_BUILTIN float __##name(float x) { return pk::detail::has_approximations() ? (expression) : __pk_##name(x); }
__PK_APPROXIMATE(expf, __pk_approximate_exp2(x * 0x1.715476p+0f))
__PK_APPROXIMATE(exp10f, __pk_approximate_exp2(x * 0x1.a934f0p+1f))
__PK_APPROXIMATE(exp2f, __pk_approximate_exp2(x))
__PK_APPROXIMATE(rsqrtf, __pk_approximate_rsqrt(x))
__PK_APPROXIMATE(log2f, __pk_approximate_log2(x))
__PK_APPROXIMATE(logf, __pk_approximate_log2(x) * 0x1.62e430p-1f)
__PK_APPROXIMATE(log10f, __pk_approximate_log2(x) * 0x1.344136p-2f)
__PK_APPROXIMATE(sinf, __pk_approximate_sin(pk::detail::within_a_turn(x)))
__PK_APPROXIMATE(cosf, __pk_approximate_cos(pk::detail::within_a_turn(x)))
__PK_APPROXIMATE(tanf, __sinf(x) * __pk_approximate_reciprocal(__cosf(x)))
#undef __PK_APPROXIMATE

__PK_BUILTIN float __tanhf(float x) { return __pk_tanhf(x); }

__PK_BUILTIN void __sincosf(float x, float* sine, float* cosine) {
  const auto both =
      pk::detail::has_approximations() ? pk::detail::SineCosine<float>{__sinf(x), __cosf(x)} : __pk_sincosf(x);
  *sine = both.sine;
  *cosine = both.cosine;
}

__PK_BUILTIN float __powf(float x, float y) {
  return pk::detail::has_approximations() ? __pk_approximate_exp2(y * __pk_approximate_log2(x)) : __pk_powf(x, y);
}

__PK_BUILTIN float __fdividef(float x, float y) {
  return pk::detail::has_approximations() ? x * __pk_approximate_reciprocal(y) : x / y;
}

// NaN gives 0.
__PK_BUILTIN float __saturatef(float x) { return x > 0.0f ? (x < 1.0f ? x : 1.0f) : 0.0f; }

__PK_BUILTIN float __frsqrt_rn(float x) { return __pk_nearest_rsqrtf(x); }

// These live in the library, where neither contraction nor fast math reaches.
#define __PK_ROUNDED(T, f, prefix, suffix, mode)                                                     \
  __PK_BUILTIN T __##prefix##add_##suffix(T a, T b) { return __pk_rounded_add##f(a, b, mode); }      \
  __PK_BUILTIN T __##prefix##sub_##suffix(T a, T b) { return __pk_rounded_add##f(a, -b, mode); }     \
  __PK_BUILTIN T __##prefix##mul_##suffix(T a, T b) { return __pk_rounded_multiply##f(a, b, mode); } \
  __PK_BUILTIN T __##prefix##div_##suffix(T a, T b) { return __pk_rounded_divide##f(a, b, mode); }   \
  __PK_BUILTIN T __##prefix##rcp_##suffix(T a) { return __pk_rounded_divide##f(1, a, mode); }        \
  __PK_BUILTIN T __##prefix##sqrt_##suffix(T a) { return __pk_rounded_sqrt##f(a, mode); }            \
  __PK_BUILTIN T __fma##f##_##suffix(T a, T b, T c) { return __pk_rounded_fma##f(a, b, c, mode); }
#define __PK_ROUNDING(suffix, mode)                             \
  __PK_ROUNDED(float, f, f, suffix, pk::detail::Rounding::mode) \
  __PK_ROUNDED(double, , d, suffix, pk::detail::Rounding::mode) \
  __PK_BUILTIN float __fmaf_ieee_##suffix(float a, float b, float c) { return __fmaf_##suffix(a, b, c); }
__PK_ROUNDING(rn, nearest)
__PK_ROUNDING(rz, toward_zero)
__PK_ROUNDING(ru, up)
__PK_ROUNDING(rd, down)
#undef __PK_ROUNDING
#undef __PK_ROUNDED

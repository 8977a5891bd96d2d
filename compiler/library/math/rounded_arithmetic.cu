// Correctly rounded arithmetic: for devices whose own is not, and for CUDA's intrinsics that name a rounding mode.
#include "soft_float.h"

namespace pk::math {

template <class T>
PK_OUT_OF_LINE T slow_divide(T a, T b, Rounding mode) {
  return integer_divide(a, b, mode);
}

template <class T>
PK_OUT_OF_LINE T slow_sqrt(T x, Rounding mode) {
  return integer_sqrt(x, mode);
}

template <class T>
PK_OUT_OF_LINE T slow_fma(T a, T b, T c, Rounding mode) {
  return integer_fma(a, b, c, mode);
}

// Above this, the residuals of a quotient or a root don't underflow.
template <class T>
constexpr T safely_normal = by_type<T>(0x1p-72, 0x1p-900);

// Division and square root take an estimate and a correction for it, whose relative error is less than the margin.
// If both ends of that range round to the same number, it is the right one. A few in a million floats fail the test.
template <class T>
struct Corrected {
  T value;
  bool certain;
};

template <class T>
PK_INLINE Corrected<T> correct(T estimate, T correction, T scale) {
  constexpr T margin = by_type<T>(0x1p-18, 0x1p-44);
  const T value = mad(correction, scale * (1 - margin), estimate);
  return {value, value == mad(correction, scale * (1 + margin), estimate)};
}

template <class T>
PK_INLINE T soft_divide(T a, T b) {
  const T reciprocal = quick_reciprocal(b);
  const T estimate = a * reciprocal;
  const auto [value, certain] = correct(estimate, precise_mad(-b, estimate, a) * reciprocal, T(1));
  // A float at either end of the range has a reciprocal of zero or infinity, which fails the other tests. A double's
  // seed and Dekker's product need a narrower range.
  const bool in_range = (is_float<T> && fuses<T>()) ||
                        (magnitude_below(b, 1 / safely_normal<T>) && !magnitude_below(b, safely_normal<T>));
  if (certain && in_range && abs(a) > safely_normal<T> && abs(estimate) > safely_normal<T>) [[likely]]
    return value;
  return slow_divide(a, b, Rounding::nearest);
}

template <class T>
PK_INLINE T soft_sqrt(T x) {
  const T reciprocal = quick_rsqrt(x);
  const T estimate = x * reciprocal;
  const auto [value, certain] = correct(estimate, precise_mad(-estimate, estimate, x) * reciprocal, T(0.5));
  if (certain && x > safely_normal<T>) [[likely]]
    return value;
  return slow_sqrt(x, Rounding::nearest);
}

// Finds the last bit of 1 / sqrt(x) from the sign of 1 - x m^2, in integers, at the midpoints m near the estimate.
PK_INLINE float nearest_rsqrt(float x) {
  if (sign_bit(x) || !is_finite_nonzero(x)) return library::rsqrt(x);
  const auto [significand, exponent] = unpack(x);
  const int scale = exponent + fraction_bits<float>;
  const unsigned scaled = significand << (scale & 1);
  unsigned root = unsigned(quick_rsqrt(float(scaled) * 0x1p-23f) * 0x1p24f) - 6;
#pragma nounroll
  while (wide_product(scaled, Word(2 * root + 1) * (2 * root + 1)).high < 1U << (23 + 2 * 25 - 64)) ++root;
  return add_to_exponent(float(root), -24 - (scale >> 1));
}

}  // namespace pk::math

using pk::math::Rounding;

// The mode is a constant once the call is inlined. NVIDIA's GPUs have an instruction for each.
#define PK_EXPORT_ROUNDED(T, name, parameters, to_nearest, emulated, instruction, type, arguments) \
  PK_EXPORT __attribute__((always_inline)) T name parameters {                                     \
    if (mode == Rounding::nearest) return to_nearest;                                              \
    if (!pk::math::on_nvidia()) return emulated;                                                   \
    return mode == Rounding::up     ? instruction##_rp_##type arguments                            \
           : mode == Rounding::down ? instruction##_rm_##type arguments                            \
                                    : instruction##_rz_##type arguments;                           \
  }

// The zero that a product is added to is the one that leaves either zero's sign alone.
#define PK_EXPORT_ARITHMETIC(T, f, type, bits)                                                                       \
  PK_EXPORT_ROUNDED(T, __pk_rounded_add##f, (T a, T b, Rounding mode), a + b, pk::math::slow_fma(a, T(1), b, mode),  \
                    __nvvm_add, type, (a, b))                                                                        \
  PK_EXPORT_ROUNDED(T, __pk_rounded_multiply##f, (T a, T b, Rounding mode), a* b,                                    \
                    pk::math::slow_fma(a, b, mode == Rounding::down ? T(0) : -T(0), mode), __nvvm_mul, type, (a, b)) \
  PK_EXPORT_ROUNDED(T, __pk_rounded_fma##f, (T a, T b, T c, Rounding mode), pk::math::fma(a, b, c),                  \
                    pk::math::slow_fma(a, b, c, mode), __nvvm_fma, type, (a, b, c))                                  \
  PK_EXPORT_ROUNDED(T, __pk_rounded_divide##f, (T a, T b, Rounding mode), a / b, pk::math::slow_divide(a, b, mode),  \
                    __nvvm_div, type, (a, b))                                                                        \
  PK_EXPORT_ROUNDED(T, __pk_rounded_sqrt##f, (T x, Rounding mode), pk::math::sqrt(x), pk::math::slow_sqrt(x, mode),  \
                    __nvvm_sqrt, type, (x))                                                                          \
  PK_EXPORT T __pk_soft_fma##bits(T a, T b, T c) { return pk::math::integer_fma(a, b, c, Rounding::nearest); }       \
  PK_EXPORT T __pk_soft_divide##bits(T a, T b) { return pk::math::soft_divide(a, b); }                               \
  PK_EXPORT T __pk_soft_sqrt##bits(T x) { return pk::math::soft_sqrt(x); }
PK_EXPORT_ARITHMETIC(float, f, f, 32)
PK_EXPORT_ARITHMETIC(double, , d, 64)

PK_EXPORT float __pk_nearest_rsqrtf(float x) { return pk::math::nearest_rsqrt(x); }

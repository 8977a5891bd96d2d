// Float arithmetic. An approximate instruction is the target's own where that has the same range, or else accurate.
#pragma once

#include "formats.h"

template <class Float>
PK_PTX_HELPER Float float_extreme(Float a, Float b) {
  const auto sign = (bits_of(a) ^ bits_of(b)) & sign_bit<Float>;
  if (has("abs")) {
    a = __builtin_elementwise_abs(a);
    b = __builtin_elementwise_abs(b);
  }
  if (a != a || b != b) {
    if (has("NaN") || (a != a && b != b)) return __builtin_bit_cast(Float, ~sign_bit<Float>);
    a = b = a != a ? b : a;
  }
  // Of two zeros, the negative one is the lesser.
  const auto tie = has("min") ? bits_of(a) | bits_of(b) : bits_of(a) & bits_of(b);
  const auto chosen = a == b ? tie : bits_of((a < b) == has("min") ? a : b);
  return __builtin_bit_cast(Float, has("xorsign") ? chosen | sign : chosen);
}

template <class Float>
PK_PTX_HELPER bool is_of_class(Float a) {
  if (has("finite")) return __builtin_isfinite(a);
  if (has("infinite")) return __builtin_isinf(a);
  if (has("number") || has("notanumber")) return __builtin_isnan(a) != has("number");
  return has("normal") ? __builtin_isnormal(a) || __builtin_iszero(a) : __builtin_issubnormal(a);
}

#define PK_FLOATS(Float, f, type)                                                                                \
  PK_PTX(Float, "add|sub." PK_ROUNDING "?.ftz?.sat?." type, Float a, Float b) {                                  \
    return finish(__pk_rounded_add##f(flush(a), flush(has("sub") ? -b : b), rounding()));                        \
  }                                                                                                              \
  PK_PTX(Float, "mul." PK_ROUNDING "?.ftz?.sat?." type, Float a, Float b) {                                      \
    return finish(__pk_rounded_multiply##f(flush(a), flush(b), rounding()));                                     \
  }                                                                                                              \
  PK_PTX(Float, "fma|mad." PK_ROUNDING ".ftz?.sat?." type, Float a, Float b, Float c) {                          \
    return finish(__pk_rounded_fma##f(flush(a), flush(b), flush(c), rounding()));                                \
  }                                                                                                              \
  PK_PTX(Float, "div.approx|full|" PK_ROUNDING ".ftz?." type, Float a, Float b) {                                \
    if (has("approx") && has("ftz")) return flush(__fdividef(flush(a), flush(b)));                               \
    return flush(__pk_rounded_divide##f(flush(a), flush(b), rounding()));                                        \
  }                                                                                                              \
  PK_PTX(Float, "rcp.approx|" PK_ROUNDING ".ftz?." type, Float a) {                                              \
    if (approximates<Float>()) return flush(__pk_approximate_reciprocal(flush(a)));                              \
    return flush(__pk_rounded_divide##f(1, flush(a), rounding()));                                               \
  }                                                                                                              \
  PK_PTX(Float, "sqrt.approx|" PK_ROUNDING ".ftz?." type, Float a) {                                             \
    return approximates<Float>() ? __pk_approximate_sqrt(flush(a)) : __pk_rounded_sqrt##f(flush(a), rounding()); \
  }                                                                                                              \
  PK_PTX(Float, "rsqrt.approx.ftz?." type, Float a) {                                                            \
    return approximates<Float>() ? __pk_approximate_rsqrt(flush(a)) : __pk_rsqrt##f(flush(a));                   \
  }                                                                                                              \
  PK_PTX(Float, "abs.ftz?." type, Float a) { return __builtin_elementwise_abs(flush(a)); }                       \
  PK_PTX(Float, "neg.ftz?." type, Float a) { return -flush(a); }                                                 \
  PK_PTX(Float, "min|max.ftz?.NaN?.xorsign?.abs?." type, Float a, Float b) {                                     \
    return float_extreme(flush(a), flush(b));                                                                    \
  }                                                                                                              \
  PK_PTX(Float, "copysign." type, Float sign, Float size) { return __builtin_elementwise_copysign(size, sign); } \
  PK_PTX(bool, "testp.finite|infinite|number|notanumber|normal|subnormal." type, Float a) { return is_of_class(a); }

template <class Float>
PK_PTX_HELPER bool approximates() {
  return sizeof(Float) == 4 && has("approx") && has("ftz") && pk::detail::has_approximations();
}

PK_FLOATS(float, f, "f32")
PK_FLOATS(double, , "f64")

PK_PTX(float, "sin|cos.approx.ftz?.f32", float a) { return has("sin") ? __sinf(flush(a)) : __cosf(a); }
PK_PTX(float, "ex2.approx.ftz?.f32", float a) { return has("ftz") ? flush(__exp2f(a)) : __pk_exp2f(a); }
PK_PTX(float, "lg2.approx.ftz?.f32", float a) { return has("ftz") ? __log2f(flush(a)) : __pk_log2f(a); }
PK_PTX(float, "tanh.approx.f32", float a) { return __tanhf(a); }

PK_PTX(u32, "add|sub|mul.rn?.ftz?.sat?." PK_SMALL, u32 a, u32 b) {
  return each_small([](float x, float y) { return has("add") ? x + y : has("sub") ? x - y : x * y; }, a, b);
}

PK_PTX(u32, "fma.rn.ftz?.sat|relu?." PK_SMALL, u32 a, u32 b, u32 c) {
  return each_small([](float x, float y, float z) { return pk::detail::odd_multiply_add(x, y, z); }, a, b, c);
}

PK_PTX(u32, "min|max.ftz?.NaN?.xorsign?.abs?." PK_SMALL, u32 a, u32 b) {
  const u32 chosen = each_small([](float x, float y) { return float_extreme(x, y); }, a, b);
  // Some devices drop a NaN's sign when they widen it.
  return has("xorsign") ? (chosen & 0x7fff7fff) | ((a ^ b) & 0x80008000) : chosen;
}

PK_PTX(u32, "abs|neg.ftz?." PK_SMALL, u32 a) {
  const u32 flushed = flush_small(a) | u32{flush_small(a >> 16)} << 16;
  return has("abs") ? flushed & 0x7fff7fff : flushed ^ 0x80008000;
}

PK_PTX(u32, "ex2|tanh.approx.ftz?." PK_SMALL, u32 a) {
  return each_small([](float x) { return has("ex2") ? __exp2f(x) : __tanhf(x); }, a);
}

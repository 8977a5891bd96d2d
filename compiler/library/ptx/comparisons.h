// Comparisons and selections.
#pragma once

#include "bits.h"
#include "formats.h"

#define PK_ORDER "eq|ne|lt|le|gt|ge"
#define PK_INTEGER_ORDER PK_ORDER "|lo|ls|hi|hs"
#define PK_FLOAT_ORDER PK_ORDER "|equ|neu|ltu|leu|gtu|geu|num|nan.ftz?"

template <class T>
PK_PTX_HELPER bool compare(T a, T b) {
  if (has("num") || has("nan")) return (a != a || b != b) == has("nan");
  if (has("eq")) return a == b;
  if (has("ne")) return a < b || a > b;
  if (has("lt") || has("lo")) return a < b;
  if (has("le") || has("ls")) return a <= b;
  if (has("gt") || has("hi")) return a > b;
  if (has("ge") || has("hs")) return a >= b;
  if (has("equ")) return !(a < b || a > b);
  if (has("neu")) return a != b;
  if (has("ltu")) return !(a >= b);
  if (has("leu")) return !(a > b);
  return has("gtu") ? !(a <= b) : !(a < b);
}

// `type` counts the instruction's types.
template <class T>
PK_PTX_HELPER bool holds(T a, T b, unsigned type) {
  if constexpr (__is_integral(T)) {
    return is_signed(type) ? compare<__make_signed(T)>(a, b) : compare(a, b);
  } else {
    return compare(flush(a), flush(b));
  }
}

// What `set` writes for true: all bits, or 1.0.
PK_PTX_HELPER u32 truth(bool is_float, bool result) { return !result ? 0 : is_float ? bits_of(1.0F) : ~0U; }

#define PK_SET(T, order, types, result, is_float)                                                      \
  PK_PTX(u32, "set." order "." result "." types, T a, T b) { return truth(is_float, holds(a, b, 1)); } \
  PK_PTX(u32, "set.and|or|xor." order "." result "." types, T a, T b, bool c) {                        \
    return truth(is_float, combine_bits(holds(a, b, 1), c));                                           \
  }

#define PK_COMPARISONS(T, order, types)                                                             \
  PK_PTX(Words<2>, "setp." order "." types, T a, T b) { return {holds(a, b, 0), !holds(a, b, 0)}; } \
  PK_PTX(Words<2>, "setp.and|or|xor." order "." types, T a, T b, bool c) {                          \
    return {combine_bits(holds(a, b, 0), c), combine_bits(!holds(a, b, 0), c)};                     \
  }                                                                                                 \
  PK_SET(T, order, types, "s32|u32", false)                                                         \
  PK_SET(T, order, types, "f32", true)                                                              \
  PK_PTX(T, "selp." types, T a, T b, bool c) { return c ? a : b; }                                  \
  PK_PTX(T, "slct." types ".s32", T a, T b, int c) { return c >= 0 ? a : b; }                       \
  PK_PTX(T, "slct.ftz?." types ".f32", T a, T b, float c) { return flush(c) >= 0 ? a : b; }
#define PK_INTEGER_COMPARISONS(U, bits) PK_COMPARISONS(U, PK_INTEGER_ORDER, "b" bits "|s" bits "|u" bits)

PK_EACH_WIDTH(PK_INTEGER_COMPARISONS)
PK_COMPARISONS(float, PK_FLOAT_ORDER, "f32")
PK_COMPARISONS(double, PK_FLOAT_ORDER, "f64")

PK_PTX_HELPER bool small_holds(u16 a, u16 b) { return compare(read_small(a), read_small(b)); }

// For a pair, the second predicate is about the upper halves.
PK_PTX(Words<2>, "setp." PK_FLOAT_ORDER "." PK_SMALL, u32 a, u32 b) {
  return {small_holds(a, b), type_bits() == 16 ? !small_holds(a, b) : small_holds(a >> 16, b >> 16)};
}

PK_PTX(u32, "set." PK_FLOAT_ORDER ".s16|u16|s32|u32.f16|bf16", u16 a, u16 b) { return truth(false, small_holds(a, b)); }

PK_PTX(u32, "set." PK_FLOAT_ORDER ".s32|u32.f16x2|bf16x2", u32 a, u32 b) {
  return small_holds(a, b) * 0xffffU | small_holds(a >> 16, b >> 16) * 0xffff0000U;
}

#define PK_SET_SMALL(type)                                                                 \
  PK_PTX(u32, "set." PK_FLOAT_ORDER "." type "." type, u32 a, u32 b) {                     \
    return each_small([](float x, float y) { return compare(x, y) ? 1.0F : 0.0F; }, a, b); \
  }
PK_SET_SMALL("f16|f16x2")
PK_SET_SMALL("bf16|bf16x2")

// `cvt`. An integer's register may be wider than its type, so integers come and go as 64 bits.
#pragma once

#include "formats.h"

#define PK_INTEGER "s8|s16|s32|s64|u8|u16|u32|u64"
#define PK_TO_WHOLE "rni|rzi|rmi|rpi"

// The low bits that one of the instruction's types has, extended by its sign.
PK_PTX_HELPER u64 extend(u64 bits, unsigned type) {
  if (type_bits(type) == 8) return value_of<u8>(bits, type);
  if (type_bits(type) == 16) return value_of<u16>(bits, type);
  return type_bits(type) == 32 ? value_of<u32>(bits, type) : bits;
}

PK_PTX(u64, "cvt.sat?." PK_INTEGER "." PK_INTEGER, u64 a) {
  a = extend(a, 1);
  if (!has("sat")) return extend(a, 0);
  const u64 most = ~0ULL >> (64 - type_bits(0) + is_signed(0));
  if (!is_signed(1) || static_cast<i64>(a) >= 0) return a < most ? a : most;
  return !is_signed(0) ? 0 : a > ~most ? a : ~most;
}

PK_PTX(u32, "cvt.pack.sat.s16|u16.s32", int a, int b) {
  return saturate(a, 16, is_signed()) << 16 | (saturate(b, 16, is_signed()) & 0xffff);
}

PK_PTX(u32, "cvt.pack.sat.s2|u2|s4|u4|s8|u8.s32.b32", int a, int b, u32 c) {
  const auto field = [](int x) { return saturate(x, type_bits(), is_signed()) & ((1U << type_bits()) - 1); };
  return (c << type_bits() | field(a)) << type_bits() | field(b);
}

template <class Float>
PK_PTX_HELPER Float round_to_whole(Float x) {
  if (has("rni")) return __builtin_elementwise_roundeven(x);
  if (has("rzi")) return __builtin_elementwise_trunc(x);
  if (has("rmi")) return __builtin_elementwise_floor(x);
  return has("rpi") ? __builtin_elementwise_ceil(x) : x;
}

template <class Float>
PK_PTX_HELPER u64 to_integer(Float x) {
  if (!has("rzi")) x = round_to_whole(x);
  if (type_bits() == 64) return is_signed() ? static_cast<i64>(x) : static_cast<u64>(x);
  if (type_bits() == 32) return is_signed() ? i64{static_cast<int>(x)} : i64{static_cast<u32>(x)};
  if (sizeof x == 8 && x != x) return extend(1U << (type_bits() - 1), 0);
  return saturate(static_cast<int>(x), type_bits(), is_signed());
}

// Calls `function` with the source as a value of its own type.
template <class Function>
PK_PTX_HELPER auto with_integer(u64 a, Function function) {
  if (type_bits(1) == 64) return is_signed(1) ? function(static_cast<i64>(a)) : function(a);
  return is_signed(1) ? function(static_cast<int>(extend(a, 1))) : function(static_cast<u32>(extend(a, 1)));
}

template <class Float, class Source>
PK_PTX_HELPER Float to_float(Source x) {
  return with_rounding([=](auto mode) { return pk::detail::to_float<Float, mode.value>(x); });
}

template <class Native, class Source>
PK_PTX_HELPER u16 to_small(Source x) {
  constexpr u16 infinity = __is_same(Native, _Float16) ? 0x7c00 : 0x7f80;
  const u16 bits = with_rounding([=](auto mode) { return pk::detail::round_small<Native, mode.value>(x); });
  return has("satfinite") && (bits & 0x7fff) == infinity ? bits - 1 : bits;
}

#define PK_FROM_FLOAT(Float, type)                                                                                    \
  PK_PTX(u64, "cvt." PK_TO_WHOLE ".ftz?.sat?." PK_INTEGER "." type, Float a) { return to_integer(flush(a)); }         \
  PK_PTX(Float, "cvt." PK_TO_WHOLE "?.ftz?.sat?." type "." type, Float a) { return limit(round_to_whole(flush(a))); } \
  PK_PTX(Float, "cvt." PK_ROUNDING ".ftz?.sat?." type "." PK_INTEGER, u64 a) {                                        \
    return limit(with_integer(a, [](auto x) { return to_float<Float>(x); }));                                         \
  }
PK_FROM_FLOAT(float, "f32")
PK_FROM_FLOAT(double, "f64")

PK_PTX(double, "cvt.ftz?.sat?.f64.f32", float a) { return finish(a); }
PK_PTX(float, "cvt." PK_ROUNDING ".ftz?.sat?.f32.f64", double a) { return finish(to_float<float>(a)); }

// .ftz is about floats alone here.
#define PK_SMALL_CONVERSIONS(Native, type, Other, other)                                                               \
  PK_PTX(u64, "cvt." PK_TO_WHOLE ".sat?." PK_INTEGER "." type, u16 a) {                                                \
    return to_integer(pk::detail::widen<Native>(a));                                                                   \
  }                                                                                                                    \
  PK_PTX(u16, "cvt." PK_TO_WHOLE "?.sat?." type "." type, u16 a) {                                                     \
    return pk::detail::narrow<Native>(limit(round_to_whole(pk::detail::widen<Native>(a))));                            \
  }                                                                                                                    \
  PK_PTX(u16, "cvt." PK_ROUNDING "." type "." PK_INTEGER, u64 a) {                                                     \
    return with_integer(a, [](auto x) { return to_small<Native>(x); });                                                \
  }                                                                                                                    \
  PK_PTX(float, "cvt.ftz?.sat?.f32." type, u16 a) { return finish(pk::detail::widen<Native>(a)); }                     \
  PK_PTX(double, "cvt.sat?.f64." type, u16 a) { return limit(pk::detail::widen<Native>(a)); }                          \
  PK_PTX(u16, "cvt." PK_ROUNDING ".ftz?.sat|relu?.satfinite?." type ".f32", float a) {                                 \
    return to_small<Native>(finish(a));                                                                                \
  }                                                                                                                    \
  PK_PTX(u16, "cvt." PK_ROUNDING ".sat?." type ".f64", double a) { return to_small<Native>(limit(a)); }                \
  PK_PTX(u16, "cvt." PK_ROUNDING "?." type "." other, u16 a) { return to_small<Native>(pk::detail::widen<Other>(a)); } \
  PK_PTX(u32, "cvt.rn|rz.relu?.satfinite?." type "x2.f32", float high, float low) {                                    \
    return u32{to_small<Native>(limit(high))} << 16 | to_small<Native>(limit(low));                                    \
  }
PK_SMALL_CONVERSIONS(_Float16, "f16", __bf16, "bf16")
PK_SMALL_CONVERSIONS(__bf16, "bf16", _Float16, "f16")

// A float with 10 bits of fraction. .rna rounds a tie away from zero.
PK_PTX(u32, "cvt.rna|rn|rz.relu?.satfinite?.tf32.f32", float a) {
  constexpr u32 unit = 1U << 13;
  if (a != a) return 0x7fffffff & -unit;
  const u32 bits = bits_of(limit(a));
  const u32 rounded = (bits + (has("rna") ? unit / 2 : has("rn") ? unit / 2 - 1 + (bits / unit & 1) : 0)) & -unit;
  return has("satfinite") && rounded << 1 == 0xff000000 ? rounded - unit : rounded;
}

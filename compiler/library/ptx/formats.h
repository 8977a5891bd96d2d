// What the modifiers of float instructions do, and the 16-bit formats.
#pragma once

#include <polykern/detail/small_float.h>

#include "instruction.h"

#pragma clang fp contract(off)

using pk::detail::Rounding;

template <Rounding given>
struct Mode {
  static constexpr Rounding value = given;
};

// Calls `function` with the instruction's rounding, as a type.
template <class Function>
PK_PTX_HELPER auto with_rounding(Function function) {
  if (has("rz") || has("rzi")) return function(Mode<Rounding::toward_zero>());
  if (has("rm") || has("rmi")) return function(Mode<Rounding::down>());
  if (has("rp") || has("rpi")) return function(Mode<Rounding::up>());
  return function(Mode<Rounding::nearest>());
}

PK_PTX_HELPER Rounding rounding() {
  return with_rounding([](auto mode) { return mode.value; });
}

template <class Float>
using BitsOf = pk::detail::UnsignedOfSize<sizeof(Float)>;

template <class Float>
PK_PTX_HELPER BitsOf<Float> bits_of(Float x) {
  return __builtin_bit_cast(BitsOf<Float>, x);
}

template <class Float>
inline constexpr BitsOf<Float> sign_bit = BitsOf<Float>{1} << (width<Float> - 1);

// .ftz makes a denormal number a zero of its sign.
template <class Float>
PK_PTX_HELPER Float flush(Float x) {
  constexpr BitsOf<Float> exponent = sizeof(Float) == 4 ? 0x7f800000 : 0x7ff0000000000000;
  if (!has("ftz") || (bits_of(x) & exponent) != 0) return x;
  return __builtin_bit_cast(Float, bits_of(x) & sign_bit<Float>);
}

// .sat makes a NaN 0, and .relu keeps it.
template <class Float>
PK_PTX_HELPER Float limit(Float x) {
  if (has("sat")) return x > 0 ? (x < 1 ? x : 1) : 0;
  return has("relu") && x <= 0 ? 0 : x;
}

template <class Float>
PK_PTX_HELPER Float finish(Float x) {
  return limit(flush(x));
}

PK_PTX_HELPER bool is_bfloat() { return has("bf16") || has("bf16x2"); }

PK_PTX_HELPER float widen(u16 bits, bool bfloat) {
  return bfloat ? pk::detail::widen<__bf16>(bits) : pk::detail::widen<_Float16>(bits);
}

PK_PTX_HELPER u16 flush_small(u16 bits) {
  return has("ftz") && (bits & (is_bfloat() ? 0x7f80 : 0x7c00)) == 0 ? bits & 0x8000 : bits;
}

PK_PTX_HELPER float read_small(u16 bits) { return widen(flush_small(bits), is_bfloat()); }

PK_PTX_HELPER u16 write_small(float x) {
  return flush_small(is_bfloat() ? pk::detail::narrow<__bf16>(limit(x)) : pk::detail::narrow<_Float16>(limit(x)));
}

// Applies an operation on floats to one 16-bit number, or to both of a pair.
template <class Operation, class... Pairs>
PK_PTX_HELPER u32 each_small(Operation operation, Pairs... operands) {
  const u32 low = write_small(operation(read_small(operands)...));
  return type_bits() == 16 ? low : low | u32{write_small(operation(read_small(operands >> 16)...))} << 16;
}

#define PK_ROUNDING "rn|rz|rm|rp"
#define PK_SMALL "f16|f16x2|bf16|bf16x2"

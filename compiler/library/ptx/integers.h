// Integer arithmetic.
#pragma once

#include <polykern/detail/bits.h>
#include <polykern/detail/packed.h>

#include "instruction.h"

// As compiler/ptx/operands.hpp describes it.
extern "C" __PK_PURE u64* __pk_ptx_register(unsigned number);

// Wide enough for products, and in C++ not promoted to a signed type.
template <class U>
using Promoted = pk::detail::Choose<sizeof(U) == 8, u64, u32>;

template <class U>
PK_PTX_HELPER U product_half(U a, U b) {
  if (!has("hi")) return Promoted<U>{a} * b;
  if constexpr (sizeof(U) == 8) {
    return is_signed() ? __mul64hi(a, b) : __umul64hi(a, b);
  } else {
    return static_cast<u64>(value_of(a)) * value_of(b) >> width<U>;
  }
}

// As in the hardware, a subtraction adds the complement, and leaves the flag set if it did not borrow.
template <class U>
PK_PTX_HELPER U add_with_carry(U a, U b, bool reads_carry, bool carry) {
  if (reads_carry) carry = *__pk_ptx_register(0) != 0;
  const U partial = a + b;
  const U sum = partial + carry;
  if (has("cc")) *__pk_ptx_register(0) = (partial < a) | (sum < partial);
  return sum;
}

template <class U>
PK_PTX_HELPER U extreme(U a, U b) {
  const U chosen = is_less(a, b) == has("min") ? a : b;
  return has("relu") && is_less(chosen, U{0}) ? 0 : chosen;
}

template <class U>
PK_PTX_HELPER U divide(U a, U b) {
  using Signed = __make_signed(U);
  if (is_signed()) return has("div") ? Signed(a) / Signed(b) : Signed(a) % Signed(b);
  return has("div") ? a / b : a % b;
}

#define PK_INTEGERS(U, bits)                                                                       \
  PK_PTX(U, "add.s" bits "|u" bits, U a, U b) { return a + b; }                                    \
  PK_PTX(U, "sub.s" bits "|u" bits, U a, U b) { return a - b; }                                    \
  PK_PTX(U, "mul.hi|lo.s" bits "|u" bits, U a, U b) { return product_half(a, b); }                 \
  PK_PTX(U, "mad.hi|lo.s" bits "|u" bits, U a, U b, U c) { return product_half(a, b) + c; }        \
  PK_PTX(U, "sad.s" bits "|u" bits, U a, U b, U c) { return c + (is_less(a, b) ? b - a : a - b); } \
  PK_PTX(U, "div|rem.s" bits "|u" bits, U a, U b) { return divide(a, b); }                         \
  PK_PTX(U, "abs.s" bits, U a) { return is_less(a, U{0}) ? -a : a; }                               \
  PK_PTX(U, "neg.s" bits, U a) { return -a; }                                                      \
  PK_PTX(U, "min|max.relu?.s" bits "|u" bits, U a, U b) { return extreme(a, b); }
PK_EACH_WIDTH(PK_INTEGERS)

#define PK_CARRIES(U, bits)                                                                                 \
  PK_PTX(U, "add|addc.cc?.s" bits "|u" bits, U a, U b) { return add_with_carry(a, b, has("addc"), false); } \
  PK_PTX(U, "sub|subc.cc?.s" bits "|u" bits, U a, U b) { return add_with_carry(a, ~b, has("subc"), true); } \
  PK_PTX(U, "mad|madc.hi|lo.cc?.s" bits "|u" bits, U a, U b, U c) {                                         \
    return add_with_carry(product_half(a, b), c, has("madc"), false);                                       \
  }
PK_CARRIES(u32, "32")
PK_CARRIES(u64, "64")

PK_PTX(u32, "mul.wide.s16|u16", u16 a, u16 b) { return value_of(a) * value_of(b); }
PK_PTX(u64, "mul.wide.s32|u32", u32 a, u32 b) { return static_cast<u64>(value_of(a)) * value_of(b); }
PK_PTX(u32, "mad.wide.s16|u16", u16 a, u16 b, u32 c) { return value_of(a) * value_of(b) + c; }
PK_PTX(u64, "mad.wide.s32|u32", u32 a, u32 b, u64 c) { return static_cast<u64>(value_of(a)) * value_of(b) + c; }

PK_PTX_HELPER u32 add_words(u32 a, u32 b) { return has("sat") ? saturate(value_of(a) + value_of(b), 32, true) : a + b; }

PK_PTX(u32, "add.sat.s32", u32 a, u32 b) { return add_words(a, b); }
PK_PTX(u32, "sub.sat.s32", int a, int b) { return saturate(i64{a} - b, 32, true); }
PK_PTX(u32, "mad.hi.sat.s32", u32 a, u32 b, u32 c) { return add_words(product_half(a, b), c); }

PK_PTX_HELPER u32 product24(u32 a, u32 b) {
  const i64 product = (value_of(a << 8) >> 8) * (value_of(b << 8) >> 8);
  return has("hi") ? product >> 16 : product;
}

PK_PTX(u32, "mul24.hi|lo.s32|u32", u32 a, u32 b) { return product24(a, b); }
PK_PTX(u32, "mad24.hi|lo.sat?.s32|u32", u32 a, u32 b, u32 c) { return add_words(product24(a, b), c); }

PK_PTX(u32, "add.s16x2|u16x2", u32 a, u32 b) { return __vadd2(a, b); }
PK_PTX(u32, "min|max.relu?.s16x2|u16x2", u32 a, u32 b) {
  return extreme<u16>(a, b) | u32{extreme<u16>(a >> 16, b >> 16)} << 16;
}

template <class Lane>
PK_PTX_HELPER u32 dot_product(u32 a, u32 b, u32 sum) {
#pragma unroll
  for (u32 lane = 0; lane < 4 / sizeof(Lane); ++lane) {
    sum +=
        static_cast<int>(value_of<Lane>(a >> width<Lane> * lane, 0)) * static_cast<int>(value_of<u8>(b >> 8 * lane, 1));
  }
  return sum;
}

PK_PTX(u32, "dp4a.s32|u32.s32|u32", u32 a, u32 b, u32 c) { return dot_product<u8>(a, b, c); }
PK_PTX(u32, "dp2a.hi|lo.s32|u32.s32|u32", u32 a, u32 b, u32 c) {
  return dot_product<u16>(a, has("hi") ? b >> 16 : b, c);
}

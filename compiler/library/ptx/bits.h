// Logic, shifts and fields of bits.
#pragma once

#include <polykern/detail/bits.h>

#include "instruction.h"

template <class U>
PK_PTX_HELPER U combine_bits(U a, U b) {
  return has("and") ? a & b : has("or") ? a | b : a ^ b;
}

template <class U>
PK_PTX_HELPER U shift_right(U a, u32 count) {
  return is_signed() ? static_cast<__make_signed(U)>(a) >> count : a >> count;
}

#define PK_LOGIC(U, bits)                                                 \
  PK_PTX(U, "and|or|xor.b" bits, U a, U b) { return combine_bits(a, b); } \
  PK_PTX(U, "not.b" bits, U a) { return ~a; }                             \
  PK_PTX(U, "cnot.b" bits, U a) { return a == 0; }                        \
  PK_PTX(U, "shl.b" bits, U a, u32 count) { return (a + 0U) << count; }   \
  PK_PTX(U, "shr.b" bits "|s" bits "|u" bits, U a, u32 count) { return shift_right(a, count); }
PK_EACH_WIDTH(PK_LOGIC)

PK_PTX(bool, "and|or|xor.pred", bool a, bool b) { return combine_bits(a, b); }
PK_PTX(bool, "not.pred", bool a) { return !a; }

// A count of the width or more gives all bits.
template <class U>
PK_PTX_HELPER U low_bits(u32 count) {
  return ~(~U{0} << count);
}

// The 32-bit forms read only a byte of the position and of the length.
template <class U>
PK_PTX_HELPER u32 field_operand(u32 given) {
  return sizeof(U) == 4 ? given & 0xff : given;
}

template <class U>
PK_PTX_HELPER U extend_field(U value, u32 length) {
  if (!is_signed()) return value & low_bits<U>(length);
  const u32 spare = length < width<U> ? width<U> - length : 0;
  return shift_right<U>(value << spare, spare);
}

template <class U>
PK_PTX_HELPER U insert_field(U field, U base, u32 position, u32 length) {
  const U mask = low_bits<U>(length) << position;
  return (base & ~mask) | (field << position & mask);
}

template <class U>
PK_PTX_HELPER u32 find_top_bit(U a) {
  if (is_less(a, U{0})) a = ~a;
  const u32 zeros = __builtin_clzg(a, static_cast<int>(width<U>));
  return a == 0 ? ~0U : has("shiftamt") ? zeros : width<U> - 1 - zeros;
}

#define PK_FIELDS(U, bits)                                                                     \
  PK_PTX(u32, "popc.b" bits, U a) { return __builtin_popcountg(a); }                           \
  PK_PTX(u32, "clz.b" bits, U a) { return __builtin_clzg(a, static_cast<int>(width<U>)); }     \
  PK_PTX(u32, "bfind.shiftamt?.s" bits "|u" bits, U a) { return find_top_bit(a); }             \
  PK_PTX(U, "brev.b" bits, U a) { return __builtin_elementwise_bitreverse(a); }                \
  PK_PTX(U, "bfe.s" bits "|u" bits, U a, u32 position, u32 length) {                           \
    return extend_field(shift_right(a, field_operand<U>(position)), field_operand<U>(length)); \
  }                                                                                            \
  PK_PTX(U, "bfi.b" bits, U field, U base, u32 position, u32 length) {                         \
    return insert_field(field, base, field_operand<U>(position), field_operand<U>(length));    \
  }
PK_FIELDS(u32, "32")
PK_FIELDS(u64, "64")

PK_PTX_HELPER u32 bit_count(u32 given) { return has("wrap") ? given & 31 : given; }

PK_PTX(u32, "bmsk.clamp|wrap.b32", u32 position, u32 length) {
  return low_bits<u32>(bit_count(length)) << bit_count(position);
}
PK_PTX(u32, "szext.clamp|wrap.s32|u32", u32 a, u32 length) { return extend_field(a, bit_count(length)); }
PK_PTX(u32, "fns.b32", u32 mask, u32 base, int offset) { return __fns(mask, base, offset); }

PK_PTX(u32, "shf.l|r.clamp|wrap.b32", u32 low, u32 high, u32 count) {
  return has("l") ? __funnelshift_lc(low, high, bit_count(count)) : __funnelshift_rc(low, high, bit_count(count));
}

// Bit 4a + 2b + c of the table is the result for those bits of the operands.
PK_PTX(u32, "lop3.b32", u32 a, u32 b, u32 c, u32 table) {
  const auto choose = [](u32 where, u32 set, u32 clear) { return (where & set) | (~where & clear); };
  const auto by_c = [&](u32 first) { return choose(c, -(table >> (first + 1) & 1), -(table >> first & 1)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

// The top bit of a byte's selector asks for copies of that byte's sign.
PK_PTX(u32, "prmt.b32", u32 low, u32 high, u32 selector) {
  const u32 bytes = __byte_perm(low, high, selector);
  const u32 signs = (bytes >> 7 & 0x01010101) * 0xff;
  const u32 wanted = __byte_perm(0xff00, 0, selector >> 3 & 0x1111);
  return (bytes & ~wanted) | (signs & wanted);
}

// Each mode has four selectors.
PK_PTX(u32, "prmt.b32.f4e|b4e|rc8|ecl|ecr|rc16", u32 low, u32 high, u32 choice) {
  const u64 selectors = has("f4e")   ? 0x6543'5432'4321'3210
                        : has("b4e") ? 0x0123'7012'6701'5670
                        : has("rc8") ? 0x3333'2222'1111'0000
                        : has("ecl") ? 0x3333'3222'3211'3210
                        : has("ecr") ? 0x3210'2210'1110'0000
                                     : 0x3232'1010'3232'1010;
  return __byte_perm(low, high, selectors >> 16 * (choice & 3));
}

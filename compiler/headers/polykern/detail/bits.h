// Integer and bit intrinsics, and the casts between a number and its bits.
#pragma once

#include <polykern/detail/basics.h>

__PK_BUILTIN int __popc(unsigned x) { return __builtin_popcount(x); }
__PK_BUILTIN int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__PK_BUILTIN int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
__PK_BUILTIN int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
__PK_BUILTIN int __ffs(int x) { return __builtin_ffs(x); }
__PK_BUILTIN int __ffsll(long long x) { return __builtin_ffsll(x); }
__PK_BUILTIN unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__PK_BUILTIN unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__PK_BUILTIN unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__PK_BUILTIN unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__PK_BUILTIN unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The position of the `offset`th set bit from `base` on, counting down where `offset` is negative.
__PK_BUILTIN unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : 0xffffffff;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step) {
    if ((mask >> position & 1) != 0 && (offset -= step) == 0) return position;
  }
  return 0xffffffff;
}

__PK_BUILTIN unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  if (__pk_has(pk::detail::Trait::nvidia)) return __nvvm_prmt(low, high, selector & 0x7777);
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    const unsigned choice = selector >> 4 * byte;
    result |= (((choice & 4) != 0 ? high : low) >> 8 * (choice & 3) & 0xff) << 8 * byte;
  }
  return result;
}

__PK_BUILTIN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}

__PK_BUILTIN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}

__PK_BUILTIN unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}

__PK_BUILTIN unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__PK_BUILTIN unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__PK_BUILTIN int __mul24(int a, int b) {
  return static_cast<unsigned>(a << 8 >> 8) * static_cast<unsigned>(b << 8 >> 8);
}
__PK_BUILTIN unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
__PK_BUILTIN int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }

// SPIR-V has no 128-bit integers, so the product is put together from halves.
__PK_BUILTIN unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  if (__pk_has(pk::detail::Trait::nvidia)) return __nvvm_mulhi_ull(a, b);
  const unsigned long long a_low = a & 0xffffffff, b_low = b & 0xffffffff;
  const unsigned long long first = (a >> 32) * b_low + (a_low * b_low >> 32);
  const unsigned long long second = a_low * (b >> 32) + (first & 0xffffffff);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

__PK_BUILTIN long long __mul64hi(long long a, long long b) {
  return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

__PK_BUILTIN int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__PK_BUILTIN int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__PK_BUILTIN unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__PK_BUILTIN unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__PK_BUILTIN unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a < b ? b - a : a - b) + sum; }
__PK_BUILTIN unsigned __sad(int a, int b, unsigned sum) { return __usad(a ^ INT_MIN, b ^ INT_MIN, sum); }

__PK_BUILTIN int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__PK_BUILTIN unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__PK_BUILTIN float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__PK_BUILTIN float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__PK_BUILTIN long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__PK_BUILTIN double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__PK_BUILTIN int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
__PK_BUILTIN int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }

__PK_BUILTIN double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}

// How an instruction is defined:
//
//   PK_PTX(u32, "add.sat?.s32|u32", u32 a, u32 b) { ... }
//
// compiler/ptx/syntax.hpp describes the pattern. The parameters are the source operands, with vectors flattened and
// addresses as generic pointers. The result goes to the first operand. The body is treated like the user's own code, so
// shifts, divisions and casts have the results that passes/define_arithmetic.cpp gives them, which are PTX's.
#pragma once

#include <polykern/detail/basics.h>

#define PK_PTX(Result, pattern, ...) PK_PTX_COUNTED(__COUNTER__, Result, pattern, __VA_ARGS__)
#define PK_PTX_COUNTED(number, Result, pattern, ...) PK_PTX_NAMED(number, Result, pattern, __VA_ARGS__)
#define PK_PTX_NAMED(number, Result, pattern, ...)                                                    \
  extern "C" __device__                                                                               \
  __attribute__((nothrow)) Result instruction##number(__VA_ARGS__) __asm("ptx " pattern " " #number); \
  extern "C" __device__ __attribute__((always_inline, flatten, nothrow)) Result instruction##number(__VA_ARGS__)

#define PK_PTX_HELPER [[maybe_unused]] static __device__ __attribute__((always_inline, flatten)) inline

// The compiler answers these for each spelling. Their arguments are constants, and they must be inlined into the entry.
extern "C" {
__PK_PURE bool __pk_ptx_has(const char* word);
__PK_PURE unsigned __pk_ptx_type_bits(unsigned index);
__PK_PURE bool __pk_ptx_is_signed(unsigned index);
}

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

// The results of an instruction that has several: a vector's elements, or the two sides of `d|p`.
template <class T, int count>
using Several = T __attribute__((ext_vector_type(count)));

template <int count>
using Words = Several<u32, count>;

template <int count>
using Floats = Several<float, count>;

// Whether the instruction's name has this word. The first word counts too.
PK_PTX_HELPER bool has(const char* word) { return __pk_ptx_has(word); }

// Of the types in the instruction's name, counted from 0.
PK_PTX_HELPER unsigned type_bits(unsigned index = 0) { return __pk_ptx_type_bits(index); }
PK_PTX_HELPER bool is_signed(unsigned index = 0) { return __pk_ptx_is_signed(index); }

template <class Unsigned>
inline constexpr u32 width = 8 * sizeof(Unsigned);

// Integers travel without a sign. This gives one the value that it has in the instruction's type.
template <class Unsigned>
PK_PTX_HELPER i64 value_of(Unsigned bits, unsigned type = 0) {
  return is_signed(type) ? i64{static_cast<__make_signed(Unsigned)>(bits)} : static_cast<i64>(bits);
}

template <class Unsigned>
PK_PTX_HELPER bool is_less(Unsigned a, Unsigned b) {
  using Signed = __make_signed(Unsigned);
  return is_signed() ? static_cast<Signed>(a) < static_cast<Signed>(b) : a < b;
}

template <class T>
PK_PTX_HELPER T clamp(T x, T least, T most) {
  return x < least ? least : x > most ? most : x;
}

// To the range of an integer type of at most 32 bits.
PK_PTX_HELPER i64 saturate(i64 x, unsigned bits, bool has_sign) {
  const i64 least = has_sign ? -(1LL << (bits - 1)) : 0;
  return clamp(x, least, least + (1LL << bits) - 1);
}

#define PK_EACH_WIDTH(define) define(u16, "16") define(u32, "32") define(u64, "64")

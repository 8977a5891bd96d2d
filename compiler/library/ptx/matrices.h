// `mma`, `ldmatrix`, `stmatrix` and `movmatrix`, and the conversions of 8-bit floats.
#pragma once

#include <polykern/detail/float8.h>
#include <polykern/detail/matrix.h>

#include "instruction.h"

using Element = pk::detail::MatrixElement;

extern "C" __PK_PURE unsigned __pk_native_subgroup_size();

template <class T, int count>
struct Registers {
  T at[count];
};

template <class... T>
PK_PTX_HELPER auto registers(T... values) {
  return Registers<decltype((values + ...)), sizeof...(T)>{{values...}};
}

template <int m, int k, Element left, Element right, Element sum, bool saturates = false, class A, class B, class Sums>
PK_PTX_HELPER Sums multiply_add(A a, B b, Sums c) {
  using pk::detail::bits_of_kind;
  using pk::detail::MatrixUse;
  constexpr u64 sums = bits_of_kind({MatrixUse::accumulator, sum, m, 8, k, m * 8 / 32, false, true});
  constexpr u64 rows = bits_of_kind({MatrixUse::a, left, m, 8, k, m * k / 32, false, true});
  constexpr u64 columns = bits_of_kind({MatrixUse::b, right, m, 8, k, k * 8 / 32, true, true});
  __pk_matrix_multiply_add(&c, sums, a.at, rows, b.at, columns, &c, sums, saturates);
  return c;
}

template <int m, int k, Element left, Element right, class A, class B, class Sums>
PK_PTX_HELPER Sums multiply_integers(A a, B b, Sums c) {
  if (has("satfinite")) return multiply_add<m, k, left, right, Element::int32, true>(a, b, c);
  return multiply_add<m, k, left, right, Element::int32>(a, b, c);
}

template <int m, int k, class A, class B, class Sums>
PK_PTX_HELPER Sums multiply_bytes(A a, B b, Sums c) {
  using enum Element;
  if (is_signed(1))
    return is_signed(2) ? multiply_integers<m, k, int8, int8>(a, b, c) : multiply_integers<m, k, int8, uint8>(a, b, c);
  return is_signed(2) ? multiply_integers<m, k, uint8, int8>(a, b, c) : multiply_integers<m, k, uint8, uint8>(a, b, c);
}

// Each register becomes two, with elements twice as wide. That reorders the depth in the same way for A and for B,
// which leaves their product as it is. `rows` is the number of registers that have the same depths.
template <int rows, int count, class Widen>
PK_PTX_HELPER Registers<u32, 2 * count> widen_each(Registers<u32, count> narrow, Widen widen) {
  Registers<u32, 2 * count> wide;
#pragma unroll
  for (int index = 0; index < 2 * count; ++index)
    wide.at[index] = widen(narrow.at[index / (2 * rows) * rows + index % rows], index / rows % 2);
  return wide;
}

template <int m, int k, class A, class B, class Sums>
PK_PTX_HELPER Sums multiply_nibbles(A a, B b, Sums c) {
  const auto bytes = [](bool has_sign) {
    return [=](u32 nibbles, int half) {
      const u32 spread = nibbles >> 4 * half & 0x0f0f0f0f;
      return has_sign ? spread | (spread & 0x08080808) * 0x1e : spread;
    };
  };
  return multiply_integers<m, k, Element::int8, Element::int8>(widen_each<m / 8>(a, bytes(is_signed(1))),
                                                               widen_each<1>(b, bytes(is_signed(2))), c);
}

template <int k, class Left, class Right, class A, class B>
PK_PTX_HELPER Floats<4> multiply_float8(A a, B b, Floats<4> c) {
  using pk::detail::widen_float8_pair;
  return multiply_add<16, k, Element::float16, Element::float16, Element::float32>(
      widen_each<2>(a, [](u32 four, int half) { return widen_float8_pair<Left>(four >> 16 * half); }),
      widen_each<1>(b, [](u32 four, int half) { return widen_float8_pair<Right>(four >> 16 * half); }), c);
}

#define PK_PARAMETERS_1(T, x) T x##0
#define PK_PARAMETERS_2(T, x) T x##0, T x##1
#define PK_PARAMETERS_4(T, x) T x##0, T x##1, T x##2, T x##3
#define PK_PARAMETERS_8(T, x) PK_PARAMETERS_4(T, x##0), PK_PARAMETERS_4(T, x##1)

// The counts are of registers. What follows them is the function to call.
#define PK_MMA(shape, types, Input, a_count, b_count, Sum, c_count, ...)                                  \
  PK_PTX(Sum##s<c_count>, "mma.sync.aligned." shape ".row.col." types, PK_PARAMETERS_##a_count(Input, a), \
         PK_PARAMETERS_##b_count(Input, b), PK_PARAMETERS_##c_count(Sum, c)) {                            \
    return __VA_ARGS__(registers(PK_PARAMETERS_##a_count(, a)), registers(PK_PARAMETERS_##b_count(, b)),  \
                       Sum##s<c_count>{PK_PARAMETERS_##c_count(, c)});                                    \
  }

using Word = u32;
using Float = float;
using Double = double;

template <int count>
using Doubles = Several<double, count>;

// The shapes of 16 rows, for two sizes of A and B. `k` is the depth for 16-bit inputs.
#define PK_MMA_16(a_count, b_count, k_tf32, k, k_bytes, k_nibbles)                    \
  PK_MMA("m16n8k" #k, "f16.f16.f16.f16", u32, a_count, b_count, Word, 2,              \
         multiply_add<16, k, Element::float16, Element::float16, Element::float16>)   \
  PK_MMA("m16n8k" #k, "f32.f16.f16.f32", u32, a_count, b_count, Float, 4,             \
         multiply_add<16, k, Element::float16, Element::float16, Element::float32>)   \
  PK_MMA("m16n8k" #k, "f32.bf16.bf16.f32", u32, a_count, b_count, Float, 4,           \
         multiply_add<16, k, Element::bfloat16, Element::bfloat16, Element::float32>) \
  PK_MMA("m16n8k" #k_tf32, "f32.tf32.tf32.f32", u32, a_count, b_count, Float, 4,      \
         multiply_add<16, k_tf32, Element::tf32, Element::tf32, Element::float32>)    \
  PK_MMA_DOUBLES(16, k_tf32, a_count, b_count, 4)                                     \
  PK_MMA_INTEGERS(16, k_bytes, k_nibbles, a_count, b_count, 4)                        \
  PK_MMA_FLOAT8(k_bytes, a_count, b_count, e4m3, e4m3)                                \
  PK_MMA_FLOAT8(k_bytes, a_count, b_count, e4m3, e5m2)                                \
  PK_MMA_FLOAT8(k_bytes, a_count, b_count, e5m2, e4m3)                                \
  PK_MMA_FLOAT8(k_bytes, a_count, b_count, e5m2, e5m2)

#define PK_MMA_DOUBLES(m, k, a_count, b_count, c_count)                                     \
  PK_MMA("m" #m "n8k" #k, "rn?.f64.f64.f64.f64", double, a_count, b_count, Double, c_count, \
         multiply_add<m, k, Element::float64, Element::float64, Element::float64>)

#define PK_MMA_INTEGERS(m, k_bytes, k_nibbles, a_count, b_count, c_count)                                 \
  PK_MMA("m" #m "n8k" #k_bytes, "satfinite?.s32.s8|u8.s8|u8.s32", u32, a_count, b_count, Word, c_count,   \
         multiply_bytes<m, k_bytes>)                                                                      \
  PK_MMA("m" #m "n8k" #k_nibbles, "satfinite?.s32.s4|u4.s4|u4.s32", u32, a_count, b_count, Word, c_count, \
         multiply_nibbles<m, k_nibbles>)

#define PK_MMA_FLOAT8(k, a_count, b_count, left, right)                                \
  PK_MMA("m16n8k" #k, "f32." #left "." #right ".f32", u32, a_count, b_count, Float, 4, \
         multiply_float8<k, pk::detail::left, pk::detail::right>)

PK_MMA_16(2, 1, 4, 8, 16, 32)
PK_MMA_16(4, 2, 8, 16, 32, 64)
PK_MMA_DOUBLES(8, 4, 1, 1, 2)
PK_MMA_DOUBLES(16, 16, 8, 4, 4)
PK_MMA_INTEGERS(8, 16, 32, 1, 1, 2)

PK_PTX_HELPER u32 word_of_lane(u32 word, u32 lane) {
  return __pk_shuffle(~0U, word, pk::detail::Shuffle::index, lane, 32);
}

// Of an 8 x 8 matrix of 16-bit elements, four lanes hold each row.
PK_PTX_HELPER u32 transpose(u32 pair) {
  const u32 lane = __pk_lane();
  const u32 holder = lane % 4 * 8 + lane / 8;
  const u32 shift = lane / 4 % 2 * 16;
  return (word_of_lane(pair, holder) >> shift & 0xffff) | word_of_lane(pair, holder + 4) >> shift << 16;
}

// Eight lanes give the rows of each matrix. As a distance from the lane's own, an address is still known to be shared.
PK_PTX_HELPER u32* place_in_matrix(void* row, int matrix) {
  const u32 own = reinterpret_cast<u64>(row);
  const int distance = word_of_lane(own, 8 * matrix + __pk_lane() / 4) - own;
  return reinterpret_cast<u32*>(static_cast<char*>(row) + distance) + __pk_lane() % 4;
}

// Lanes that take turns must all have made their accesses before one goes on.
PK_PTX_HELPER void finish_accesses() {
  if (__pk_native_subgroup_size() < 32) __pk_sync_warp(~0U);
}

template <int count>
PK_PTX_HELPER Words<count> load_matrices(void* row) {
  Words<count> pairs;
#pragma unroll
  for (int matrix = 0; matrix < count; ++matrix) {
    const u32 pair = *place_in_matrix(row, matrix);
    pairs[matrix] = has("trans") ? transpose(pair) : pair;
  }
  if (!has("trans")) finish_accesses();
  return pairs;
}

template <int count>
PK_PTX_HELPER void store_matrices(void* row, Words<count> pairs) {
#pragma unroll
  for (int matrix = 0; matrix < count; ++matrix) {
    const u32 pair = has("trans") ? transpose(pairs[matrix]) : pairs[matrix];
    *place_in_matrix(row, matrix) = pair;
  }
  finish_accesses();
}

#define PK_MOVE_MATRICES(count)                                                                              \
  PK_PTX(Words<count>, "ldmatrix.sync.aligned.m8n8.x" #count ".trans?.shared|shared::cta?.b16", void* row) { \
    return load_matrices<count>(row);                                                                        \
  }                                                                                                          \
  PK_PTX(void, "stmatrix.sync.aligned.m8n8.x" #count ".trans?.shared|shared::cta?.b16", void* row,           \
         PK_PARAMETERS_##count(u32, pair)) {                                                                 \
    store_matrices<count>(row, Words<count>{PK_PARAMETERS_##count(, pair)});                                 \
  }
PK_MOVE_MATRICES(1)
PK_MOVE_MATRICES(2)
PK_MOVE_MATRICES(4)

PK_PTX(u32, "movmatrix.sync.aligned.m8n8.trans.b16", u32 pair) { return transpose(pair); }

// Under .relu, what is negative becomes zero.
PK_PTX_HELPER float rectified(float x) { return has("relu") && x <= 0 ? 0 : x; }

PK_PTX_HELPER u32 rectified_halves(u32 pair) {
  const auto one = [](u32 half) { return has("relu") && half >= 0x8000 && half <= 0xfc00 ? 0 : half; };
  return one(pair & 0xffff) | one(pair >> 16) << 16;
}

#define PK_FLOAT8_CONVERSIONS(format)                                                                    \
  PK_PTX(u16, "cvt.rn.satfinite.relu?." #format "x2.f32", float high, float low) {                       \
    return pk::detail::narrow_to_float8_pair<pk::detail::format>(rectified(low), rectified(high), true); \
  }                                                                                                      \
  PK_PTX(u16, "cvt.rn.satfinite.relu?." #format "x2.f16x2", u32 pair) {                                  \
    const auto half = [](u32 bits) { return rectified(pk::detail::widen<_Float16>(bits)); };             \
    return pk::detail::narrow_to_float8_pair<pk::detail::format>(half(pair), half(pair >> 16), true);    \
  }                                                                                                      \
  PK_PTX(u32, "cvt.rn.relu?.f16x2." #format "x2", u16 pair) {                                            \
    return rectified_halves(pk::detail::widen_float8_pair<pk::detail::format>(pair));                    \
  }
PK_FLOAT8_CONVERSIONS(e4m3)
PK_FLOAT8_CONVERSIONS(e5m2)

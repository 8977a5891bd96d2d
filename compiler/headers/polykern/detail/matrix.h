// The matrix primitive: a small matrix whose elements are spread over the 32 lanes of a warp. All lanes make each
// call together, with the same memory and stride.
//
// A lane's elements are a plain array, so filling and changing them needs no primitive. Accumulators of one shape have
// the same layout, whatever their type.
#pragma once

#include <polykern/detail/basics.h>
#include <polykern/detail/matrix_kind.h>

extern "C" {

// Each kind is the bits of a MatrixKind. Those and `saturates` are constants. `stride` counts elements.
__PK_COLLECTIVE void __pk_matrix_load(void* elements, unsigned long long kind, const void* memory, unsigned stride);
__PK_COLLECTIVE void __pk_matrix_store(const void* elements, unsigned long long kind, void* memory, unsigned stride);
__PK_COLLECTIVE void __pk_matrix_multiply_add(void* d, unsigned long long d_kind, const void* a,
                                              unsigned long long a_kind, const void* b, unsigned long long b_kind,
                                              const void* c, unsigned long long c_kind, bool saturates);
}

namespace pk::detail {

template <MatrixKind kind>
inline constexpr unsigned long long matrix_bits = __builtin_bit_cast(unsigned long long, kind);

template <MatrixKind kind>
__PK_BUILTIN void load_matrix(void* elements, const void* memory, unsigned stride) {
  __pk_matrix_load(elements, matrix_bits<kind>, memory, stride);
}

template <MatrixKind kind>
__PK_BUILTIN void store_matrix(const void* elements, void* memory, unsigned stride) {
  __pk_matrix_store(elements, matrix_bits<kind>, memory, stride);
}

// d = a * b + c, where `d` may be `c`. Integers wrap around, unless the sum `saturates`.
template <MatrixKind d_kind, MatrixKind a_kind, MatrixKind b_kind, MatrixKind c_kind, bool saturates = false>
__PK_BUILTIN void multiply_add_matrices(void* d, const void* a, const void* b, const void* c) {
  __pk_matrix_multiply_add(d, matrix_bits<d_kind>, a, matrix_bits<a_kind>, b, matrix_bits<b_kind>, c,
                           matrix_bits<c_kind>, saturates);
}

// To nearest, with ties away from zero.
__PK_BUILTIN float round_to_tf32(float x) {
  constexpr unsigned dropped = 0x1fff;
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  const bool is_finite = (bits & 0x7f800000) != 0x7f800000;
  return __builtin_bit_cast(float, (is_finite ? bits + 0x1000 : bits) & ~dropped);
}

}  // namespace pk::detail

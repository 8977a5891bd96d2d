// The matrix primitive: a small matrix whose elements are spread over the 32 lanes of a warp. All lanes make each
// call together, with the same memory and stride.
//
// A lane's elements are a plain array, so filling and changing them needs no primitive. Accumulators of one shape have
// the same layout, whatever their type.
#pragma once

#include <polykern/detail/basics.h>
#include <polykern/detail/matrix_kind.h>

extern "C" {

// Each kind is a constant from bits_of_kind. `stride` counts elements.
__PK_COLLECTIVE void __pk_matrix_load(void* elements, unsigned long long kind, const void* memory, unsigned stride);
__PK_COLLECTIVE void __pk_matrix_store(const void* elements, unsigned long long kind, void* memory, unsigned stride);

// d = a * b + c, where `d` may be `c`. Integers wrap around unless the sum `saturates`, which is a constant.
__PK_COLLECTIVE void __pk_matrix_multiply_add(void* d, unsigned long long d_kind, const void* a,
                                              unsigned long long a_kind, const void* b, unsigned long long b_kind,
                                              const void* c, unsigned long long c_kind, bool saturates);
}

namespace pk::detail {

constexpr unsigned long long bits_of_kind(MatrixKind kind) { return __builtin_bit_cast(unsigned long long, kind); }

}  // namespace pk::detail

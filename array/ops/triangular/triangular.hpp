// Triangular systems.
#pragma once

#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {

// Overwrites `sides` by x with a x = sides. It takes PK_LINALG_UPPER, _UNIT_DIAGONAL, _TRANSPOSE and _CONJUGATE.
void solve_triangular(Context& context, const Array& a, const Array& sides, uint64_t flags);

}  // namespace pk::array::linalg

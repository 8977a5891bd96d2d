// What other operations need of the LU factorisation.
#pragma once

#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {

// Waits, and fails for a zero on the diagonal, or for one of `pivots` that names no row. They may have no storage.
void check_factors(Context& context, const Batch& batch, const Array& factors, const Array& pivots);

}  // namespace pk::array::linalg

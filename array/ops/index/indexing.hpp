// NumPy's indexing, for other operations.
#pragma once

#include "array/ops/gather/selection.hpp"

namespace pk::array {

// What array[indices] picks. It waits where an index is a mask. Arrays of integers are not yet checked.
Selection selection_of(Context& context, const Array& array, std::span<const pk_index> indices);

}  // namespace pk::array

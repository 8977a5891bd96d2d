// Reductions.
#pragma once

#include "array/ops/reduce/combiner.hpp"

namespace pk::array {

// Over `axes` of the expression's shape. `values` receives those at the extremes.
Array reduce(Context& context, const Combiner& combiner, Expression&& expression, const AxisList& axes,
             const Array* into = nullptr, Array* values = nullptr);

// For the extremes, this gives the value and sets `position`.
pk_value reduce_to_host(Context& context, const Combiner& combiner, Expression&& expression,
                        int64_t* position = nullptr);

}  // namespace pk::array

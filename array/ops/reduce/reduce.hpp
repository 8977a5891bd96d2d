// Reductions.
#pragma once

#include "array/ops/reduce/layout.hpp"

namespace pk::array {

// Over `axes` of the expression's shape. `values` receives those at the extremes.
Array reduce(Context& context, const Combiner& combiner, Expression&& expression, const AxisList& axes,
             const Array* into = nullptr, Array* values = nullptr);

// For the extremes, this gives the value and sets `position`.
pk_value reduce_to_host(Context& context, const Combiner& combiner, Expression&& expression,
                        int64_t* position = nullptr);

// The outputs have the rank of `shape`, and don't move along `axes`. A graph has at most one stage, which is this
// reduction, and its first operand is a layout.
void launch_reduce(Context& context, const Combiner& combiner, const Expression& expression, pk_dtype dtype,
                   const Shape& shape, const AxisList& axes, std::span<const Array> outputs);

// For a graph whose stages all have that plan. With `writes_lines`, the outputs do move along `axes`.
void launch_rows(Context& context, const ReducePlan& plan, const Expression& expression, const Shape& shape,
                 const AxisList& axes, std::span<const Array> outputs, bool writes_lines);

}  // namespace pk::array

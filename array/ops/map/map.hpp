// Evaluating an expression for each element.
#pragma once

#include "array/expression/expression.hpp"
#include "array/ops/map/interface.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// The operands broadcast to `shape`, which the outputs have. None overlaps an output, except element for element.
// `border` is for a graph with borders.
void run_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape,
             const Border* border = nullptr);

// Evaluates the elements one after another, in row-major order. It is for a serial device, and under 2^32 elements.
void run_in_order(Context& context, const Expression& expression, const Shape& shape);

// Into a new array of the expression's type.
Array map(Context& context, const Expression& expression);

}  // namespace pk::array

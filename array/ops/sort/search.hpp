// Searching a sorted vector.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// The operands y, z and w of the searches in order.cuh, after `value` as x.
SmallVector<Operand, 3> search_operands(const Operand& value, const Array& sorted);

// `value` is seen in the type that both are compared in.
Array search_sorted(Context& context, const Array& sorted, const Operand& value, bool right);

}  // namespace pk::array

// Writing to an array that exists, whatever it overlaps.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// Into `into`, to which the operands are broadcast, or into a new array of the expression's type.
Array map_into(Context& context, Expression&& expression, const Array* into);

// `source` is broadcast and converted, and may overlap `target`.
void assign(Context& context, const Array& target, const Array& source);
void assign(Context& context, const Array& target, const pk_value& value);

// An operand as it is assigned to `shape`: it may have further leading axes of length 1.
Operand assigned_operand(Operand operand, const Shape& shape);

inline Operand assigned_operand(const pk_value& value, pk_dtype dtype, const Shape& shape) {
  return assigned_operand(Operand::of(value, dtype, "value"), shape);
}

// The axis along which `source` is `target` backwards, if it is that along some axes and the same along the rest.
std::optional<size_t> mirror_axis(const Array& target, const Array& source);

}  // namespace pk::array

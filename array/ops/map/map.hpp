// Evaluating an expression for each element, and the copies that are built on that.
#pragma once

#include "array/expression/expression.hpp"

namespace pk::array {

// The operands broadcast to `shape`, which the outputs have. None overlaps an output, except element for element.
void run_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape);

// Evaluates the elements one after another, in row-major order. It is for a serial device, and under 2^32 elements.
void run_in_order(Context& context, const Expression& expression, const Shape& shape);

// Into `into`, to which the operands are broadcast, or into a new array of the expression's type.
Array map(Context& context, Expression&& expression, const Array* into = nullptr);

// `source` is broadcast and converted, and may overlap `target`.
void assign(Context& context, const Array& target, const Array& source);
void assign(Context& context, const Array& target, const pk_value& value);

// An operand for `value` as it is assigned to `shape`: it may have further leading axes of length 1.
Operand assigned_operand(const pk_value& value, pk_dtype dtype, const Shape& shape);

// A caller's array as it is, or a number as an array of `dtype` without axes.
Array as_array(Context& context, const pk_value& value, pk_dtype dtype);

Array copy(Context& context, const Array& array, pk_dtype dtype = PK_DTYPE_AUTO);

// These copy only where they must.
Array contiguous(Context& context, const Array& array);
Array reshape(Context& context, const Array& array, const Shape& shape);
inline Array flatten(Context& context, const Array& array) { return reshape(context, array, {array.size()}); }

// Flattens `array` for PK_AXIS_FLAT, and gives the axis to work along.
size_t resolve_axis(Context& context, Array& array, int32_t axis);

}  // namespace pk::array

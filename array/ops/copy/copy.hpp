// Copies into new arrays.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// A caller's array as it is, or a number as an array of `dtype` without axes.
Array as_array(Context& context, const pk_value& value, pk_dtype dtype);

Array copy(Context& context, const Array& array, pk_dtype dtype = PK_DTYPE_AUTO);

// These copy only where they must.
Array contiguous(Context& context, const Array& array);
Array reshape(Context& context, const Array& array, const Shape& shape);
inline Array flatten(Context& context, const Array& array) { return reshape(context, array, {array.size()}); }

// Flattens `array` for PK_AXIS_FLAT, and gives the axis to work along.
size_t resolve_axis(Context& context, Array& array, int32_t axis);

// Replaces by a copy each operand that overlaps `output`. With `in_place`, one that is just its elements may stay.
void separate_operands(Context& context, Expression& expression, const Array& output, bool in_place);

}  // namespace pk::array

// Operations that wait on their queue's tape until their results are needed, so that they can share kernels.
//
// Their operands may be yet to be computed. They raise at once all errors that the arguments can show. Work on memory
// that has escaped runs at once. Call them before any scratch memory is taken.
#pragma once

#include "array/ops/reduce/combiner.hpp"

namespace pk::array {

// As map_into. The expression's texts last as long as the library. Its code has no effects, can't fault, and gives a
// value that does not depend on whether products contract. Its operands are elements, numbers and positions.
Array defer_map(Context& context, const Expression& expression, const Array* into = nullptr);

// As assign and copy.
void defer_assign(Context& context, const Array& target, const Array& source);
void defer_assign(Context& context, const Array& target, const pk_value& value);
Array defer_copy(Context& context, const Array& array, pk_dtype dtype = PK_DTYPE_AUTO);

// A new array to which `value` is assigned.
Array defer_full(Context& context, pk_dtype dtype, const Shape& shape, const pk_value& value);

// A view where one will do.
Array defer_reshape(Context& context, const Array& array, const Shape& shape);

// A new array, which assignments must fill before anything reads it.
Array defer_allocate(Context& context, pk_dtype dtype, const Shape& shape);

// Each shift is from 0 up to its axis's length.
Array defer_roll(Context& context, const Array& array, const Shape& shifts);

// As reduce, for an array's own elements.
Array defer_reduce(Context& context, const Combiner& combiner, const Array& array, const AxisList& axes,
                   const Array* into = nullptr);

// The sums of products along an axis, for two arrays of one shape and one type of real floats. Nothing for others.
std::optional<Array> defer_dot(Context& context, const Array& left, const Array& right, size_t axis);

// For a reduction along `reduced`, a scan or a search that is launched now. It gives Expression::of(array, dtype), or
// a graph with the same values and the array's layout as its first operand.
Expression take_elements(Context& context, const Array& array, pk_dtype dtype, const AxisList& reduced = {});

// The same for what a caller's reduction or scan combines.
Expression fused_elements(Context& context, const Combiner& combiner, const Array& array, const AxisList& reduced = {});

// Waits, and reads an array of one element.
Bytes read_element(Context& context, const Array& element);

}  // namespace pk::array

// Listing the elements for which an expression holds. These wait for the count.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// Operand 0's elements at which the expression is not zero.
Array select(Context& context, const Expression& predicate);

// The array's elements at which a mask of its shape is true. Both may be yet to be computed, as may that of nonzero.
Array select_masked(Context& context, const Array& array, const Array& mask);

// The row-major positions at which the expression is not zero.
Array find_all(Context& context, const Expression& predicate);

// The indices along each axis of the elements that are not zero.
SmallVector<Array, 3> nonzero(Context& context, const Array& array);

}  // namespace pk::array

// Listing the elements for which an expression holds. These wait for the count.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// Operand 0's elements at which the expression is not zero.
Array select(Context& context, const Expression& predicate);

// The row-major positions at which the expression is not zero.
Array find_all(Context& context, const Expression& predicate);

// The indices along each axis of the elements that are not zero.
SmallVector<Array, 3> nonzero(Context& context, const Array& array);

}  // namespace pk::array

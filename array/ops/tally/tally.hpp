// Combining values into the cells that they name, of which many may name the same.
#pragma once

#include "array/expression/expression.hpp"
#include "array/ops/tally/interface.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// The expression gives both(place, value), and its operands don't overlap the cells. `cells` is a contiguous vector.
void tally(Context& context, Update update, const Expression& expression, const Shape& shape, const Array& cells);

// How often the expression gives each place below `places`, as int64. Its values are 1.
Array count_places(Context& context, const Expression& expression, const Shape& shape, int64_t places);

}  // namespace pk::array

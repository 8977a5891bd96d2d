// Checked gathers. They wait for the check.
#pragma once

#include "array/plan/context.hpp"

namespace pk::array {

Array take(Context& context, const Array& array, const Array& indices, size_t axis);
Array take_along(Context& context, const Array& array, const Array& indices, size_t axis);

}  // namespace pk::array

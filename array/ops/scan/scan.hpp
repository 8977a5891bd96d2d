// Running reductions along one axis.
#pragma once

#include "array/ops/reduce/combiner.hpp"

namespace pk::array {

Array scan(Context& context, const Combiner& combiner, Expression&& expression, size_t axis,
           const Array* into = nullptr);

}  // namespace pk::array

// The elementwise functions, for those who know only their operands' types.
#pragma once

#include "array/expression/expression.hpp"

namespace pk::array {

struct TypedFunction {
  Expression expression;  // its operands tell what each is converted to, and nothing else
  bool can_defer;
};

TypedFunction typed_function(pk_function function, std::span<const pk_dtype> operands, bool doubles);

}  // namespace pk::array

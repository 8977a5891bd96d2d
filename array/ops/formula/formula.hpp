// A caller's list of terms, checked and typed.
#pragma once

#include <polykern/formula.h>

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

struct Formula {
  Expression expression;  // as defer_map takes it
  bool can_defer;
};

// It may let go of the queue's lock for a while. The arrays may be yet to be computed.
Formula read_formula(Context& context, std::span<const pk_term> terms);

}  // namespace pk::array

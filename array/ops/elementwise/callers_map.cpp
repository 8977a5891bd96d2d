// The public function that evaluates a caller's expression for each element.
#include "array/expression/deduction.hpp"
#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/plan/context.hpp"
#include "array/plan/own_type.hpp"

using namespace pk::array;

namespace {

// For a value of the C++ type `own`.
pk_dtype result_type(const Expression& expression, pk_dtype own, const Array* into, bool doubles) {
  const pk_dtype deduced = deduced_type(own, expression.dtype, doubles);
  if (into != nullptr) {
    if (!is_exact(deduced) && !takes_kind_of(into->dtype, deduced)) {
      fail(PK_ERROR_INVALID_TYPE, "the expression gives {}, which `into`, of {}, can't hold; set `dtype` to convert it",
           name_of(deduced), name_of(into->dtype));
    }
    return into->dtype;
  }
  if (expression.deduction.mode == Deduction::Mode::deduced) return deduced;
  if (!holds(expression.dtype, deduced)) fail_to_hold(expression.dtype, deduced);
  return expression.dtype;
}

}  // namespace

pk_status pk_array_map(pk_queue queue, const pk_expression* expression, pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    const LockedContext context(queue);
    const Array* target = destination.into();
    const auto job = [&](Expression&& typed, pk_dtype own) {
      if (own != PK_DTYPE_AUTO) typed.dtype = result_type(typed, own, target, context->doubles());
      return map_into(context, std::move(typed), target);
    };
    destination.deliver(with_own_type(context, callers_expression(expression, nullptr, context->doubles()), job));
  });
}

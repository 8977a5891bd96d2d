// The public function that evaluates a formula.
#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/formula/formula.hpp"
#include "array/ops/fusion/defer.hpp"

using namespace pk::array;

pk_status pk_array_evaluate(pk_queue queue, const pk_term* terms, uint32_t count, pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    const LockedContext context(queue);
    auto [expression, can_defer] = read_formula(context, required_array(terms, count, "terms"));
    if (can_defer) return destination.deliver(defer_map(context, expression, destination.into()));
    expression.settle_operands();
    destination.deliver(map_into(context, std::move(expression), destination.into()));
  });
}

// The public functions that assign to a whole array.
#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/fusion/defer.hpp"

using namespace pk::array;

pk_status pk_array_assign(pk_queue queue, pk_array array, const pk_value* value) {
  return named_guard(__func__, [&] { defer_assign(LockedContext(queue), view_of(array), *required(value, "value")); });
}

pk_status pk_array_assign_where(pk_queue queue, pk_array array, const pk_expression* predicate, const pk_value* value) {
  return named_guard(__func__, [&] {
    const LockedContext context(queue);
    const Array target = array_of(array);
    Expression expression = callers_expression(predicate, &target, context->doubles());
    const auto known = operand_names(expression.names, expression.operands.size());
    std::string names;
    for (const std::string& name : known) names += name + ",";
    names += "pk_value";
    const std::string code = text("pk::array::as<pk::array::Bool>(({}\n)) ? pk_value : {}", expression.code, known[0]);
    expression.operands.push_back(assigned_operand(*required(value, "value"), target.dtype, target.shape));
    expression.code = code.c_str();
    expression.names = names.c_str();
    expression.convert_to(target.dtype);
    map_into(context, std::move(expression), &target);
  });
}

#include "array/ops/assign/assign.hpp"
#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/gather/selection.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array {
namespace {

// The axis along which `source` is `target` backwards, if it is that along some axes and the same along the rest.
std::optional<size_t> mirror_axis(const Array& target, const Array& source) {
  if (source.shape != target.shape || source.dtype != target.dtype || !may_overlap(source, target)) return std::nullopt;
  std::optional<size_t> first;
  Array restored = source;
  for (size_t axis = 0; axis < target.rank(); ++axis) {
    if (target.shape[axis] == 1 || source.strides[axis] != -target.strides[axis]) continue;
    restored = restored.flip(axis);
    if (!first) first = axis;
  }
  return same_elements(restored, target) ? first : std::nullopt;
}

// Exchanges the two halves, which needs no copy.
void reverse_in_place(Context& context, const Array& target, const Array& mirrored, size_t axis) {
  const int64_t length = target.shape[axis];
  const std::array halves = {target.slice(axis, 0, length / 2), mirrored.slice(axis, 0, length / 2)};
  run_map(context, {.code = "both(y, x)", .operands = {Operand::elements(halves[0]), Operand::elements(halves[1])}},
          halves, halves[0].shape);
  if (length % 2 != 0) assign(context, target.pick(axis, length / 2), mirrored.pick(axis, length / 2));
}

}  // namespace

Array map_into(Context& context, Expression&& expression, const Array* into) {
  if (into == nullptr) return map(context, expression);
  const Shape shape = broadcast_shapes(expression.shape(), into->shape);
  Array result = context.target(into, expression.dtype, shape);
  if (result.may_overlap_itself()) {
    const Array values = context.allocate(result.dtype, shape);
    run_map(context, expression, {&values, 1}, shape);
    Selection{result}.scatter(context, result, Operand::elements(values), false);
    return result;
  }
  separate_operands(context, expression, result, true);
  run_map(context, expression, {&result, 1}, shape);
  return result;
}

void assign(Context& context, const Array& target, const Array& source) {
  check_writable(target);
  const Array spread = source.broadcast(target.shape);
  const bool converts = source.dtype != target.dtype;
  if (!converts && same_elements(spread, target)) return;
  const Array from = converts ? spread : spread.with_type(raw_type(source.dtype));
  const Array to = converts ? target : target.with_type(from.dtype);
  context.check_device(source);
  context.check_device(target);
  if (const auto axis = mirror_axis(to, from); axis && !to.may_overlap_itself())
    return reverse_in_place(context, to, from, *axis);
  map_into(context, {.operands = {Operand::elements(from)}, .dtype = to.dtype}, &to);
}

Operand assigned_operand(const pk_value& value, pk_dtype dtype, const Shape& shape) {
  Operand operand = Operand::of(value, dtype, "value");
  while (operand.array.rank() > shape.size() && operand.array.shape[0] == 1) operand.array = operand.array.pick(0, 0);
  if (operand.kind == Operand::Kind::elements) operand.array = operand.array.broadcast(shape);
  return operand;
}

void assign(Context& context, const Array& target, const pk_value& value) {
  const Operand operand = assigned_operand(value, target.dtype, target.shape);
  if (operand.kind == Operand::Kind::elements) return assign(context, target, operand.array);
  map_into(context, {.operands = {operand}, .dtype = target.dtype}, &target);
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_assign(pk_queue queue, pk_array array, const pk_value* value) {
  return named_guard(__func__, [&] { assign(LockedContext(queue), array_of(array), *required(value, "value")); });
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

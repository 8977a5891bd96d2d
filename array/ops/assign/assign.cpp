#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/gather/selection.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array {
namespace {

// Exchanges the two halves, which needs no copy.
void reverse_in_place(Context& context, const Array& target, const Array& mirrored, size_t axis) {
  const int64_t length = target.shape[axis];
  const std::array halves = {target.slice(axis, 0, length / 2), mirrored.slice(axis, 0, length / 2)};
  run_map(context, {.code = "both(y, x)", .operands = {Operand::elements(halves[0]), Operand::elements(halves[1])}},
          halves, halves[0].shape);
  if (length % 2 != 0) assign(context, target.pick(axis, length / 2), mirrored.pick(axis, length / 2));
}

}  // namespace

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

Operand assigned_operand(Operand operand, const Shape& shape) {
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

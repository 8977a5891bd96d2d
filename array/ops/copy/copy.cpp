#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array {

Array as_array(Context& context, const pk_value& value, pk_dtype dtype) {
  const Operand operand = Operand::of(value, dtype, "value");
  return value.kind == PK_VALUE_ARRAY ? operand.array : map(context, {.operands = {operand}, .dtype = dtype});
}

Array copy(Context& context, const Array& array, pk_dtype dtype) {
  context.check_device(array);
  const pk_dtype wanted = dtype != PK_DTYPE_AUTO ? dtype : array.dtype;
  Array result = context.allocate(wanted, array.shape);
  Expression elements = Expression::of(array, wanted);
  if (Operand& source = elements.operands[0]; wanted == array.dtype)
    result.dtype = elements.dtype = source.seen = source.array.dtype = raw_type(wanted);
  run_map(context, elements, {&result, 1}, array.shape);
  result.dtype = wanted;
  return result;
}

Array contiguous(Context& context, const Array& array) { return array.is_contiguous() ? array : copy(context, array); }

Array reshape(Context& context, const Array& array, const Shape& shape) {
  const std::optional<Array> view = array.reshape(shape);
  return view ? *view : *copy(context, array).reshape(shape);
}

size_t resolve_axis(Context& context, Array& array, int32_t axis) {
  if (axis != PK_AXIS_FLAT) return checked_axis(axis, array.rank());
  array = flatten(context, array);
  return 0;
}

void separate_operands(Context& context, Expression& expression, const Array& output, bool in_place) {
  for (Operand& operand : expression.operands) {
    Array& array = operand.array;
    if (operand.kind != Operand::Kind::elements || !may_overlap(array, output)) continue;
    if (!in_place || !same_elements(array, output)) array = copy(context, array.distinct()).broadcast(array.shape);
  }
}

}  // namespace pk::array

#include "array/ops/copy/copy.hpp"
#include "array/model/handles.hpp"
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

using namespace pk::array;

pk_status pk_array_reshape(pk_queue queue, pk_array array, const int64_t* shape, uint32_t rank, uint32_t copy,
                           pk_array* result) {
  return make_array(__func__, result, [&] {
    const Array old = array_of(array);
    if (copy != PK_COPY_IF_NEEDED && copy != PK_COPY_NEVER && copy != PK_COPY_ALWAYS)
      fail(PK_ERROR_INVALID_ARGUMENT, "`copy` is {}; pass one of PK_COPY_*", copy);
    const Shape asked(required_array(shape, std::min<uint32_t>(rank, PK_MAX_RANK + 1), "shape"));
    Shape wanted = asked;
    int64_t* const open = std::ranges::find(wanted, -1);
    if (open != wanted.end()) *open = 1;
    const int64_t known = count_of(checked_shape(wanted.data(), rank));
    if (open != wanted.end() && known != 0) *open = old.size() / known;
    if (count_of(wanted) != old.size() || (open != wanted.end() && known == 0)) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} can't become {}; the number of elements must stay",
           describe(old.shape), describe(asked));
    }
    if (const auto view = old.reshape(wanted); view && copy != PK_COPY_ALWAYS) return *view;
    if (copy == PK_COPY_NEVER) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} with strides {} can't become {} without a copy",
           describe(old.shape), describe(old.strides), describe(wanted));
    }
    return *pk::array::copy(LockedContext(queue), old).reshape(wanted);
  });
}

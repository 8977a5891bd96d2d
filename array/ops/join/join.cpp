// The public functions that put copies of arrays, or of their parts, side by side.
#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fusion/defer.hpp"
#include "array/ops/fusion/precedents.hpp"
#include "array/ops/gather/take.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/ops/scan/scan.hpp"
#include "array/ops/sort/search.hpp"
#include "array/plan/context.hpp"

using namespace pk::array;

namespace {

using Arrays = SmallVector<Array, 4>;

Arrays arrays_of(const pk_array* handles, uint32_t count) {
  if (count == 0) fail(PK_ERROR_INVALID_ARGUMENT, "there are no arrays to join");
  Arrays arrays;
  for (pk_array handle : required_array(handles, count, "arrays")) arrays.push_back(view_of(handle, "arrays"));
  return arrays;
}

Array concatenate(Context& context, const Arrays& parts, size_t axis) {
  Promotion promotion(context.doubles());
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  for (const Array& part : parts) {
    Shape others = part.shape;
    if (axis < others.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail(PK_ERROR_INVALID_ARGUMENT,
           "the shapes {} and {} can't be joined along axis {}; their other lengths must be equal",
           describe(parts[0].shape), describe(part.shape), axis);
    }
    shape[axis] += part.shape[axis];
    check_size(shape);
    promotion.add(part.dtype);
  }
  Array result = defer_allocate(context, promotion.result(), shape);
  int64_t first = 0;
  for (const Array& part : parts) {
    defer_assign(context, result.slice(axis, first, part.shape[axis]), part);
    first += part.shape[axis];
  }
  return result;
}

// What `value` adds to an end of `array`.
Array end_for(Context& context, pk_array array, size_t axis, const pk_value& value) {
  const pk_dtype common = promoted(std::array{pk_value_array(array), value}, context.doubles());
  const Array end =
      value.kind == PK_VALUE_ARRAY ? view_of(value.array, "value") : defer_full(context, common, {}, value);
  Shape shape = view_of(array).shape;
  shape[axis] = 1;
  return end.rank() == 0 ? end.broadcast(shape) : end;
}

// Copies `spread`, a broadcast view, and joins the pairs of axes that `shape` has as one.
Array copy_as(Context& context, const Array& spread, const Shape& shape) {
  return *defer_copy(context, spread).reshape(shape);
}

Array repeat_evenly(Context& context, const Array& array, size_t axis, int64_t times) {
  const Array spread = array.expand(axis + 1, times);
  check_size(spread.shape);
  Shape shape = array.shape;
  shape[axis] *= times;
  return copy_as(context, spread, shape);
}

Array repeat_each(Context& context, const Array& array, size_t axis, const Array& given_counts) {
  array.storage->settle(Storage::Use::read);
  const Array counts = given_counts.broadcast({array.shape[axis]});
  if (counts.size() == 0) return copy(context, array);
  const pk_value least = reduce_to_host(context, Combiner(PK_REDUCE_MIN), Expression::of(counts));
  if (real_of(least) < 0) fail(PK_ERROR_INVALID_ARGUMENT, "an element can't be repeated {} times", least.integer);
  Combiner sum(PK_REDUCE_SUM);
  sum.options.dtype = PK_DTYPE_INT64;
  const Shape total = {reduce_to_host(context, sum, Expression::of(counts)).integer};
  check_size(total);
  const Array ends = scan(context, sum, Expression::of(counts), 0);
  return take(context, array, search_sorted(context, ends, Operand::position(total, 0), true), axis);
}

Array roll(Context& context, const Array& whole, std::span<const int64_t> shifts, std::span<const int32_t> axes) {
  const bool is_flat = !axes.empty() && std::ranges::all_of(axes, [](int32_t axis) { return axis == PK_AXIS_FLAT; });
  const Array source = is_flat ? defer_reshape(context, whole, {whole.size()}) : whole;
  Shape amounts(source.rank(), 0);
  for (size_t index = 0; index < axes.size(); ++index) {
    const size_t axis = is_flat ? 0 : checked_axis(axes[index], source.rank());
    const int64_t length = std::max<int64_t>(source.shape[axis], 1);
    amounts[axis] = (amounts[axis] + shifts[index] % length + length) % length;
  }
  return *defer_roll(context, source, amounts).reshape(whole.shape);
}

}  // namespace

pk_status pk_array_concatenate(pk_queue queue, const pk_array* arrays, uint32_t count, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    Arrays parts = arrays_of(arrays, count);
    if (axis != PK_AXIS_FLAT) return concatenate(context, parts, checked_axis(axis, parts[0].rank()));
    for (Array& part : parts) part = defer_reshape(context, part, {part.size()});
    return concatenate(context, parts, 0);
  });
}

pk_status pk_array_stack(pk_queue queue, const pk_array* arrays, uint32_t count, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    Arrays parts = arrays_of(arrays, count);
    const Shape shape = parts[0].shape;
    const size_t place = checked_axis(axis, shape.size() + 1);
    for (Array& part : parts) {
      if (part.shape != shape)
        fail(PK_ERROR_INVALID_ARGUMENT, "the shapes {} and {} can't be stacked; they must be equal", describe(shape),
             describe(part.shape));
      part = part.expand(place);
    }
    return concatenate(LockedContext(queue), parts, place);
  });
}

pk_status pk_array_diff(pk_queue queue, pk_array array, int32_t axis, int64_t order, const pk_value* before,
                        const pk_value* after, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    Array line = view_of(array);
    const size_t place = checked_axis(axis, line.rank());
    if (order < 0) fail(PK_ERROR_INVALID_ARGUMENT, "`order` is {}; pass 0 or more", order);
    if (order == 0) return defer_copy(context, line);
    Arrays parts = {line};
    if (before != nullptr) parts.insert(0, end_for(context, array, place, *before));
    if (after != nullptr) parts.push_back(end_for(context, array, place, *after));
    if (parts.size() > 1) line = concatenate(context, parts, place);
    if (order >= line.shape[place] || line.size() == 0)
      return defer_copy(context, line.slice(place, 0, std::max<int64_t>(line.shape[place] - order, 0)));
    for (; order > 0; --order) {
      const int64_t length = line.shape[place] - 1;
      line = defer_map(context, {.code = line.dtype == PK_DTYPE_BOOL ? "x != y" : "subtract(x, y)",
                                 .operands = {Operand::elements(line.slice(place, 1, length)),
                                              Operand::elements(line.slice(place, 0, length))},
                                 .dtype = line.dtype,
                                 .header = "array/kernels/functions.cuh",
                                 .label = "diff"});
    }
    return line;
  });
}

pk_status pk_array_roll(pk_queue queue, pk_array array, const int64_t* shifts, const int32_t* axes, uint32_t count,
                        pk_array* result) {
  return named_guard(__func__, [&] {
    pk_array& handle = cleared(result, "result");
    const std::span named = required_array(axes, count, "axes");
    const std::span given = required_array(shifts, count, "shifts");
    SmallVector<int64_t, 8> settings(given);
    for (const int32_t axis : named) settings.push_back(axis);
    const pk_value operand = pk_value_array(array);
    handle = with_precedents(queue, {Call::Function::roll, settings, {&operand, 1}},
                             [&](Context& context, auto&) { return roll(context, view_of(array), given, named); });
  });
}

pk_status pk_array_tile(pk_queue queue, pk_array array, const int64_t* repeats, uint32_t count, pk_array* result) {
  return make_array(__func__, result, [&] {
    Array spread = view_of(array);
    Shape times = checked_shape(repeats, count);
    while (spread.rank() < times.size()) spread = spread.expand(0);
    while (times.size() < spread.rank()) times.insert(0, 1);
    Shape shape = spread.shape;
    for (size_t axis = times.size(); axis-- > 0;) spread = spread.expand(axis, times[axis]);
    check_size(spread.shape);
    for (size_t axis = 0; axis < times.size(); ++axis) shape[axis] *= times[axis];
    return copy_as(LockedContext(queue), spread, shape);
  });
}

pk_status pk_array_repeat(pk_queue queue, pk_array array, const pk_value* repeats, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    Array source = view_of(array);
    if (axis == PK_AXIS_FLAT) source = defer_reshape(context, source, {source.size()});
    const size_t place = axis == PK_AXIS_FLAT ? 0 : checked_axis(axis, source.rank());
    const pk_dtype dtype = promoted(required_array(repeats, 1, "repeats"), true);
    if (!is_integer(dtype)) fail(PK_ERROR_INVALID_TYPE, "`repeats` is {}; pass integers", name_of(dtype));
    if (repeats->kind == PK_VALUE_ARRAY) return repeat_each(context, source, place, array_of(repeats->array));
    const int64_t times = decode(encode(*repeats, PK_DTYPE_INT64).data(), PK_DTYPE_INT64).integer;
    if (times < 0) fail(PK_ERROR_INVALID_ARGUMENT, "an element can't be repeated {} times", times);
    return repeat_evenly(context, source, place, times);
  });
}

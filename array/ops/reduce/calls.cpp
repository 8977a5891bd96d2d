// The public functions that reduce.
#include "array/model/handles.hpp"
#include "array/ops/fusion/defer.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/plan/own_type.hpp"

using namespace pk::array;

namespace {

Array reduce_for_caller(pk_queue queue, const Combiner& combiner, pk_array array, const Array* into, Array* values) {
  const LockedContext context(queue);
  const Pin source = pin_view(array, "array");
  const pk_reduce_options& options = combiner.options;
  if (combiner.takes_plain_elements() && values == nullptr)
    return defer_reduce(context, combiner, *source, checked_axes(options.axes, options.axis_count, source->rank()),
                        into);
  Expression expression = combiner.elements_of(context, *source);
  // Positions have one type, whatever is compared.
  if (combiner.is_extreme() && values == nullptr && expression.deduction.is_wanted())
    expression.deduction.mode = Deduction::Mode::deduced;
  const AxisList axes = checked_axes(options.axes, options.axis_count, expression.rank());
  return with_own_type(context, std::move(expression), [&](Expression&& typed, pk_dtype own) {
    combiner.choose_types(typed, own, axes, context->doubles());
    return reduce(context, combiner, std::move(typed), axes, into, values);
  });
}

}  // namespace

pk_status pk_array_reduce(pk_queue queue, pk_reduction reduction, pk_array array, const pk_reduce_options* options,
                          pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    destination.deliver(
        reduce_for_caller(queue, {reduction, options, PK_REDUCE_KEEP_AXES}, array, destination.into(), nullptr));
  });
}

pk_status pk_array_find_extreme(pk_queue queue, pk_reduction reduction, pk_array array,
                                const pk_reduce_options* options, pk_array* values, pk_array* positions) {
  return named_guard(__func__, [&] {
    cleared(values, "values");
    cleared(positions, "positions");
    const Combiner extreme(reduction, options, PK_REDUCE_KEEP_AXES);
    if (!extreme.is_extreme())
      fail(PK_ERROR_INVALID_ARGUMENT, "{} has no position; pass PK_REDUCE_ARGMIN or PK_REDUCE_ARGMAX", extreme.name());
    Array found;
    *positions = handle_for(reduce_for_caller(queue, extreme, array, nullptr, &found));
    *values = handle_for(found);
  });
}

pk_status pk_array_reduce_to_host(pk_queue queue, pk_reduction reduction, pk_array array,
                                  const pk_reduce_options* options, pk_value* value, int64_t* position) {
  return named_guard(__func__, [&] {
    pk_value& result = cleared(value, "value");
    clear(position);
    const Combiner whole(reduction, options, 0);
    if (whole.is_extreme()) required(position, "position");
    if (whole.options.axes != nullptr)
      fail(PK_ERROR_INVALID_ARGUMENT, "`axes` is set, but all are reduced; use pk_array_reduce");
    const LockedContext context(queue);
    const Pin source = pin_view(array, "array");
    result = with_own_type(context, fused_elements(context, whole, *source, checked_axes(nullptr, 0, source->rank())),
                           [&](Expression&& typed, pk_dtype own) {
                             whole.choose_types(typed, own, checked_axes(nullptr, 0, typed.rank()), context->doubles());
                             return reduce_to_host(context, whole, std::move(typed), position);
                           });
  });
}

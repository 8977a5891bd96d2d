// The public function that scans.
#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fusion/defer.hpp"
#include "array/ops/scan/scan.hpp"
#include "array/plan/own_type.hpp"

using namespace pk::array;

pk_status pk_array_scan(pk_queue queue, pk_reduction reduction, pk_array array, int32_t axis,
                        const pk_reduce_options* options, pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    const Combiner running(reduction, options, PK_SCAN_EXCLUSIVE | PK_SCAN_BOTH_ENDS);
    if (running.options.axes != nullptr)
      fail(PK_ERROR_INVALID_ARGUMENT, "`axes` is set; a scan takes its axis as an argument");
    const LockedContext context(queue);
    Array source = view_of(array);
    if (destination.into() != nullptr) destination.into()->storage->settle(Storage::Use::write);
    if (axis == PK_AXIS_FLAT && running.options.map == nullptr)
      source = defer_reshape(context, source, {source.size()});
    Expression expression = fused_elements(context, running, source);
    const Shape shape = expression.shape();
    for (Operand& operand : expression.operands) {
      if (axis == PK_AXIS_FLAT && running.options.map != nullptr && operand.kind == Operand::Kind::elements)
        operand.array = flatten(context, operand.array.broadcast(shape));
    }
    const size_t along = axis == PK_AXIS_FLAT ? 0 : checked_axis(axis, shape.size());
    destination.deliver(with_own_type(context, std::move(expression), [&](Expression&& typed, pk_dtype own) {
      running.choose_types(typed, own, {along}, context->doubles());
      return scan(context, running, std::move(typed), along, destination.into());
    }));
  });
}

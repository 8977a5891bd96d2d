#include "array/ops/gather/take.hpp"
#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/gather/selection.hpp"

namespace pk::array {

Array take(Context& context, const Array& array, const Array& indices, size_t axis) {
  Selection selection{array.pick(axis, 0), {index_array_for(indices, array, axis, axis)}};
  Array& spread = selection.index_arrays[0].indices;
  for (size_t later = axis + 1; later < array.rank(); ++later) spread = spread.expand(spread.rank());
  for (size_t added = 0; added < indices.rank(); ++added) selection.base = selection.base.expand(axis);
  return selection.gather(context);
}

Array take_along(Context& context, const Array& array, const Array& indices, size_t axis) {
  if (indices.rank() != array.rank()) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the indices have the shape {} and the array {}; their ranks must be equal",
         describe(indices.shape), describe(array.shape));
  }
  return Selection{array.slice(axis, 0, 1), {index_array_for(indices, array, axis, axis)}}.gather(context);
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_take(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    Array source = array_of(array);
    const size_t place = resolve_axis(context, source, axis);
    return take(context, source, array_of(indices, "indices"), place);
  });
}

pk_status pk_array_take_along(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    Array source = array_of(array);
    const size_t place = resolve_axis(context, source, axis);
    return take_along(context, source, array_of(indices, "indices"), place);
  });
}

#include "array/ops/sort/search.hpp"
#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/gather/take.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array {

SmallVector<Operand, 3> search_operands(const Operand& value, const Array& sorted) {
  return {value, Operand::table(sorted.pick(0, 0)), Operand::integer(sorted.shape[0]),
          Operand::integer(sorted.strides[0] / static_cast<int64_t>(size_of(sorted.dtype)))};
}

Array search_sorted(Context& context, const Array& sorted, const Operand& value, bool right) {
  return map(context, {.code = right ? "search_sorted(y, z, w, x, true)" : "search_sorted(y, z, w, x, false)",
                       .operands = search_operands(value, sorted),
                       .dtype = PK_DTYPE_INT64,
                       .header = "array/ops/sort/order.cuh"});
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_search_sorted(pk_queue queue, pk_array sorted, const pk_value* values, uint32_t right,
                                 pk_array sorter, pk_array* positions) {
  return make_array(__func__, positions, [&] {
    const LockedContext context(queue);
    Array line = array_of(sorted, "sorted");
    if (line.rank() != 1)
      fail(PK_ERROR_INVALID_ARGUMENT, "`sorted` has the shape {}; pass a vector", describe(line.shape));
    if (sorter != nullptr) {
      const Array order = array_of(sorter, "sorter");
      if (order.shape != line.shape) {
        fail(PK_ERROR_INVALID_ARGUMENT, "`sorter` has the shape {} and `sorted` {}; they must be equal",
             describe(order.shape), describe(line.shape));
      }
      line = take(context, line, order, 0);
    }
    const pk_value sought = comparable(*required(values, "values"), line.dtype);
    const pk_dtype own = promoted({&sought, 1}, context->doubles());
    const pk_dtype common = promoted(std::array{pk_value_array(sorted), sought}, context->doubles());
    // Integers keep their own types, since two may have none in common.
    const pk_dtype seen = is_exact(own) && is_exact(line.dtype) ? own : common;
    return search_sorted(context, line, Operand::of(sought, seen, "values"), right != 0);
  });
}

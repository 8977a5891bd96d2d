// The public functions that treat arrays as sets. They sort, and compare neighbours.
#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/find/find.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/scan/scan.hpp"
#include "array/ops/sort/search.hpp"
#include "array/ops/sort/sort.hpp"
#include "array/plan/context.hpp"

using namespace pk::array;

namespace {

// A sort of all of an array's elements into a new vector.
SortJob sort_flat(Context& context, const Array& array, bool with_positions) {
  const Array flat = flatten(context, array);
  SortJob sort{flat, 0, 0, context.allocate(flat.dtype, flat.shape)};
  if (with_positions) sort.sorted_values = context.allocate(PK_DTYPE_INT64, flat.shape);
  run_sort(context, sort);
  return sort;
}

// For each place of an ascending vector and the one after its last, whether a run of equal elements begins or ends.
Array run_borders(Context& context, const Array& sorted) {
  const int64_t length = sorted.size();
  return map(context, {.code = "x == 0 || x == z || !(widen(y[x]) == widen(y[x - 1]))",
                       .operands = {Operand::position({length + 1}, 0), Operand::table(sorted.pick(0, 0)),
                                    Operand::integer(length)},
                       .dtype = PK_DTYPE_BOOL});
}

// The positions come from our own kernels, and need no check.
Array gather(Context& context, const Array& vector, const Array& positions) {
  const pk_dtype bits = raw_type(vector.dtype);
  return map(context, {.code = "x[y]",
                       .operands = {Operand::table(vector.with_type(bits).pick(0, 0)), Operand::elements(positions)},
                       .dtype = bits})
      .with_type(vector.dtype);
}

// Each element's run, at the position that it had before the sort.
Array runs_in_old_order(Context& context, const Array& borders, const Array& order) {
  const Array runs = scan(context, Combiner(PK_REDUCE_SUM), Expression::of(borders.slice(0, 0, order.size())), 0);
  Array result = context.allocate(PK_DTYPE_INT64, order.shape);
  run_map(context,
          {.code = "store(x + y, z - 1)",
           .operands = {Operand::table(result.pick(0, 0)), Operand::elements(order), Operand::elements(runs)},
           .header = "array/ops/gather/indices.cuh"},
          {}, order.shape);
  return result;
}

}  // namespace

pk_status pk_array_unique(pk_queue queue, pk_array array, pk_array* values, pk_array* positions, pk_array* inverse,
                          pk_array* counts) {
  return named_guard(__func__, [&] {
    const std::array outputs = {values, positions, inverse, counts};
    clear(values, positions, inverse, counts);
    const LockedContext context(queue);
    const Array source = array_of(array);
    const SortJob sort = sort_flat(context, source, positions != nullptr || inverse != nullptr);
    const Array borders = run_borders(context, sort.sorted_keys);
    const Array places = find_all(context, Expression::of(borders));
    const Array starts = places.slice(0, 0, places.size() - 1);

    std::array<Array, outputs.size()> results;
    if (values != nullptr) results[0] = gather(context, sort.sorted_keys, starts);
    if (positions != nullptr) results[1] = gather(context, sort.sorted_values, starts);
    if (inverse != nullptr) results[2] = *runs_in_old_order(context, borders, sort.sorted_values).reshape(source.shape);
    if (counts != nullptr) {
      results[3] =
          map(context, {.code = "x - y",
                        .operands = {Operand::elements(places.slice(0, 1, starts.size())), Operand::elements(starts)},
                        .dtype = PK_DTYPE_INT64});
    }
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (outputs.at(index) != nullptr) *outputs.at(index) = handle_for(results.at(index));
    }
  });
}

pk_status pk_array_isin(pk_queue queue, const pk_value* values, const pk_value* set, uint32_t invert,
                        pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const auto type_for = [&](const pk_value& value) { return promoted({&value, 1}, context->doubles()); };
    const pk_value held = *required(set, "set");
    const pk_value sought = held.kind != PK_VALUE_BIG_INT ? comparable(*required(values, "values"), type_for(held))
                                                          : *required(values, "values");
    const pk_value among = sought.kind != PK_VALUE_BIG_INT ? comparable(held, type_for(sought)) : held;
    const pk_dtype common = promoted(std::array{sought, among}, context->doubles());
    const pk_dtype of_values = type_for(sought);
    const pk_dtype of_set = type_for(among);
    // Integers keep their own types, since two may have none in common.
    const bool are_exact = is_exact(of_values) && is_exact(of_set);
    Array members = as_array(context, among, are_exact ? of_set : common);
    if (!are_exact && members.dtype != common) members = copy(context, members, common);
    return map(context, {.code = invert != 0 ? "!is_among(y, z, w, x)" : "is_among(y, z, w, x)",
                         .operands = search_operands(Operand::of(sought, are_exact ? of_values : common, "values"),
                                                     sort_flat(context, members, false).sorted_keys),
                         .dtype = PK_DTYPE_BOOL,
                         .header = "array/ops/sort/order.cuh"});
  });
}

#include "array/ops/sort/sort.hpp"

#include "array/ops/index/indexing.hpp"
#include "array/ops/map/map.hpp"
#include "array/plan/own_type.hpp"

namespace pk::array {
namespace {

Array bits_of(const Array& array) { return array.with_type(raw(array.dtype)); }

// The longest line that a block can sort.
int64_t merge_limit(const Tuning& tuning, pk_dtype keys) {
  const int64_t entry_size = std::max<int64_t>(size_of(keys), 4) + 2;
  return std::min<int64_t>(tuning.serial() ? 1024 : 4096, power_below(tuning.shared_size * 15 / 16 / entry_size));
}

void merge_sort(Context& context, const Sort& sort) {
  const Tuning& tuning = context.tuning();
  const Shape& shape = sort.keys.shape;
  const bool keeps_keys = sort.sorted_keys.storage != nullptr;
  Expression expression{.code = !sort.has_values() ? "x"
                                : keeps_keys       ? "both(x, y)"
                                                   : "y",
                        .operands = {Operand::elements(bits_of(sort.keys))}};
  SmallVector<Array, 2> outputs;
  if (keeps_keys) outputs.push_back(bits_of(sort.sorted_keys));
  if (sort.has_values()) {
    outputs.push_back(bits_of(sort.sorted_values));
    expression.operands.push_back(sort.values.storage != nullptr ? Operand::elements(bits_of(sort.values))
                                                                 : Operand::position(shape, sort.axis));
  }
  const Slots slots(expression, outputs);
  Space kept = slots.space(shape, {sort.axis}, true);
  const Space line = slots.space(shape, {sort.axis});
  kept.order_by(0);
  kept.merge();

  const int64_t padded = power_above(line.size());
  // Lines that lie side by side fill more of each sector when a block has more of them.
  const bool columns = kept.size() > 1 && std::abs(kept.first().strides[0]) < std::abs(line.first().strides[0]);
  const int64_t area = std::clamp<int64_t>(columns ? tuning.merge_column_area : tuning.merge_area, padded,
                                           merge_limit(tuning, sort.keys.dtype));
  const int64_t threads = std::min<int64_t>(area / tuning.merge_items, tuning.merge_threads);
  Call call(context, "merge_sort", "array/ops/sort/merge_sort.cu", threads, slots.need_wide(shape));
  sort.describe_keys(call);
  call.set("rank", kept.rank());
  call.set("area", area);
  call.set("items", tuning.merge_items);
  call.set("columns", columns ? 1 : 0);
  call.bind(slots, &line.first());
  call.add_space(kept);
  call.add_space(line);
  call.add(static_cast<uint32_t>(log2_of(padded)));
  call.add(sort.descending());
  call.run(divide_up(kept.size(), area / padded));
}

// Complex keys go by three stable sorts, from the least significant part: NumPy puts numbers first, and then those
// whose imaginary, real, or both parts are NaN.
Array order_complex(Context& context, const Sort& sort) {
  const pk_dtype real = type_of(sort.keys.dtype).real;
  Array order;
  for (const auto& [code, dtype] :
       {std::pair{"x.im", real}, {"x.re", real}, {"2 * is_nan(x.re) + is_nan(x.im)", PK_DTYPE_UINT8}}) {
    Array keys = map(context, {.code = code, .operands = {Operand::elements(sort.keys)}, .dtype = dtype});
    if (order.storage != nullptr) keys = take_along(context, keys, order, sort.axis);
    const Array next = context.allocate(PK_DTYPE_INT64, keys.shape);
    run_sort(context, {keys, sort.axis, sort.flags, {}, order, next});
    order = next;
  }
  return order;
}

// No caller sees the keys, so they keep all that tells them apart.
Array keys_for(Context& context, Expression&& key) {
  const bool negates = key.deduction.is_wanted() && is_negation(key.code);
  Array keys = with_own_type(context, std::move(key), [&](Expression&& typed, pk_dtype own) {
    if (own != PK_DTYPE_AUTO) typed.dtype = available(own, context.doubles());
    return map(context, std::move(typed));
  });
  // Negated unsigned numbers wrap, which keeps their order, except that 0 must go from the bottom to the top.
  if (negates && kind_of(keys.dtype) == PK_VALUE_UINT)
    map(context, {.code = "x - 1", .operands = {Operand::elements(keys)}, .dtype = keys.dtype}, &keys);
  return keys;
}

// A caller's request, with the key expression evaluated and PK_AXIS_FLAT resolved.
struct Request {
  Array array, keys;
  size_t axis;
  uint64_t flags;
  bool has_key;

  Request(Context& context, pk_array handle, int32_t given_axis, const pk_sort_options* given_options)
      : array(array_of(handle)), keys(array) {
    const pk_sort_options options = read_optional(given_options, "options");
    check_flags(options.flags, PK_SORT_DESCENDING | PK_SORT_SIGNED_ZEROS);
    flags = options.flags;
    has_key = options.key != nullptr;
    if (has_key) keys = keys_for(context, callers_expression(context, options.key, &array)).broadcast(array.shape);
    axis = resolve_axis(context, array, given_axis);
    keys = has_key ? reshape(context, keys, array.shape) : array;
  }

  Sort moving(const Array& values, const Array& sorted_values) const {
    return {keys, axis, flags, {}, values, sorted_values};
  }
};

}  // namespace

void run_sort(Context& context, const Sort& sort) {
  if (sort.keys.size() == 0) return;
  const bool has_wide_values = sort.values.storage != nullptr && size_of(sort.values.dtype) > 8;
  if (is_complex(sort.keys.dtype) || has_wide_values) {
    const Array order =
        is_complex(sort.keys.dtype) ? order_complex(context, sort) : context.allocate(PK_DTYPE_INT64, sort.keys.shape);
    if (!is_complex(sort.keys.dtype)) run_sort(context, {sort.keys, sort.axis, sort.flags, {}, {}, order});
    const auto in_order = [&](const Array& array) {
      return array.storage != nullptr ? take_along(context, array, order, sort.axis) : order;
    };
    if (sort.has_values()) assign(context, sort.sorted_values, in_order(sort.values));
    if (sort.sorted_keys.storage != nullptr) assign(context, sort.sorted_keys, in_order(sort.keys));
  } else if (sort.keys.shape[sort.axis] <= merge_limit(context.tuning(), sort.keys.dtype)) {
    merge_sort(context, sort);
  } else {
    radix_sort(context, sort);
  }
}

void Sort::describe_keys(Call& call) const {
  const Type& type = type_of(keys.dtype);
  static constexpr std::array kinds = {"KeyKind::boolean", "KeyKind::unsigned_integer", "KeyKind::signed_integer",
                                       "KeyKind::floating"};
  call.set_type("Key", raw(keys.dtype));
  const bool parts_zeros = type.kind == PK_VALUE_FLOAT && (flags & PK_SORT_SIGNED_ZEROS) != 0;
  call.define_as("PK_KEY_KIND", parts_zeros ? "KeyKind::signed_zeros" : kinds.at(type.kind - PK_VALUE_BOOL));
  call.set("infinity", type.kind == PK_VALUE_FLOAT ? int64_t{2 * type.max_exponent - 1} << (type.digits - 1) : 0);
}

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

pk_status pk_array_sort(pk_queue queue, pk_array array, int32_t axis, const pk_sort_options* options, pk_array into,
                        pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    const Session session(queue);
    const Request request(session, array, axis, options);
    const Array& source = request.array;
    const Array target = session->target(destination.into(), source.dtype, source.shape);
    const bool is_direct = target.dtype == source.dtype && !target.may_overlap_itself() &&
                           (!may_overlap(source, target) || (!request.has_key && same_elements(source, target)));
    const Array written = is_direct ? target : session->allocate(source.dtype, source.shape);
    run_sort(session,
             request.has_key ? request.moving(source, written) : Sort{source, request.axis, request.flags, written});
    if (!is_direct) assign(session, target, written);
    destination.deliver(target);
  });
}

pk_status pk_array_argsort(pk_queue queue, pk_array array, int32_t axis, const pk_sort_options* options,
                           pk_array* positions) {
  return make_array(__func__, positions, [&] {
    const Session session(queue);
    const Request request(session, array, axis, options);
    Array order = session->allocate(PK_DTYPE_INT64, request.array.shape);
    run_sort(session, request.moving({}, order));
    return order;
  });
}

pk_status pk_array_sort_by_key(pk_queue queue, pk_array keys, pk_array values, int32_t axis,
                               const pk_sort_options* options, pk_array* sorted_keys, pk_array* sorted_values) {
  return named_guard(__func__, [&] {
    clear(sorted_keys);
    cleared(sorted_values, "sorted_values");
    const Session session(queue);
    Array carried = array_of(values, "values");
    if (const Shape shape = array_of(keys, "keys").shape; shape != carried.shape) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the keys have the shape {} and the values {}; they must be equal",
           describe(shape), describe(carried.shape));
    }
    const Request request(session, keys, axis, options);
    resolve_axis(session, carried, axis);
    Sort sort = request.moving(carried, session->allocate(carried.dtype, carried.shape));
    const Array ordered = sorted_keys != nullptr ? session->allocate(request.array.dtype, carried.shape) : Array();
    if (!request.has_key) sort.sorted_keys = ordered;
    run_sort(session, sort);
    if (request.has_key && sorted_keys != nullptr) run_sort(session, request.moving(request.array, ordered));
    *sorted_values = handle_for(sort.sorted_values);
    if (sorted_keys != nullptr) *sorted_keys = handle_for(ordered);
  });
}

pk_status pk_array_search_sorted(pk_queue queue, pk_array sorted, const pk_value* values, uint32_t right,
                                 pk_array sorter, pk_array* positions) {
  return make_array(__func__, positions, [&] {
    const Session session(queue);
    Array line = array_of(sorted, "sorted");
    if (line.rank() != 1)
      fail(PK_ERROR_INVALID_ARGUMENT, "`sorted` has the shape {}; pass a vector", describe(line.shape));
    if (sorter != nullptr) {
      const Array order = array_of(sorter, "sorter");
      if (order.shape != line.shape) {
        fail(PK_ERROR_INVALID_ARGUMENT, "`sorter` has the shape {} and `sorted` {}; they must be equal",
             describe(order.shape), describe(line.shape));
      }
      line = take(session, line, order, 0);
    }
    const pk_value sought = comparable(*required(values, "values"), line.dtype);
    const pk_dtype own = promoted({&sought, 1}, session->doubles());
    const pk_dtype common = promoted(std::array{pk_value_array(sorted), sought}, session->doubles());
    // Integers keep their own types, since two may have none in common.
    const pk_dtype seen = is_exact(own) && is_exact(line.dtype) ? own : common;
    return search_sorted(session, line, Operand::of(sought, seen, "values"), right != 0);
  });
}

#include "array/ops/map/map.hpp"

#include "array/ops/gather/selection.hpp"
#include "array/plan/launch.hpp"
#include "array/plan/own_type.hpp"

namespace pk::array {
namespace {

// The operands that are better read along another axis than the space's first, and that axis.
struct Crossing {
  size_t axis = 0;
  int64_t slots = 0;
  int64_t count = 0;
  int64_t element_size = 0;
};

Crossing find_crossing(const Slots& slots, const Space& space) {
  constexpr int64_t most_staged = 4;
  Crossing crossing;
  for (size_t slot = 0; slot < std::min<size_t>(slots.expression().operands.size(), 32); ++slot) {
    const auto step = [&](size_t axis) { return std::abs(space.axes[axis].strides[slot]); };
    size_t fastest = 0;
    for (size_t axis = 1; axis < space.axes.size(); ++axis) {
      if (step(axis) != 0 && step(axis) < step(fastest)) fastest = axis;
    }
    if (!slots.moves(slot) || fastest == 0 || (crossing.axis != 0 && fastest != crossing.axis)) continue;
    if (crossing.count == most_staged) break;
    crossing = {fastest, crossing.slots | int64_t{1} << slot, crossing.count + 1,
                std::max<int64_t>({crossing.element_size, size_of(slots[slot].dtype), 4})};
  }
  return crossing;
}

// Moves axes from the front of `rest` to `side` while that is short, and they are the next in `slot`'s memory.
void lengthen(Space& side, Space& rest, size_t slot) {
  constexpr int64_t long_enough = 64;
  if (!rest.axes.empty()) rest.order_by(slot);
  while (side.size() < long_enough && !rest.axes.empty()) {
    const Axis& last = side.axes.back();
    const int64_t step = std::abs(rest.first().strides[slot]);
    if (step == 0 || step > 4 * last.length * std::abs(last.strides[slot])) return;
    side.axes.push_back(rest.first());
    rest.axes.erase(0);
  }
}

// False where tiles would be mostly empty. The caches serve such short axes as well.
bool run_tiled(Context& context, const Slots& slots, Space rest, const Crossing& crossing, bool wide,
               const Memo& memo) {
  const Tuning& tuning = context.tuning();
  Space along{{rest.first()}};
  Space across{{rest.axes[crossing.axis]}};
  rest.axes.erase(crossing.axis);
  rest.axes.erase(0);
  const size_t written = slots.expression().operands.size() - (slots.outputs().empty() ? 1 : 0);
  const size_t read = log2_of(crossing.slots);
  const bool is_dense_block = std::abs(along.first().strides[read]) <= across.size() &&
                              std::abs(across.first().strides[written]) <= along.size();
  if (!is_dense_block) {
    lengthen(along, rest, written);
    lengthen(across, rest, read);
  }
  if (along.size() * across.size() < 1024) return false;
  if (rest.axes.empty()) rest.axes.push_back({1, along.first().strides});

  const int64_t longest = tuning.serial() ? tuning.tile_bytes : tuning.threads;
  const int64_t fitting =
      std::max<int64_t>(tuning.tile_bytes / crossing.element_size / power_above(crossing.count), tuning.threads);
  // A thin or small array has a kernel with smaller tiles.
  const bool is_small = along.size() * across.size() * rest.size() < fitting * tuning.units;
  const int64_t area =
      is_small || std::min(along.size(), across.size()) <= 8 ? std::min(fitting, 4 * longest) : fitting;
  const int64_t square = int64_t{1} << log2_of(area) / 2;
  const int64_t along_side =
      std::clamp(std::min(power_above(along.size()), area / std::min(power_above(across.size()), square)),
                 divide_up(area, longest), longest);
  const int64_t across_side = area / along_side;
  const int64_t along_tiles = divide_up(along.size(), along_side);
  const int64_t across_tiles = divide_up(across.size(), across_side);

  Call call(context, "tiled_map", "array/ops/map/tiled_map.cu", tuning.threads, wide);
  call.allow_faults();
  call.set("along_rank", along.rank());
  call.set("across_rank", across.rank());
  call.set("rest_rank", rest.rank());
  call.set("area", area);
  call.set("staged", crossing.slots);
  call.bind(slots, nullptr);
  call.add_counts({log2_of(along_side), log2_of(across_side)});
  call.append_divisor(along_tiles);
  call.append_divisor(across_tiles);
  for (const Space* space : {&along, &across, &rest}) call.add_space(*space);
  call.run(along_tiles * across_tiles * rest.size());
  memo.keep(call);
  return true;
}

// The axis along which `source` is `target` backwards, if it is that along some axes and the same along the rest.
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

// Exchanges the two halves, which needs no copy.
void reverse_in_place(Context& context, const Array& target, const Array& mirrored, size_t axis) {
  const int64_t length = target.shape[axis];
  const std::array halves = {target.slice(axis, 0, length / 2), mirrored.slice(axis, 0, length / 2)};
  run_map(context, {.code = "both(y, x)", .operands = {Operand::elements(halves[0]), Operand::elements(halves[1])}},
          halves, halves[0].shape);
  if (length % 2 != 0) assign(context, target.pick(axis, length / 2), mirrored.pick(axis, length / 2));
}

void launch_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape,
                bool in_order) {
  if (count_of(shape) == 0) return;
  const Tuning& tuning = context.tuning();
  const Slots slots(expression, outputs);
  const Memo memo(context, slots, shape, {in_order ? 'o' : 'm'});
  if (memo.repeats()) return;
  const bool wide = slots.need_wide(shape);
  Space space = slots.space(shape, {}, true);
  if (!outputs.empty()) space.order_by(expression.operands.size());
  space.merge();
  const Crossing crossing = find_crossing(slots, space);
  if (crossing.count != 0 && !in_order && run_tiled(context, slots, space, crossing, wide, memo)) return;

  // A thread's strided run would spread a warp's accesses further still.
  const bool is_strided =
      std::ranges::any_of(space.first().strides, [](int64_t stride) { return std::abs(stride) > 1; });
  const int64_t width = is_strided && !tuning.serial() ? 1 : tuning.map_run_bytes / slots.largest_element();
  const int64_t length = space.first().length;
  const bool in_vectors =
      tuning.serial() || (width > 1 && (space.rank() == 1 || length % width == 0) && slots.allow_vectors(width, space));
  // Narrow elements need more loads in flight.
  const int64_t single_rounds = tuning.map_single_rounds * (slots.largest_element() < 4 ? 2 : 1);
  int64_t share = tuning.threads * (in_vectors ? tuning.map_rounds : single_rounds);
  if (tuning.serial()) share *= divide_up(width, length);
  if (in_order) share = space.runs(width);

  Call call(context, "map", "array/ops/map/map.cu", tuning.threads, wide);
  call.allow_faults();
  call.set("rank", space.rank());
  call.set("width", width);
  call.set("rounds", tuning.map_rounds);
  call.set("single_rounds", single_rounds);
  call.bind(slots, &space.first());
  call.add_space(space, in_vectors ? width : 1);
  call.add(static_cast<uint32_t>(share));
  call.add(in_vectors);
  call.run(divide_up(space.runs(in_vectors ? width : 1), share));
  memo.keep(call);
}

// For a value of the C++ type `own`.
pk_dtype result_type(const Expression& expression, pk_dtype own, const Array* into, bool doubles) {
  const pk_dtype deduced = deduced_type(own, expression.dtype, doubles);
  if (into != nullptr) {
    if (!is_exact(deduced) && kind_of(into->dtype) < kind_of(deduced)) {
      fail(PK_ERROR_INVALID_TYPE, "the expression gives {}, which `into`, of {}, can't hold; set `dtype` to convert it",
           name_of(deduced), name_of(into->dtype));
    }
    return into->dtype;
  }
  if (expression.deduction.wish == Deduction::Wish::deduced) return deduced;
  if (!holds(expression.dtype, deduced)) fail_to_hold(expression.dtype, deduced);
  return expression.dtype;
}

}  // namespace

void run_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape) {
  launch_map(context, expression, outputs, shape, false);
}

void run_in_order(Context& context, const Expression& expression, const Shape& shape) {
  launch_map(context, expression, {}, shape, true);
}

Array map(Context& context, Expression&& expression, const Array* into) {
  Shape shape = expression.shape();
  if (into != nullptr) shape = broadcast_shapes(shape, into->shape);
  Array result = context.target(into, expression.dtype, shape);
  if (into != nullptr && result.may_overlap_itself()) {
    const Array values = context.allocate(result.dtype, shape);
    run_map(context, expression, {&values, 1}, shape);
    Selection{result}.scatter(context, result, Operand::elements(values), false);
    return result;
  }
  if (into != nullptr) expression.separate_from(context, result, true);
  run_map(context, expression, {&result, 1}, shape);
  return result;
}

void assign(Context& context, const Array& target, const Array& source) {
  check_writable(target);
  const Array spread = source.broadcast(target.shape);
  const bool converts = source.dtype != target.dtype;
  if (!converts && same_elements(spread, target)) return;
  const Array from = converts ? spread : spread.with_type(raw(source.dtype));
  const Array to = converts ? target : target.with_type(from.dtype);
  context.check_device(source);
  context.check_device(target);
  if (const auto axis = mirror_axis(to, from); axis && !to.may_overlap_itself())
    return reverse_in_place(context, to, from, *axis);
  map(context, {.operands = {Operand::elements(from)}, .dtype = to.dtype}, &to);
}

Operand assigned_operand(const pk_value& value, pk_dtype dtype, const Shape& shape) {
  Operand operand = Operand::of(value, dtype, "value");
  while (operand.array.rank() > shape.size() && operand.array.shape[0] == 1) operand.array = operand.array.pick(0, 0);
  if (operand.kind == Operand::Kind::elements) operand.array = operand.array.broadcast(shape);
  return operand;
}

void assign(Context& context, const Array& target, const pk_value& value) {
  const Operand operand = assigned_operand(value, target.dtype, target.shape);
  if (operand.kind == Operand::Kind::elements) return assign(context, target, operand.array);
  map(context, {.operands = {operand}, .dtype = target.dtype}, &target);
}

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
    result.dtype = elements.dtype = source.seen = source.array.dtype = raw(wanted);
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

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_map(pk_queue queue, const pk_expression* expression, pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    const Session session(queue);
    const Array* target = destination.into();
    const auto job = [&](Expression&& typed, pk_dtype own) {
      if (own != PK_DTYPE_AUTO) typed.dtype = result_type(typed, own, target, session->doubles());
      return map(session, std::move(typed), target);
    };
    destination.deliver(with_own_type(session, callers_expression(session, expression, nullptr), job));
  });
}

pk_status pk_array_assign(pk_queue queue, pk_array array, const pk_value* value) {
  return named_guard(__func__, [&] { assign(Session(queue), array_of(array), *required(value, "value")); });
}

pk_status pk_array_assign_where(pk_queue queue, pk_array array, const pk_expression* predicate, const pk_value* value) {
  return named_guard(__func__, [&] {
    const Session session(queue);
    const Array target = array_of(array);
    Expression expression = callers_expression(session, predicate, &target);
    const auto known = operand_names(expression.names, expression.operands.size());
    std::string names;
    for (const std::string& name : known) names += name + ",";
    names += "pk_value";
    const std::string code = text("pk::array::as<pk::array::Bool>(({}\n)) ? pk_value : {}", expression.code, known[0]);
    expression.operands.push_back(assigned_operand(*required(value, "value"), target.dtype, target.shape));
    expression.code = code.c_str();
    expression.names = names.c_str();
    expression.convert_to(target.dtype);
    map(session, std::move(expression), &target);
  });
}

pk_status pk_array_reshape(pk_queue queue, pk_array array, const int64_t* shape, uint32_t rank, uint32_t copy,
                           pk_array* result) {
  return make_array(__func__, result, [&] {
    const Array old = array_of(array);
    if (copy > PK_COPY_ALWAYS) fail(PK_ERROR_INVALID_ARGUMENT, "`copy` is {}; pass one of PK_COPY_*", copy);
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
    return *pk::array::copy(Session(queue), old).reshape(wanted);
  });
}

#include "array/ops/fusion/defer.hpp"

#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fusion/queues.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"

namespace pk::array {
namespace {

// One thread reduces a line up to this long, as part of a map.
constexpr int64_t longest_fold = 8;

template <class Test>
bool any_array(const Expression& expression, const Test& test) {
  return std::ranges::any_of(expression.operands, [&](const Operand& operand) {
    return operand.kind == Operand::Kind::elements && test(operand.array);
  });
}

bool has_escaped(const Array& array) { return array.storage->has_escaped; }
bool is_pending(const Array& array) { return !array.storage->is_settled(Storage::Use::read); }

void settle_operands(Context& context, Backlog& backlog, const Expression& expression) {
  for (const Operand& operand : expression.operands) {
    if (operand.kind != Operand::Kind::elements) continue;
    context.check_device(operand.array);
    settle_other_queues(context, backlog, *operand.array.storage, Storage::Use::read);
  }
}

Expression take(Context& context, const Request& request) {
  Backlog& backlog = backlog_of(context);
  settle_operands(context, backlog, request.expression);
  Expression taken = backlog.take(context, request);
  for (const Operand& operand : request.expression.operands) {
    Tape::Entry* entry =
        operand.kind == Operand::Kind::elements ? backlog.tape().find(*operand.array.storage) : nullptr;
    if (entry != nullptr) entry->was_taken = true;
  }
  context.begin_operation();
  return taken;
}

void run_at_once(Context& context, Request request, const Array& output) {
  check_writable(output);
  const bool is_plain =
      request.action.kind == Action::Kind::map && request.jumps.empty() && !any_array(request.expression, is_pending);
  request.action.taker = Action::Taker::map;
  Expression expression = is_plain ? request.expression : take(context, request);
  if (output.storage->buffer == nullptr) output.storage->buffer = context.create_buffer(output.storage->size);
  separate_operands(context, expression, output, true);
  run_map(context, expression, {&output, 1}, request.shape);
}

void record(Context& context, const Request& request, const Array& output) {
  Backlog& backlog = backlog_of(context);
  backlog.prepare(context);
  settle_operands(context, backlog, request.expression);
  if (!request.action.is_fresh) {
    context.check_device(output);
    settle_other_queues(context, backlog, *output.storage, Storage::Use::write);
  }
  backlog.add(context, request, output);
}

// The output does not overlap itself, nor any operand except element for element.
void submit(Context& context, const Request& request, const Array& output) {
  const auto is_open = [&] { return has_escaped(output) || any_array(request.expression, has_escaped); };
  if (count_of(request.shape) == 0) return;
  if (is_open() && request.action.kind != Action::Kind::reduce) return run_at_once(context, request, output);
  record(context, request, output);
  // Another thread may have let an array escape meanwhile.
  if (!context.tuning().fuses || is_open()) backlog_of(context).flush(context);
}

Array submit_fresh(Context& context, Request request, pk_dtype dtype) {
  Array result = defer_allocate(context, dtype, request.shape);
  request.action.is_fresh = true;
  submit(context, request, result);
  return result;
}

Expression fill_with(const Operand& number) {
  return {.operands = {number}, .dtype = number.seen, .label = "fill", .weight = 0};
}

Expression copy_of(const Array& array, pk_dtype dtype) {
  Expression expression = Expression::of(array, dtype);
  if (expression.dtype == array.dtype) expression.dtype = expression.operands[0].seen = PK_DTYPE_AUTO;
  expression.label = expression.dtype == PK_DTYPE_AUTO ? "copy" : "convert";
  expression.weight = expression.dtype == PK_DTYPE_AUTO ? 0 : 1;
  return expression;
}

void submit_into(Context& context, const Expression& expression, const Array& target) {
  const auto is_in_the_way = [&](const Array& operand) {
    return may_overlap(operand, target) && !same_elements(operand, target);
  };
  if (!target.may_overlap_itself() && !any_array(expression, is_in_the_way))
    return submit(context, {expression, target.shape}, target);
  const Array values = submit_fresh(context, {expression, target.shape},
                                    expression.dtype != PK_DTYPE_AUTO ? expression.dtype : target.dtype);
  if (!target.may_overlap_itself()) return submit(context, {copy_of(values, target.dtype), target.shape}, target);
  values.storage->settle(Storage::Use::read);
  assign(context, target, values);
}

// The operands are the line's elements, in row-major order.
Expression fold_of(Expression expression, const AxisList& axes, int64_t length) {
  const Operand whole = expression.operands[0];
  expression.operands.truncate(0);
  for (int64_t place = 0; place < length; ++place) {
    Array& element = expression.operands.push_back(whole).array;
    int64_t rest = place;
    for (size_t axis = element.rank(); axis-- > 0;) {
      if (!contains(axes, axis)) continue;
      element = element.slice(axis, rest % whole.array.shape[axis], 1);
      rest /= whole.array.shape[axis];
    }
  }
  expression.weight *= static_cast<int>(length);
  return expression;
}

}  // namespace

Array defer_allocate(Context& context, pk_dtype dtype, const Shape& shape) {
  Array array = context.plan_array(dtype, shape);
  // No operation will store an empty array, and one that can never fit is refused by the call that asks for it.
  if (const int64_t size = array.storage->size; size == 0 || size > context.tuning().memory_size / 2)
    array.storage->buffer = context.create_buffer(size);
  return array;
}

Array defer_map(Context& context, const Expression& expression, const Array* into) {
  if (into == nullptr) return submit_fresh(context, {expression, expression.shape()}, expression.dtype);
  Context::check_target(*into, expression.dtype, broadcast_shapes(expression.shape(), into->shape));
  submit_into(context, expression, *into);
  return *into;
}

void defer_assign(Context& context, const Array& target, const Array& source) {
  refuse_read_only(target);
  const Array spread = source.broadcast(target.shape);
  if (source.dtype == target.dtype && same_elements(spread, target)) return;
  context.check_device(source);
  context.check_device(target);
  if (((has_escaped(target) || has_escaped(source)) && !is_pending(source)) || mirror_axis(target, spread)) {
    source.storage->settle(Storage::Use::read);
    return assign(context, target, source);
  }
  submit_into(context, copy_of(spread, target.dtype), target);
}

void defer_assign(Context& context, const Array& target, const pk_value& value) {
  const Operand operand = assigned_operand(Operand::deferrable(value, target.dtype, "value"), target.shape);
  if (operand.kind == Operand::Kind::elements) return defer_assign(context, target, operand.array);
  defer_map(context, fill_with(operand), &target);
}

Array defer_full(Context& context, pk_dtype dtype, const Shape& shape, const pk_value& value) {
  const Operand operand = assigned_operand(Operand::deferrable(value, dtype, "value"), shape);
  if (operand.kind == Operand::Kind::elements) return defer_copy(context, operand.array, dtype);
  return submit_fresh(context, {fill_with(operand), shape}, dtype);
}

Array defer_copy(Context& context, const Array& array, pk_dtype dtype) {
  context.check_device(array);
  if (has_escaped(array) && !is_pending(array)) return copy(context, array, dtype);
  return submit_fresh(context, {copy_of(array, dtype), array.shape}, dtype != PK_DTYPE_AUTO ? dtype : array.dtype);
}

Array defer_reshape(Context& context, const Array& array, const Shape& shape) {
  const std::optional<Array> view = array.reshape(shape);
  return view ? *view : *defer_copy(context, array).reshape(shape);
}

Array defer_roll(Context& context, const Array& array, const Shape& shifts) {
  context.check_device(array);
  Expression expression = copy_of(array, array.dtype);
  expression.label = "roll";
  SmallVector<Jump, 4> jumps;
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    if (shifts[axis] == 0 || array.strides[axis] == 0 || array.size() == 0) continue;
    expression.operands[0].array.offset += (array.shape[axis] - shifts[axis]) * array.strides[axis];
    jumps.push_back({axis, shifts[axis], -array.shape[axis] * array.strides[axis]});
  }
  return submit_fresh(context, {expression, array.shape, {}, jumps}, array.dtype);
}

Array defer_reduce(Context& context, const Combiner& combiner, const Array& array, const AxisList& axes,
                   const Array* into) {
  Expression expression = Expression::of(array);
  const pk_dtype combined = combiner.prepare(expression, context.doubles());
  Shape kept = array.shape;
  for (const size_t axis : axes) kept[axis] = 1;
  const int64_t length = array.size() != 0 ? array.size() / count_of(kept) : 0;
  const bool folds = length <= longest_fold && count_of(kept) > 1;
  if (length < 2 || combiner.has_initial() || !combiner.can_fuse(combined) || (!folds && has_escaped(array))) {
    array.storage->settle(Storage::Use::read);
    return reduce(context, combiner, std::move(expression), axes, into);
  }
  const Shape shape = combiner.result_shape(array.shape, axes);
  if (into != nullptr) Context::check_target(*into, combiner.result_type(combined), shape);
  expression.operands[0].seen = expression.dtype;
  expression.dtype = into != nullptr ? into->dtype : combiner.result_type(combined);
  expression.code = combiner.spelling();
  expression.label = combiner.name();
  expression.weight = combiner.family == Family::spread ? 12 : 2;
  Action action{.kind = folds ? Action::Kind::fold : Action::Kind::reduce,
                .is_fresh = true,
                .reduction = static_cast<uint8_t>(combiner.kind),
                .axes = folds ? 0 : axis_bits(axes),
                .combined = combined,
                .correction = combiner.options.correction};
  const Array result = defer_allocate(context, expression.dtype, kept);
  submit(context, {folds ? fold_of(expression, axes, length) : expression, folds ? kept : array.shape, action}, result);
  if (into != nullptr) defer_assign(context, *into, *result.reshape(shape));
  return into != nullptr ? *into : *result.reshape(shape);
}

std::optional<Array> defer_dot(Context& context, const Array& left, const Array& right, size_t axis) {
  if (left.shape != right.shape || left.dtype != right.dtype || left.shape[axis] < 2 || left.size() == 0 ||
      (left.dtype != PK_DTYPE_FLOAT32 && left.dtype != PK_DTYPE_FLOAT64))
    return std::nullopt;
  const Expression product{.code = "times(x, y)",
                           .operands = {Operand::elements(left), Operand::elements(right)},
                           .dtype = left.dtype,
                           .header = "array/kernels/functions.cuh",
                           .label = "multiply"};
  // The products are on the tape even where a factor has escaped, so that they are never stored.
  std::optional<Array> products = context.plan_array(left.dtype, left.shape);
  record(context, {product, left.shape, {.is_fresh = true}}, *products);
  Array sums = defer_reduce(context, Combiner(PK_REDUCE_SUM), *products, {axis});
  products.reset();
  if (any_array(product, has_escaped)) backlog_of(context).flush(context);
  return sums;
}

Expression take_elements(Context& context, const Array& array, pk_dtype dtype, const AxisList& reduced) {
  Expression plain = Expression::of(array, dtype);
  if (!is_pending(array) || array.size() < 2) {
    array.storage->settle(Storage::Use::read);
    return plain;
  }
  const Expression taken =
      take(context, {plain, array.shape, {.taker = Action::Taker::in_order, .axes = axis_bits(reduced)}});
  return is_pending(array) ? taken : plain;
}

Expression fused_elements(Context& context, const Combiner& combiner, const Array& array, const AxisList& reduced) {
  if (!combiner.takes_plain_elements()) return combiner.elements_of(context, array);
  Expression plain = Expression::of(array);
  if (!combiner.can_fuse(combiner.prepare(plain, context.doubles()))) return combiner.elements_of(context, array);
  return take_elements(context, array, array.dtype, reduced);
}

Bytes read_element(Context& context, const Array& element) {
  Bytes bytes{};
  // Most copies of an element are read at once and dropped, as in Python's x[i].item(), and need no launch.
  if (is_pending(element) && element.storage->size == size_of(element.dtype)) {
    Backlog& backlog = backlog_of(context);
    if (const std::optional<Array> source = backlog.tape().source_of_last_copy(*element.storage)) {
      if (is_pending(*source)) backlog.flush(context, source->storage.get());
      if (!is_pending(*source) && is_pending(element)) {
        context.read(*source, source->offset, bytes.data(), size_of(element.dtype));
        // Otherwise another thread may have written the source meanwhile.
        if (is_pending(element)) return bytes;
      }
    }
  }
  element.storage->settle(Storage::Use::read);
  context.read(element, element.offset, bytes.data(), size_of(element.dtype));
  return bytes;
}

}  // namespace pk::array

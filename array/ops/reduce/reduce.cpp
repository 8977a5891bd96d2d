#include "array/ops/reduce/reduce.hpp"
#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/reduce/interface.hpp"
#include "array/plan/context.hpp"
#include "array/plan/launch.hpp"
#include "array/plan/launch_cache.hpp"
#include "array/plan/own_type.hpp"

namespace pk::array {
namespace {

// How threads share the work. reduce.cu explains the names.
struct ReducePlan {
  bool columns = false, has_unaligned_head = false, sums_narrow = false;
  int64_t width = 1, rounds = 1;
  int64_t across = 1, along = 1;
  int64_t splits = 1, span = 0;
  int64_t tiles = 0, share = 1;

  int64_t kept_width() const { return columns ? width : 1; }
  int64_t line_width() const { return columns ? 1 : width; }
};

bool has_tiny_lines(const IterationSpace& kept, const IterationSpace& line) {
  return line.size() <= 4 && kept.first().length >= 4096;
}

bool reads_columns(const Tuning& tuning, const IterationSpace& kept, const IterationSpace& line, size_t slot) {
  if (kept.size() == 1) return false;
  // A thread takes several lines side by side where one is too little for it.
  if (tuning.serial() ? line.first().length < 32 && kept.first().length > line.first().length
                      : has_tiny_lines(kept, line))
    return true;
  const int64_t across = std::abs(kept.first().strides[slot]);
  return across != 0 && (line.size() == 1 || across < std::abs(line.first().strides[slot]));
}

int64_t widest_run(const ReducePlan& plan, const KernelArrays& arrays, int64_t line_length, int64_t state_size) {
  const int64_t width = std::min(16 / arrays.largest_element(false),
                                 plan.sums_narrow && !plan.columns ? 16 : power_below(64 / state_size));
  // A thread stores its results singly, which shows where they come from few elements.
  const int64_t stored = power_below(8 * std::max<int64_t>(line_length, 2) / arrays.largest_element());
  return plan.columns ? std::min(width, stored) : width;
}

void choose_width(ReducePlan& plan, const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& kept,
                  const IterationSpace& line, int64_t state_size) {
  if (tuning.serial()) return void(plan.width = plan.columns ? 512 : 32);
  const IterationSpace& along = plan.columns ? kept : line;
  const int64_t length = along.first().length;
  const int64_t step = along.first().strides[arrays.largest_operand()];
  if (std::abs(step) != 1 && !(has_tiny_lines(kept, line) && std::abs(step) == line.size())) return;
  const bool can_split_head = !plan.columns && line.rank() == 1 && step == 1 && arrays.reads_only_first();
  for (plan.width = widest_run(plan, arrays, line.size(), state_size); plan.width > 1; plan.width /= 2) {
    const bool is_whole = length % plan.width == 0 || (along.rank() == 1 && length > 8 * plan.width);
    if (is_whole && arrays.allow_vectors(plan.width, along, plan.columns ? &line : &kept, false)) return;
    // The elements before each line's first vector are read singly, which only a long line makes up for.
    plan.has_unaligned_head = can_split_head && length >= (plan.sums_narrow ? 1000 : 2000);
    if (plan.has_unaligned_head) return;
  }
}

void choose_rounds(ReducePlan& plan, const Tuning& tuning, int64_t runs) {
  plan.rounds = plan.width > 1 ? tuning.reduce_rounds : tuning.reduce_single_rounds;
  // The end of a line is read element by element.
  if (plan.has_unaligned_head && plan.width >= 8) plan.rounds = 2;
  if (runs > 0) plan.rounds = std::min(plan.rounds, runs);
}

void choose_threads(ReducePlan& plan, const Tuning& tuning, int64_t results, int64_t runs, int64_t run_size) {
  const int64_t threads = tuning.threads;
  const int64_t batches = divide_up(runs, plan.rounds);
  if (!plan.columns) {
    // A warp that has several batches to read spends less of its time on combining.
    const bool is_crowded = results * tuning.lanes() >= tuning.blocks() * threads;
    plan.along = std::min(power_above(batches), threads);
    const int64_t fewest = run_size <= 2 ? 4 : run_size <= 8 ? 8 : 16;
    if (is_crowded) plan.along = std::min(plan.along, std::max(power_above(batches / 8), fewest));
    plan.along = std::max<int64_t>(plan.along, 1);
    plan.across = threads / plan.along;
    return;
  }
  // Narrower blocks are more, which may spare short lines their second stage.
  plan.across = std::min(results, tuning.lanes());
  const int64_t narrowest = plan.width > 1 ? 2 : 8;
  if (batches <= 2 * threads / narrowest) {
    while (plan.across >= 2 * narrowest && results < plan.across * tuning.units) plan.across /= 2;
  }
  plan.along = std::clamp<int64_t>(power_above(batches), 1, threads / plan.across);
  plan.across = std::min(results, threads / plan.along);
}

void choose_blocks(ReducePlan& plan, const Tuning& tuning, int64_t results, int64_t runs) {
  // Past this many batches in a thread, a product's rounding would show.
  constexpr int64_t longest_chain = 4096;
  plan.tiles = divide_up(results, plan.across);
  const int64_t batch = plan.along * plan.rounds;
  const int64_t batches = divide_up(runs, batch);
  const int64_t batch_elements = batch * std::min(plan.width, plan.columns ? results * plan.width : runs * plan.width);
  // What a block must have to do, to be worth its start.
  const int64_t least_batches = tuning.serial() ? divide_up(16384, std::max<int64_t>(batch_elements, 1)) : 1;
  if (batches > 4 * least_batches) {
    // Fewer parts make the second stage shorter, which shows while the first is short or a thread has several results.
    const int64_t most = tuning.blocks() / (plan.kept_width() > 1 && !tuning.serial() ? 2 : 1);
    const int64_t blocks = std::clamp(batches * plan.tiles / 8, tuning.units * 2, most);
    const int64_t wanted = std::max<int64_t>(blocks / plan.tiles, 1);
    plan.splits = std::max(std::min(wanted, batches / least_batches), divide_up(batches, longest_chain));
  }
  plan.span = std::max<int64_t>(divide_up(batches, plan.splits), 1) * batch;
  plan.splits = std::max<int64_t>(divide_up(runs, plan.span), 1);
  if (plan.splits == 1) {
    plan.span = runs;
    plan.share = divide_up(least_batches, std::max<int64_t>(batches, 1));
  }
}

// The outputs have the rank of `shape`, with the length 1 along `axes`.
void launch_reduce(Context& context, const Combiner& combiner, const Expression& expression, pk_dtype dtype,
                   const Shape& shape, const AxisList& axes, std::span<const Array> outputs) {
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, outputs);
  int64_t axis_bits = 0;
  for (const size_t axis : axes) axis_bits |= int64_t{1} << axis;
  const LaunchCache cache(context, arrays, shape, {'r', combiner.kind, dtype, axis_bits});
  if (combiner.is_plain() && cache.relaunch()) return;
  const size_t lead = arrays.largest_operand();
  const bool ordered = combiner.kind == PK_REDUCE_CUSTOM;
  IterationSpace kept = arrays.space(shape, axes, true);
  IterationSpace line = arrays.space(shape, axes);
  const int64_t count = line.size();
  const bool needs_element = combiner.is_extreme() || combiner.family == Family::bound;
  if (count == 0 && needs_element && !combiner.has_initial()) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{} of no elements has no value; the shape is {}", combiner.name(),
         describe(shape));
  }
  if (kept.size() == 0) return;
  kept.order_by(lead);
  kept.merge();
  if (!ordered && !combiner.is_extreme()) line.order_by(lead);
  line.merge();

  const int64_t value_size = size_of(widened(dtype));
  const bool is_spread = combiner.family == Family::spread;
  const int64_t state_size = is_spread               ? 3 * value_size
                             : combiner.is_extreme() ? 2 * std::max<int64_t>(value_size, 8)
                                                     : value_size;
  ReducePlan plan{reads_columns(tuning, kept, line, lead)};
  const bool adds = combiner.kind == PK_REDUCE_SUM || combiner.kind == PK_REDUCE_COUNT;
  plan.sums_narrow = adds && !tuning.serial() && is_integer(dtype) && value_size == 8 && is_exact(expression.dtype) &&
                     size_of(expression.dtype) <= 2;
  choose_width(plan, tuning, arrays, kept, line, state_size);
  const int64_t results = kept.runs(plan.kept_width());
  const int64_t runs = line.runs(plan.line_width());
  choose_rounds(plan, tuning, runs);
  choose_threads(plan, tuning, results, runs, plan.width * arrays.largest_element(false));
  choose_blocks(plan, tuning, results, runs);

  Launch launch(context, "reduce", "array/ops/reduce/reduce.cu", tuning.threads, arrays.need_wide_indices(shape));
  combiner.configure(launch, dtype);
  const pk_dtype scale = is_exact(dtype) ? pk_dtype{PK_DTYPE_FLOAT32} : widened(type_of(dtype).real);
  launch.define_type("Scale", scale);
  const bool is_split = plan.splits > 1;
  const bool in_order = tuning.blocks_may_wait && tuning.starts_in_order;
  // The parts that a thread reads at once take registers from the whole kernel.
  const int64_t words = plan.kept_width() * divide_up(state_size, 4);
  launch.configure(ReduceSettings{.kept_rank = kept.rank(),
                                  .line_rank = line.rank(),
                                  .width = plan.width,
                                  .rounds = plan.rounds,
                                  .columns = plan.columns,
                                  .ordered = ordered,
                                  .has_unaligned_head = plan.has_unaligned_head,
                                  .sums_narrow = plan.sums_narrow,
                                  .is_split = is_split,
                                  .part_batch = plan.splits > plan.along ? std::clamp<int64_t>(8 / words, 1, 4) : 1,
                                  .blocks_may_wait = tuning.blocks_may_wait,
                                  .starts_in_order = in_order});
  launch.bind(arrays, plan.columns ? &kept.first() : &line.first(), dtype);
  const int64_t parts = plan.tiles * plan.splits * plan.across * plan.kept_width();
  const Array partial_results = is_split ? context.partial_results(parts * divide_up(state_size, 4)) : Array();
  const Array counters = is_split && !in_order ? context.counters(plan.tiles) : Array();
  const int64_t groups = divide_up(plan.tiles, plan.share);
  launch.add_arguments<ReduceArguments>([&](auto& arguments) {
    arguments.across = plan.across;
    arguments.along = plan.along;
    arguments.splits = plan.splits;
    arguments.span = plan.span;
    arguments.tiles = plan.tiles;
    arguments.share = plan.share;
    arguments.parts = divide_up(plan.splits, plan.along);
    set_divisor(arguments.fast_threads, plan.columns ? plan.across : plan.along);
    set_divisor(arguments.fast_blocks, plan.columns ? groups : plan.splits);
    if (is_split) launch.take_epoch(arguments.epoch);
    arguments.has_initial = combiner.has_initial();
  });
  launch.add_space("kept", kept, plan.kept_width());
  launch.add_space("line", line, plan.line_width());
  combiner.add_initial(launch, dtype);
  const double divisor = std::max(static_cast<double>(count) - (is_spread ? combiner.options.correction : 0), 0.0);
  launch.add_number("scale", encode(pk_value_float(divisor), scale), scale);
  launch.add_array("partial_results", partial_results);
  launch.add_array("arrivals", counters);
  launch.run(groups * plan.splits);
  if (combiner.is_plain()) cache.keep(launch);
}

pk_dtype result_type(const Combiner& combiner, pk_dtype dtype) {
  if (combiner.is_extreme()) return PK_DTYPE_INT64;
  return combiner.family == Family::spread ? type_of(dtype).real : dtype;
}

}  // namespace

Array reduce(Context& context, const Combiner& combiner, Expression&& expression, const AxisList& axes,
             const Array* into, Array* values) {
  const pk_dtype dtype = combiner.prepare(expression, context.doubles());
  const Shape shape = expression.shape();
  const bool keeps_axes = (combiner.options.flags & PK_REDUCE_KEEP_AXES) != 0;
  Shape kept;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (keeps_axes || !contains(axes, axis)) kept.push_back(contains(axes, axis) ? 1 : shape[axis]);
  }
  Array result = context.target(into, result_type(combiner, dtype), kept);

  // The result is the smaller side to copy.
  const bool overlaps = into != nullptr && std::ranges::any_of(expression.operands, [&](const Operand& operand) {
                          return may_overlap(operand.array, result);
                        });
  const std::optional<Array> spare =
      overlaps || result.may_overlap_itself() ? std::optional(context.allocate(result.dtype, kept)) : std::nullopt;
  SmallVector<Array, 2> outputs;
  outputs.push_back(spare ? *spare : result);
  if (values != nullptr) *values = outputs.push_back(context.allocate(dtype, kept));
  for (Array& output : outputs) {
    for (size_t axis = 0; axis < shape.size() && !keeps_axes; ++axis) {
      if (contains(axes, axis)) output.insert_axis(axis);
    }
  }
  launch_reduce(context, combiner, expression, dtype, shape, axes, outputs);
  if (spare) assign(context, result, *spare);
  return result;
}

pk_value reduce_to_host(Context& context, const Combiner& combiner, Expression&& expression, int64_t* position) {
  const pk_dtype dtype = combiner.prepare(expression, context.doubles());
  const Shape shape = expression.shape();
  constexpr int64_t value_word = 2;
  SmallVector<Array, 2> outputs = {context.readback(result_type(combiner, dtype))};
  if (combiner.is_extreme()) outputs.push_back(context.readback(dtype, value_word));
  launch_reduce(context, combiner, expression, dtype, shape, checked_axes(nullptr, 0, shape.size()), outputs);
  context.wait();
  if (!combiner.is_extreme()) return decode(context.readback_words().data(), outputs[0].dtype);
  *position = context.readback_words()[0];
  return decode(&context.readback_words()[value_word], dtype);
}

}  // namespace pk::array

using namespace pk::array;

namespace {

Array reduce_for_caller(pk_queue queue, const Combiner& combiner, pk_array array, const Array* into, Array* values) {
  const LockedContext context(queue);
  const Pin source = pin_array(array, "array");
  const pk_reduce_options& options = combiner.options;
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
    const Pin source = pin_array(array, "array");
    result = with_own_type(context, whole.elements_of(context, *source), [&](Expression&& typed, pk_dtype own) {
      whole.choose_types(typed, own, checked_axes(nullptr, 0, typed.rank()), context->doubles());
      return reduce_to_host(context, whole, std::move(typed), position);
    });
  });
}

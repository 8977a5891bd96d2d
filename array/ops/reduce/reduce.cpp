#include "array/ops/reduce/reduce.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/reduce/interface.hpp"
#include "array/plan/launch_cache.hpp"

namespace pk::array {
namespace {

// Whether the slot's runs start where those of a graph's first operand do, relative to a vector.
bool is_in_step(const KernelArrays& arrays, const ReduceSpaces& spaces, size_t slot, int64_t width) {
  const auto is_alike = [&](const Axis& axis) {
    return axis.length == 1 || (axis.strides[slot] - axis.strides[0]) % width == 0;
  };
  const auto position = static_cast<int64_t>(arrays[slot].address() / size_of(arrays[slot].dtype));
  return spaces.line.first().strides[slot] == 1 && (position - arrays[0].offset) % width == 0 &&
         std::ranges::all_of(spaces.kept.axes, is_alike);
}

// A graph's plan is made for the layout alone, so its arrays may not allow the vectors that the plan has.
void bind(Launch& launch, const KernelArrays& arrays, const ReduceSpaces& spaces, const ReducePlan& plan,
          const Tuning& tuning, pk_dtype dtype, bool writes_lines) {
  const IterationSpace& along = plan.columns ? spaces.kept : spaces.line;
  launch.bind(arrays, &along.first(), dtype);
  if (arrays.expression().graph == nullptr || tuning.serial() || plan.width == 1) return;
  for (size_t slot = 0; slot < arrays.size(); ++slot) {
    if (!arrays.moves(slot) || std::abs(along.first().strides[slot]) != 1) continue;
    const bool is_aligned = plan.has_unaligned_head ? !writes_lines && is_in_step(arrays, spaces, slot, plan.width)
                                                    : arrays.allows_vectors(slot, plan.width, along,
                                                                            plan.columns ? &spaces.line : &spaces.kept);
    if (!is_aligned) launch.move_singly(slot);
  }
}

// A bit for each output that has an element for each of a line's.
int64_t line_outputs(const KernelArrays& arrays, const IterationSpace& line) {
  int64_t bits = 0;
  for (size_t output = 0; arrays.expression().graph != nullptr && output < arrays.outputs().size(); ++output) {
    if (line.first().strides[arrays.expression().operands.size() + output] != 0) bits |= int64_t{1} << output;
  }
  return bits;
}

ReduceSettings settings_for(const Tuning& tuning, const Expression& expression, const ReduceSpaces& spaces,
                            const ReducePlan& plan) {
  const int64_t length = (plan.columns ? spaces.kept : spaces.line).first().length;
  return {.kept_rank = spaces.kept.rank(),
          .line_rank = spaces.line.rank(),
          .width = plan.width,
          .rounds = plan.rounds,
          .columns = plan.columns,
          .has_unaligned_head = plan.has_unaligned_head,
          .runs_are_whole =
              !tuning.serial() && expression.graph != nullptr && !plan.has_unaligned_head && length % plan.width == 0,
          .sums_narrow = plan.sums_narrow};
}

}  // namespace

void launch_rows(Context& context, const ReducePlan& plan, const Expression& expression, const Shape& shape,
                 const AxisList& axes, std::span<const Array> outputs, bool writes_lines) {
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, outputs);
  const LaunchCache cache(context, arrays, shape,
                          {writes_lines ? 'w' : 'l', static_cast<int64_t>(axis_bits(axes)), plan.width});
  if (cache.relaunch()) return;
  const ReduceSpaces spaces(arrays, shape, axes, false);
  int64_t share = plan.share;
  if (!tuning.serial()) {
    // With more blocks at once, the later passes would miss the cache.
    int64_t tile_size = 1;
    for (size_t slot = 0; slot < expression.operands.size(); ++slot) {
      if (arrays.moves(slot) && spaces.kept.first().strides[slot] != 0 && spaces.line.first().strides[slot] != 0)
        tile_size += plan.across * spaces.line.size() * size_of(arrays[slot].dtype);
    }
    const int64_t fitting = std::max<int64_t>(tuning.row_unit_bytes / tile_size, 3);
    if (fitting < tuning.blocks_per_unit) share = divide_up(plan.tiles, fitting * tuning.units);
  }
  Launch launch(context, "rows", "array/ops/reduce/rows.cu", tuning.threads, arrays.need_wide_indices(shape));
  ReduceSettings settings = settings_for(tuning, expression, spaces, plan);
  settings.writes_lines = writes_lines;
  launch.configure(settings);
  bind(launch, arrays, spaces, plan, tuning, PK_DTYPE_AUTO, writes_lines);
  launch.add_arguments<ReduceArguments>([&](auto& arguments) {
    arguments.across = plan.across;
    arguments.along = plan.along;
    arguments.tiles = plan.tiles;
    arguments.share = share;
    set_divisor(arguments.fast_threads, plan.along);
  });
  launch.add_space("kept", spaces.kept);
  launch.add_space("line", spaces.line, plan.width);
  launch.run(divide_up(plan.tiles, share));
  cache.keep(launch);
}

void launch_reduce(Context& context, const Combiner& combiner, const Expression& expression, pk_dtype dtype,
                   const Shape& shape, const AxisList& axes, std::span<const Array> outputs) {
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, outputs);
  const LaunchCache cache(context, arrays, shape, {'r', combiner.kind, dtype, static_cast<int64_t>(axis_bits(axes))});
  if (combiner.is_plain() && cache.relaunch()) return;
  const ReduceSpaces spaces(arrays, shape, axes, combiner.keeps_order());
  const auto& [kept, line] = spaces;
  const bool needs_element = combiner.is_extreme() || combiner.family == Family::bound;
  if (line.size() == 0 && needs_element && !combiner.has_initial()) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{} of no elements has no value; the shape is {}", combiner.name(),
         describe(shape));
  }
  if (kept.size() == 0) return;
  ReducePlan plan = expression.graph == nullptr
                        ? plan_reduce(tuning, combiner, arrays, spaces, dtype)
                        : plan_as_stored(tuning, combiner, expression.stored_layout(), expression.dtype, dtype, axes);
  plan.tiles = divide_up(kept.runs(plan.kept_width()), plan.across);
  const int64_t state_size = combiner.state_size(dtype);
  const Operand scale = combiner.scale(line.size(), dtype);

  Launch launch(context, "reduce", "array/ops/reduce/reduce.cu", tuning.threads, arrays.need_wide_indices(shape));
  combiner.configure(launch, dtype);
  launch.define_type("Scale", scale.seen);
  const bool is_split = plan.splits > 1;
  const bool in_order = tuning.blocks_may_wait && tuning.starts_in_order;
  // The parts that a thread reads at once take registers from the whole kernel.
  const int64_t words = plan.kept_width() * divide_up(state_size, 4);
  ReduceSettings settings = settings_for(tuning, expression, spaces, plan);
  settings.ordered = combiner.kind == PK_REDUCE_CUSTOM;
  settings.is_split = is_split;
  settings.part_batch = plan.splits > plan.along ? std::clamp<int64_t>(8 / words, 1, 4) : 1;
  settings.blocks_may_wait = tuning.blocks_may_wait;
  settings.starts_in_order = in_order;
  launch.configure(settings);
  bind(launch, arrays, spaces, plan, tuning, dtype, false);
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
  launch.add_number("scale", scale.number, scale.seen);
  launch.add_array("partial_results", partial_results);
  launch.add_array("arrivals", counters);
  int64_t blocks = groups * plan.splits;
  if (const int64_t bits = line_outputs(arrays, line); bits != 0) {
    IterationSpace whole = arrays.space(shape, {}, true);
    whole.order_by(0);
    whole.merge();
    launch.define("PK_LINE_OUTPUTS", bits);
    launch.define("PK_WHOLE_RANK", whole.rank());
    launch.add_value("reducing_blocks", static_cast<unsigned>(blocks));
    launch.add_space("whole", whole);
    blocks += divide_up(whole.size(), tuning.threads);
  }
  launch.run(blocks);
  if (combiner.is_plain()) cache.keep(launch);
}

Array reduce(Context& context, const Combiner& combiner, Expression&& expression, const AxisList& axes,
             const Array* into, Array* values) {
  const pk_dtype dtype = combiner.prepare(expression, context.doubles());
  const Shape shape = expression.shape();
  const bool keeps_axes = (combiner.options.flags & PK_REDUCE_KEEP_AXES) != 0;
  const Shape kept = combiner.result_shape(shape, axes);
  Array result = context.target(into, combiner.result_type(dtype), kept);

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
  SmallVector<Array, 2> outputs = {context.readback(combiner.result_type(dtype))};
  if (combiner.is_extreme()) outputs.push_back(context.readback(dtype, value_word));
  launch_reduce(context, combiner, expression, dtype, shape, checked_axes(nullptr, 0, shape.size()), outputs);
  context.wait();
  if (!combiner.is_extreme()) return decode(context.readback_words().data(), outputs[0].dtype);
  *position = context.readback_words()[0];
  return decode(&context.readback_words()[value_word], dtype);
}

}  // namespace pk::array

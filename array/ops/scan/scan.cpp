#include "array/ops/scan/scan.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/scan/interface.hpp"
#include "array/plan/context.hpp"
#include "array/plan/launch.hpp"
#include "array/plan/launch_cache.hpp"
#include "array/plan/look_back.hpp"

namespace pk::array {
namespace {

// How threads share the work. scan.cu explains the names.
struct ScanPlan {
  bool columns = false;
  int64_t width = 1, rounds = 1, depth = 1;
  int64_t line_lanes = 1, line_warps = 1;

  int64_t tile_length() const { return width * line_lanes * rounds * line_warps; }
};

ScanPlan plan_for(const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& kept,
                  const IterationSpace& line, int64_t value_size) {
  const int64_t lanes = tuning.lanes();
  const int64_t warps = tuning.scan_threads / lanes;
  const int64_t length = line.size();
  const size_t out = arrays.size() - 1;
  int64_t items = tuning.scan_bytes / std::max<int64_t>(value_size, 4);
  // Smaller tiles spread a small array over more of the device.
  if (!tuning.serial() && kept.size() * length < tuning.units * tuning.scan_threads * items)
    items = std::max(items / 4, std::min<int64_t>(items, 2));

  ScanPlan plan{kept.size() > 1 && std::abs(kept.first().strides[out]) < std::abs(line.first().strides[out])};
  if (plan.columns) {
    const int64_t side_by_side = std::min(power_above(kept.first().length), tuning.serial() ? items / 32 : lanes);
    (tuning.serial() ? plan.depth : plan.line_lanes) = tuning.serial() ? side_by_side : lanes / side_by_side;
    // Several elements in a row spare shuffles.
    if (!tuning.serial() && arrays.allow_vectors(4, line, &kept))
      plan.width = std::min({int64_t{4}, items, power_above(length)});
  } else {
    const int64_t width = tuning.serial() ? std::min<int64_t>(power_above(length), 8)
                                          : std::min(16 / std::max(arrays.largest_element(), value_size), items);
    const bool is_whole = length % width == 0 || length > 8 * width;
    if (tuning.serial() || (is_whole && arrays.allow_vectors(width, line, &kept))) plan.width = width;
    plan.line_lanes = std::min(power_above(divide_up(length, plan.width)), lanes);
  }
  if (plan.width == 1 && plan.line_lanes > 1) items = std::min<int64_t>(items, tuning.scan_single_items);
  const int64_t most_rounds = std::max<int64_t>(items / plan.width / plan.depth, 1);
  const int64_t rounds = power_above(divide_up(length, plan.width * plan.line_lanes));
  plan.line_warps = std::min(divide_up(rounds, most_rounds), warps);
  plan.rounds = std::min(rounds, most_rounds);
  // Short lines leave room for more of them, where there are enough to go round.
  const int64_t lines = lanes / plan.line_lanes * plan.depth * (warps / plan.line_warps);
  if (tuning.serial() || kept.size() >= lines * tuning.blocks() * 2)
    plan.depth *=
        std::min<int64_t>(most_rounds / plan.rounds,
                          tuning.serial() ? 1024 : std::max<int64_t>(32 / std::max<int64_t>(value_size, 4), 4));
  return plan;
}

// Whether the largest operand lies along neither of a tile's directions, so that a map should bring it in order first.
bool reads_scattered(const KernelArrays& arrays, const IterationSpace& kept, const IterationSpace& line) {
  const size_t lead = arrays.largest_operand();
  const auto step_of = [&](const IterationSpace& space) { return std::abs(space.first().strides[lead]); };
  return kept.rank() > 1 && step_of(kept) >= 8 && step_of(line) >= 4 &&
         !same_elements(arrays[lead], arrays[arrays.size() - 1]);
}

// As in ScanArguments. The distance is 0 for lines that are too short or too many to gain.
struct Prefetch {
  int64_t distance, stride;

  Prefetch(const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& kept, const IterationSpace& line,
           int64_t tile_length) {
    const size_t lead = arrays.largest_operand();
    const int64_t step = std::abs(line.first().strides[lead]) * size_of(arrays[lead].dtype);
    // The bytes that pass through the cache, in the wider direction, for one place of all the lines.
    const int64_t fetched = std::max(kept.size() * arrays.largest_element(), std::min(step, cache_line_size));
    distance = tuning.prefetch_size / fetched / tile_length * tile_length;
    if (distance > line.size() / 8) distance = 0;
    stride = std::max<int64_t>(cache_line_size / std::max<int64_t>(step, 1), 1);
  }
};

struct ScanSpaces {
  IterationSpace kept, line;

  ScanSpaces(const KernelArrays& arrays, const Shape& shape, size_t axis)
      : kept(arrays.space(shape, {axis}, true)), line(arrays.space(shape, {axis})) {
    kept.order_by(arrays.size() - 1);
    kept.merge();
  }
};

// The output overlaps no operand, except element for element.
void launch_scan(Context& context, const Combiner& combiner, const Expression& expression, pk_dtype dtype, size_t axis,
                 const Array& output, bool exclusive) {
  if (output.size() == 0) return;
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, {&output, 1});
  const LaunchCache cache(context, arrays, output.shape,
                          {'s', combiner.kind, dtype, static_cast<int64_t>(axis), exclusive ? 1 : 0});
  if (combiner.is_plain() && cache.relaunch()) return;
  const auto [kept, line] = ScanSpaces(arrays, output.shape, axis);
  // A graph's values are combined just as they would be if they were stored.
  const Expression stored = expression.graph != nullptr ? Expression::of(expression.stored_layout()) : expression;
  const KernelArrays stored_arrays(stored, {&output, 1});
  const auto [stored_kept, stored_line] = ScanSpaces(stored_arrays, output.shape, axis);
  const int64_t value_size = size_of(widened(dtype));
  const ScanPlan plan = plan_for(tuning, stored_arrays, stored_kept, stored_line, value_size);
  if (reads_scattered(stored_arrays, stored_kept, stored_line) && output.dtype == dtype) {
    run_map(context, expression, {&output, 1}, output.shape);
    return launch_scan(context, combiner, Expression::of(output), dtype, axis, output, exclusive);
  }
  const int64_t lines = tuning.scan_threads / plan.line_lanes / plan.line_warps * plan.depth;
  const int64_t tiles = divide_up(line.size(), plan.tile_length());

  Launch launch(context, "scan", "array/ops/scan/scan.cu", tuning.scan_threads, arrays.need_wide_indices(output.shape));
  combiner.configure(launch, dtype);

  const int64_t held = tuning.scan_threads * plan.depth * plan.rounds * plan.width * std::max<int64_t>(value_size, 4);
  launch.bind(arrays, &line.first(), dtype);
  for (size_t slot = 0; slot < arrays.size() && !tuning.serial(); ++slot) {
    if (!arrays.allows_vectors(slot, plan.width, line, &kept)) launch.move_singly(slot);
  }
  const Prefetch prefetch(tuning, stored_arrays, stored_kept, stored_line, plan.tile_length());
  LookBack look_back(context, tuning.scan_threads, divide_up(kept.size(), lines), tiles, tiles > 1 ? lines : 0,
                     value_size);
  launch.configure(ScanSettings{.kept_rank = kept.rank(),
                                .width = plan.width,
                                .rounds = plan.rounds,
                                .depth = plan.depth,
                                .line_lanes = plan.line_lanes,
                                .line_warps = plan.line_warps,
                                .blocks_per_unit = std::clamp<int64_t>(tuning.scan_unit_bytes / held, 1, 3),
                                .columns = plan.columns,
                                .exclusive = exclusive,
                                .has_several_tiles = tiles > 1,
                                .prefetches = prefetch.distance != 0,
                                .look_back = look_back.settings()});
  const bool is_repeatable = combiner.is_plain() && look_back.has_one_launch();
  look_back.run(launch, [&] {
    launch.add_arguments<ScanArguments>([&](auto& arguments) {
      look_back.fill(launch, arguments.look_back);
      arguments.prefetch_distance = prefetch.distance;
      arguments.prefetch_stride = prefetch.stride;
      arguments.has_initial = combiner.has_initial();
    });
    launch.add_space("kept", kept);
    launch.add_space("line", line);
    combiner.add_initial(launch, dtype);
  });
  if (is_repeatable) cache.keep(launch);
}

}  // namespace

Array scan(Context& context, const Combiner& combiner, Expression&& expression, size_t axis, const Array* into) {
  if (!combiner.has_running_value()) fail(PK_ERROR_INVALID_ARGUMENT, "{} can't be scanned", combiner.name());
  const pk_dtype dtype = combiner.prepare(expression, context.doubles());
  const bool both_ends = (combiner.options.flags & PK_SCAN_BOTH_ENDS) != 0;
  Shape shape = expression.shape();
  const int64_t length = shape[axis];
  if (both_ends) ++shape[axis];
  Array result = context.target(into, dtype, shape);
  if (result.may_overlap_itself()) {
    const Array spare = context.allocate(result.dtype, shape);
    assign(context, result, scan(context, combiner, std::move(expression), axis, &spare));
    return result;
  }
  if (into != nullptr) separate_operands(context, expression, result, !both_ends);
  if (!both_ends) {
    launch_scan(context, combiner, expression, dtype, axis, result, (combiner.options.flags & PK_SCAN_EXCLUSIVE) != 0);
    return result;
  }
  launch_scan(context, combiner, expression, dtype, axis, result.slice(axis, 1, length), false);
  // An exclusive scan of one element gives what comes before all.
  const Expression anything{.operands = {Operand::of_number(pk_value_int(0), dtype)}};
  launch_scan(context, combiner, anything, dtype, axis, result.slice(axis, 0, 1), true);
  return result;
}

}  // namespace pk::array

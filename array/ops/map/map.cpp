#include "array/ops/map/map.hpp"

#include "array/plan/launch.hpp"
#include "array/plan/launch_cache.hpp"

namespace pk::array {
namespace {

// The operands that are better read along another axis than the space's first, and that axis.
struct Crossing {
  size_t axis = 0;
  int64_t staged = 0;  // a bit for each slot
  int64_t count = 0;
  int64_t element_size = 0;
};

Crossing find_crossing(const KernelArrays& arrays, const IterationSpace& space) {
  constexpr int64_t most_staged = 4;
  Crossing crossing;
  for (size_t slot = 0; slot < std::min<size_t>(arrays.expression().operands.size(), 32); ++slot) {
    const auto step = [&](size_t axis) { return std::abs(space.axes[axis].strides[slot]); };
    size_t fastest = 0;
    for (size_t axis = 1; axis < space.axes.size(); ++axis) {
      if (step(axis) != 0 && step(axis) < step(fastest)) fastest = axis;
    }
    if (!arrays.moves(slot) || fastest == 0 || (crossing.axis != 0 && fastest != crossing.axis)) continue;
    if (crossing.count == most_staged) break;
    crossing = {fastest, crossing.staged | int64_t{1} << slot, crossing.count + 1,
                std::max<int64_t>({crossing.element_size, size_of(arrays[slot].dtype), 4})};
  }
  return crossing;
}

// Moves axes from the front of `rest` to `side` while that is short, and they are the next in `slot`'s memory.
void lengthen(IterationSpace& side, IterationSpace& rest, size_t slot) {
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
bool run_tiled(Context& context, const KernelArrays& arrays, IterationSpace rest, const Crossing& crossing, bool wide,
               const LaunchCache& cache) {
  const Tuning& tuning = context.tuning();
  IterationSpace along{{rest.first()}};
  IterationSpace across{{rest.axes[crossing.axis]}};
  rest.axes.erase(crossing.axis);
  rest.axes.erase(0);
  const size_t written = arrays.expression().operands.size() - (arrays.outputs().empty() ? 1 : 0);
  const size_t read = log2_of(crossing.staged);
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

  Launch launch(context, "tiled_map", "array/ops/map/tiled_map.cu", tuning.threads, wide);
  launch.allow_faults();
  launch.configure(TiledMapSettings{.along_rank = along.rank(),
                                    .across_rank = across.rank(),
                                    .rest_rank = rest.rank(),
                                    .area = area,
                                    .staged = crossing.staged});
  launch.bind(arrays, nullptr);
  launch.add_arguments<TiledMapArguments>([&](auto& arguments) {
    arguments.along_bits = log2_of(along_side);
    arguments.across_bits = log2_of(across_side);
    set_divisor(arguments.along_tiles, along_tiles);
    set_divisor(arguments.across_tiles, across_tiles);
  });
  launch.add_space("along", along);
  launch.add_space("across", across);
  launch.add_space("rest", rest);
  launch.run(along_tiles * across_tiles * rest.size());
  cache.keep(launch);
  return true;
}

// How much a thread of a GPU does at once. A graph gets one way of moving elements, since each copy of it takes long to
// compile, and fewer elements the more registers they take.
MapSettings fused_settings(const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& space,
                           int64_t width) {
  int64_t bytes = 1;
  for (size_t slot = 0; slot < arrays.expression().operands.size(); ++slot) {
    if (arrays.expression().operands[slot].array.storage != nullptr && space.first().strides[slot] != 0)
      bytes += size_of(arrays[slot].dtype);
  }
  const int64_t weight = std::max(arrays.expression().graph->weight, 1);
  const int64_t items = power_below(std::min(tuning.map_weight / weight, 4 * tuning.map_words / bytes));
  // A small array should still reach every multiprocessor.
  const int64_t spread = power_below(space.size() / (tuning.units * tuning.threads));
  width = std::min(width, items);
  const int64_t rounds =
      std::clamp<int64_t>(std::min(items, spread) / width, 1, width > 1 ? tuning.map_rounds : tuning.map_single_rounds);
  return {.rank = space.rank(), .width = width, .rounds = rounds, .single_rounds = width > 1 ? 0 : rounds};
}

// Adds the blocks that copy `border` after `blocks` others.
int64_t add_border(Launch& launch, const Tuning& tuning, Border border, int64_t blocks) {
  int64_t count = 0;
  for (const Border::Axis& axis : border.axes) count += axis.count;
  border.first_block = blocks;
  border.share = tuning.serial() ? 4096 : tuning.threads;
  launch.add_value("border", border);
  return blocks + divide_up(count, border.share);
}

void launch_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape,
                bool in_order, const Border* border) {
  if (count_of(shape) == 0) return;
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, outputs);
  // With the outputs' layouts, these two tell the whole border.
  const LaunchCache cache(
      context, arrays, shape,
      {in_order ? 'o' : 'm', border != nullptr ? border->origin : 0, border != nullptr ? border->axes[0].gap : 0});
  if (cache.relaunch()) return;
  const bool wide = arrays.need_wide_indices(shape);
  IterationSpace space = arrays.space(shape, {}, true);
  if (!outputs.empty()) space.order_by(expression.operands.size());
  space.merge();
  const Crossing crossing = find_crossing(arrays, space);
  if (crossing.count != 0 && !in_order && border == nullptr && run_tiled(context, arrays, space, crossing, wide, cache))
    return;

  // A thread's strided run would spread a warp's accesses further still.
  const bool is_strided =
      std::ranges::any_of(space.first().strides, [](int64_t stride) { return std::abs(stride) > 1; });
  const int64_t width = is_strided && !tuning.serial() ? 1 : tuning.map_run_bytes / arrays.largest_element();
  const int64_t length = space.first().length;
  const bool in_vectors = tuning.serial() || (width > 1 && (space.rank() == 1 || length % width == 0) &&
                                              arrays.allow_vectors(width, space));
  // Narrow elements need more loads in flight.
  MapSettings settings{.rank = space.rank(),
                       .width = width,
                       .rounds = tuning.map_rounds,
                       .single_rounds = tuning.map_single_rounds * (arrays.largest_element() < 4 ? 2 : 1)};
  if (expression.graph != nullptr && !tuning.serial())
    settings = fused_settings(tuning, arrays, space, in_vectors ? width : 1);
  const int64_t run_length = in_vectors ? settings.width : 1;
  int64_t share = tuning.threads * (in_vectors ? settings.rounds : settings.single_rounds);
  if (tuning.serial()) share *= divide_up(width, length);
  if (in_order) share = space.runs(width);

  Launch launch(context, "map", "array/ops/map/map.cu", tuning.threads, wide);
  launch.allow_faults();
  launch.configure(settings);
  launch.bind(arrays, &space.first());
  launch.add_arguments(MapArguments{.share = static_cast<unsigned>(share), .in_vectors = in_vectors});
  launch.add_space("space", space, run_length);
  const int64_t blocks = divide_up(space.runs(run_length), share);
  launch.run(border != nullptr ? add_border(launch, tuning, *border, blocks) : blocks);
  cache.keep(launch);
}

}  // namespace

void run_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape,
             const Border* border) {
  launch_map(context, expression, outputs, shape, false, border);
}

void run_in_order(Context& context, const Expression& expression, const Shape& shape) {
  launch_map(context, expression, {}, shape, true, nullptr);
}

Array map(Context& context, const Expression& expression) {
  Array result = context.allocate(expression.dtype, expression.shape());
  run_map(context, expression, {&result, 1}, result.shape);
  return result;
}

}  // namespace pk::array

#include "array/ops/map/map.hpp"

#include "array/ops/map/interface.hpp"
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

void launch_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape,
                bool in_order) {
  if (count_of(shape) == 0) return;
  const Tuning& tuning = context.tuning();
  const KernelArrays arrays(expression, outputs);
  const LaunchCache cache(context, arrays, shape, {in_order ? 'o' : 'm'});
  if (cache.relaunch()) return;
  const bool wide = arrays.need_wide_indices(shape);
  IterationSpace space = arrays.space(shape, {}, true);
  if (!outputs.empty()) space.order_by(expression.operands.size());
  space.merge();
  const Crossing crossing = find_crossing(arrays, space);
  if (crossing.count != 0 && !in_order && run_tiled(context, arrays, space, crossing, wide, cache)) return;

  // A thread's strided run would spread a warp's accesses further still.
  const bool is_strided =
      std::ranges::any_of(space.first().strides, [](int64_t stride) { return std::abs(stride) > 1; });
  const int64_t width = is_strided && !tuning.serial() ? 1 : tuning.map_run_bytes / arrays.largest_element();
  const int64_t length = space.first().length;
  const bool in_vectors = tuning.serial() || (width > 1 && (space.rank() == 1 || length % width == 0) &&
                                              arrays.allow_vectors(width, space));
  // Narrow elements need more loads in flight.
  const int64_t single_rounds = tuning.map_single_rounds * (arrays.largest_element() < 4 ? 2 : 1);
  int64_t share = tuning.threads * (in_vectors ? tuning.map_rounds : single_rounds);
  if (tuning.serial()) share *= divide_up(width, length);
  if (in_order) share = space.runs(width);

  Launch launch(context, "map", "array/ops/map/map.cu", tuning.threads, wide);
  launch.allow_faults();
  launch.configure(
      MapSettings{.rank = space.rank(), .width = width, .rounds = tuning.map_rounds, .single_rounds = single_rounds});
  launch.bind(arrays, &space.first());
  launch.add_arguments(MapArguments{.share = static_cast<unsigned>(share), .in_vectors = in_vectors});
  launch.add_space("space", space, in_vectors ? width : 1);
  launch.run(divide_up(space.runs(in_vectors ? width : 1), share));
  cache.keep(launch);
}

}  // namespace

void run_map(Context& context, const Expression& expression, std::span<const Array> outputs, const Shape& shape) {
  launch_map(context, expression, outputs, shape, false);
}

void run_in_order(Context& context, const Expression& expression, const Shape& shape) {
  launch_map(context, expression, {}, shape, true);
}

Array map(Context& context, const Expression& expression) {
  Array result = context.allocate(expression.dtype, expression.shape());
  run_map(context, expression, {&result, 1}, result.shape);
  return result;
}

}  // namespace pk::array

#include "array/ops/tally/tally.hpp"

#include "array/ops/assign/assign.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {
namespace {

struct TallySizes {
  int64_t rounds;
  int64_t small_table_bytes;  // so many leave room for a multiprocessor's threads
  int64_t unit_table_bytes;   // of all blocks on a multiprocessor
  int64_t most_count_copies;  // integer atomics are native, and need fewer
  int64_t most_copies;
  int64_t least_share;  // of the elements, for a block
};

constexpr TallySizes gpu_sizes = {.rounds = 2,
                                  .small_table_bytes = 16 << 10,
                                  .unit_table_bytes = 192 << 10,
                                  .most_count_copies = 4,
                                  .most_copies = 32,
                                  .least_share = 4096};
constexpr TallySizes cpu_sizes = {.rounds = 1,
                                  .small_table_bytes = 16 << 10,
                                  .unit_table_bytes = 64 << 10,
                                  .most_count_copies = 1,
                                  .most_copies = 1,
                                  .least_share = 65536};

void launch_tally(Context& context, Update update, const Expression& expression, const Shape& shape, const Array& cells,
                  pk_dtype subtotal, int64_t spacing) {
  const int64_t size = count_of(shape), places = cells.size();
  if (size == 0 || places == 0) return;
  const Tuning& tuning = context.tuning();
  const TallySizes& sizes = tuning.serial() ? cpu_sizes : gpu_sizes;
  const KernelArrays arrays(expression, {});
  IterationSpace space = arrays.space(shape, {}, true);
  space.order_by(arrays.largest_operand());
  space.merge();
  const bool is_strided =
      std::ranges::any_of(space.first().strides, [](int64_t stride) { return std::abs(stride) > 1; });
  const int64_t width = is_strided && !tuning.serial()
                            ? 1
                            : tuning.map_run_bytes / std::max<int64_t>(arrays.largest_element(), sizeof(float));
  const bool in_vectors = tuning.serial() || (width > 1 && (space.rank() == 1 || space.first().length % width == 0) &&
                                              arrays.allow_vectors(width, space));

  const int64_t bytes = places * size_of(subtotal);
  const bool has_subtotals = update == Update::add && size_of(subtotal) >= 4 && bytes <= tuning.shared_size;
  const int64_t table_bytes =
      std::min(bytes <= sizes.small_table_bytes ? sizes.small_table_bytes : tuning.shared_size, tuning.shared_size);
  const int64_t most_copies =
      is_exact(subtotal) && size_of(subtotal) == 4 ? sizes.most_count_copies : sizes.most_copies;
  const int64_t copies = std::min(power_below(table_bytes / bytes), most_copies);
  // A block's share must outweigh the handing in of its subtotals. A lone thread without them has the cells to itself.
  int64_t blocks = std::min(divide_up(size, sizes.least_share), tuning.serial() ? 1 : tuning.blocks());
  if (has_subtotals) {
    const int64_t resident = std::min(tuning.blocks(), tuning.units * (sizes.unit_table_bytes / table_bytes));
    blocks = std::min(divide_up(size, std::max(sizes.least_share, 2 * places)), resident);
    blocks = std::max(blocks, divide_up(size, INT32_MAX));
  }

  Launch launch(context, "tally", "array/ops/tally/tally.cu", tuning.threads, arrays.need_wide_indices(shape));
  launch.define_type("Cell", cells.dtype);
  launch.define_type("Subtotal", subtotal);
  launch.configure(TallySettings{.update = update,
                                 .rank = space.rank(),
                                 .width = width,
                                 .rounds = sizes.rounds,
                                 .subtotals = has_subtotals ? table_bytes / size_of(subtotal) : 0,
                                 .spacing = spacing});
  launch.bind(arrays, &space.first());
  launch.add_arguments(TallyArguments{.places = static_cast<unsigned>(has_subtotals ? places : 0),
                                      .copy_bits = static_cast<unsigned>(log2_of(copies)),
                                      .in_vectors = in_vectors});
  launch.add_space("space", space, in_vectors ? width : 1);
  launch.add_array("cells", cells);
  launch.run(blocks);
}

}  // namespace

void tally(Context& context, Update update, const Expression& expression, const Shape& shape, const Array& cells) {
  launch_tally(context, update, expression, shape, cells, cells.dtype, 1);
}

Array count_places(Context& context, const Expression& expression, const Shape& shape, int64_t places) {
  Array counts = context.allocate(PK_DTYPE_INT64, {places});
  assign(context, counts, pk_value_int(0));
  // Counts that fit the lower halves need no 64-bit atomics.
  const bool fits = count_of(shape) <= UINT32_MAX;
  launch_tally(context, Update::add, expression, shape, fits ? counts.with_type(PK_DTYPE_UINT32) : counts,
               PK_DTYPE_UINT32, fits ? 2 : 1);
  return counts;
}

}  // namespace pk::array

#include "array/ops/rank/select.hpp"

#include "array/ops/copy/copy.hpp"
#include "array/ops/rank/interface.hpp"
#include "array/ops/sort/job.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {
namespace {

struct SelectSizes {
  int64_t rounds;
  int64_t shortest_line;  // a shorter one is sorted sooner than its digits' counters are cleared and searched
  int64_t long_line;      // from here on, the fewer passes of long digits outweigh their counters
  int64_t least_share;    // of a line, for a block
};

constexpr SelectSizes gpu_sizes = {.rounds = 8, .shortest_line = 1025, .long_line = 8192, .least_share = 4096};
constexpr SelectSizes cpu_sizes = {.rounds = 1, .shortest_line = 257, .long_line = 8192, .least_share = 65536};
constexpr int64_t short_digit_bits = 8, long_digit_bits = 11;

const SelectSizes& sizes_for(const Tuning& tuning) { return tuning.serial() ? cpu_sizes : gpu_sizes; }

int64_t parts_of(const Tuning& tuning, const Array& lines) {
  return std::max<int64_t>(std::min(tuning.blocks() / lines.shape[0], lines.shape[1] / sizes_for(tuning).least_share),
                           1);
}

// With the zeros apart, a key can be told from its place in the order.
KeyOrder order_of(const Array& lines) { return SortJob{lines, 1, PK_SORT_SIGNED_ZEROS}.key_order(); }

}  // namespace

Array as_lines(Context& context, const Array& array, const AxisList& axes) {
  AxisList order;
  Shape sides = {1, 1};
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    sides[contains(axes, axis) ? 1 : 0] *= array.shape[axis];
    if (!contains(axes, axis)) order.push_back(axis);
  }
  order.append(axes);
  return *contiguous(context, array.transpose(order)).reshape(sides);
}

bool is_worth_selecting(const Tuning& tuning, pk_dtype dtype, int64_t length, size_t ranks) {
  return !is_complex(dtype) && ranks <= most_ranks && length >= sizes_for(tuning).shortest_line &&
         !needs_wide_indices(length);
}

Array select_ranks(Context& context, const Array& lines, std::span<const int64_t> ranks) {
  const Tuning& tuning = context.tuning();
  const SelectSizes& sizes = sizes_for(tuning);
  const int64_t line_count = lines.shape[0], length = lines.shape[1], rank_count = std::ssize(ranks);
  const int64_t key_bits = int64_t{8} * size_of(lines.dtype);
  const bool has_long_digits = key_bits >= 32 && length >= sizes.long_line &&
                               (rank_count * int64_t{sizeof(unsigned)} << long_digit_bits) < tuning.shared_size;
  const int64_t digit_bits = has_long_digits ? long_digit_bits : short_digit_bits;
  const int64_t passes = divide_up(key_bits, digit_bits), parts = parts_of(tuning, lines);
  const int64_t passes_at_once = parts == 1 ? passes : 1;

  Array found = context.allocate(lines.dtype, {line_count, rank_count});
  // It is never null, since Mesa's software driver loads a uniform address even in a branch that no thread takes.
  const Array rests = context.allocate(PK_DTYPE_UINT32, found.shape);
  const Array counters = parts > 1 ? context.counters(line_count * ((rank_count << digit_bits) + 1)) : Array();
  Launch launch(context, "select", "array/ops/rank/select.cu", tuning.threads, false);
  launch.define_type("Key", raw_type(lines.dtype));
  launch.configure(
      SelectSettings{.order = order_of(lines), .ranks = rank_count, .digit_bits = digit_bits, .rounds = sizes.rounds});
  SelectArguments arguments{.length = static_cast<unsigned>(length), .parts = static_cast<unsigned>(parts)};
  std::ranges::copy(ranks, arguments.ranks);
  for (int64_t pass = 0; pass < passes; pass += passes_at_once) {
    arguments.first_pass = pass;
    arguments.end_pass = pass + passes_at_once;
    launch.clear_arguments();
    launch.add_arguments(arguments);
    launch.add_array("keys", lines);
    launch.add_array("found", found);
    launch.add_array("rests", rests);
    launch.add_array("counters", counters);
    launch.run(line_count * parts);
  }
  return found;
}

void partition(Context& context, const Array& lines, const Array& pivots, const Array& values, const Array& positions) {
  const Tuning& tuning = context.tuning();
  const int64_t rounds = sizes_for(tuning).rounds, length = lines.shape[1], parts = parts_of(tuning, lines);
  const int64_t warps = tuning.threads / tuning.lanes(), batch = tuning.lanes() * rounds;
  const int64_t span = divide_up(length, parts * warps * batch) * batch;
  const Array counts = context.allocate(PK_DTYPE_UINT32, {lines.shape[0], parts, warps + 1, 2});
  Launch launch(context, "partition", "array/ops/rank/partition.cu", tuning.threads, false);
  launch.define_type("Key", raw_type(lines.dtype));
  launch.configure(PartitionSettings{.order = order_of(lines),
                                     .rounds = rounds,
                                     .gives_keys = values.storage != nullptr,
                                     .gives_positions = positions.storage != nullptr});
  for (const bool counts_only : {true, false}) {
    launch.clear_arguments();
    launch.add_arguments(PartitionArguments{.length = static_cast<unsigned>(length),
                                            .parts = static_cast<unsigned>(parts),
                                            .span = static_cast<unsigned>(span),
                                            .counts_only = counts_only});
    launch.add_array("keys", lines);
    launch.add_array("pivots", pivots);
    launch.add_array("counts", counts);
    launch.add_array("moved", values);
    launch.add_array("positions", positions);
    launch.run(lines.shape[0] * parts);
  }
}

}  // namespace pk::array

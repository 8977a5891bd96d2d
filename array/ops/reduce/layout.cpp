#include "array/ops/reduce/layout.hpp"

namespace pk::array {
namespace {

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

int64_t widest_run(const ReducePlan& plan, const KernelArrays& arrays, int64_t line_length, int64_t state_size,
                   int64_t result_size) {
  const int64_t width = std::min(16 / arrays.largest_element(false),
                                 plan.sums_narrow && !plan.columns ? 16 : power_below(64 / state_size));
  // A thread stores its results singly, which shows where they come from few elements.
  const int64_t stored =
      power_below(8 * std::max<int64_t>(line_length, 2) / std::max(arrays.largest_element(false), result_size));
  return plan.columns ? std::min(width, stored) : width;
}

void choose_width(ReducePlan& plan, const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& kept,
                  const IterationSpace& line, int64_t state_size, int64_t result_size) {
  if (tuning.serial()) return void(plan.width = plan.columns ? 512 : 32);
  const IterationSpace& along = plan.columns ? kept : line;
  const int64_t length = along.first().length;
  const int64_t step = along.first().strides[arrays.largest_operand()];
  if (std::abs(step) != 1 && !(has_tiny_lines(kept, line) && std::abs(step) == line.size())) return;
  const bool can_split_head = !plan.columns && line.rank() == 1 && step == 1 && arrays.reads_only_first();
  for (plan.width = widest_run(plan, arrays, line.size(), state_size, result_size); plan.width > 1; plan.width /= 2) {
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

}  // namespace

ReduceSpaces::ReduceSpaces(const KernelArrays& arrays, const Shape& shape, const AxisList& axes, bool keeps_order)
    : kept(arrays.space(shape, axes, true)), line(arrays.space(shape, axes)) {
  const size_t lead = arrays.largest_operand();
  kept.order_by(lead);
  kept.merge();
  if (!keeps_order) line.order_by(lead);
  line.merge();
}

ReducePlan plan_reduce(const Tuning& tuning, const Combiner& combiner, const KernelArrays& arrays,
                       const ReduceSpaces& spaces, pk_dtype dtype) {
  const auto& [kept, line] = spaces;
  const pk_dtype elements = arrays.expression().dtype;
  ReducePlan plan{reads_columns(tuning, kept, line, arrays.largest_operand())};
  const bool adds = combiner.kind == PK_REDUCE_SUM || combiner.kind == PK_REDUCE_COUNT;
  plan.sums_narrow = adds && !tuning.serial() && is_integer(dtype) && size_of(dtype) == 8 && is_exact(elements) &&
                     size_of(elements) <= 2;
  choose_width(plan, tuning, arrays, kept, line, combiner.state_size(dtype), size_of(combiner.result_type(dtype)));
  const int64_t results = kept.runs(plan.kept_width());
  const int64_t runs = line.runs(plan.line_width());
  choose_rounds(plan, tuning, runs);
  choose_threads(plan, tuning, results, runs, plan.width * arrays.largest_element(false));
  choose_blocks(plan, tuning, results, runs);
  return plan;
}

ReducePlan plan_as_stored(const Tuning& tuning, const Combiner& combiner, const Array& layout, pk_dtype elements,
                          pk_dtype dtype, const AxisList& axes) {
  const Expression expression = Expression::of(layout, elements);
  Array results{.shape = layout.shape};
  for (const size_t axis : axes) results.shape[axis] = 1;
  results.strides = row_major_strides(results.shape, 1);
  const KernelArrays arrays(expression, {&results, 1});
  return plan_reduce(tuning, combiner, arrays, {arrays, layout.shape, axes, combiner.keeps_order()}, dtype);
}

}  // namespace pk::array

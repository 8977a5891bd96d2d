// Convolutions and correlations of vectors.
#include <polykern/algorithms.h>

#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/ops/signal/interface.hpp"

using namespace pk::array;

namespace {

struct ConvolveSizes {
  int64_t items, few_items;  // the second where shared memory is short
  int64_t chunk;             // a multiple of both, and with several threads no more than those
  int64_t least_share;       // of the taps, for a block
  int64_t few_results;       // so many are reductions
};

constexpr ConvolveSizes gpu_sizes = {.items = 9, .few_items = 1, .chunk = 252, .least_share = 1008, .few_results = 256};
constexpr ConvolveSizes cpu_sizes = {
    .items = 1024, .few_items = 1024, .chunk = 256, .least_share = 4096, .few_results = 16};

// Result i starts at signal[start + i].
Array slide(Context& context, const Array& signal, const Array& taps, int64_t start, int64_t count, pk_dtype dtype) {
  const Tuning& tuning = context.tuning();
  const ConvolveSizes& sizes = tuning.serial() ? cpu_sizes : gpu_sizes;
  const pk_dtype work = is_exact(dtype) && size_of(dtype) < 4 ? pk_dtype{PK_DTYPE_INT32} : widened(dtype);
  Combiner sum(PK_REDUCE_SUM);
  sum.options.dtype = work;
  const auto as_result = [&](const Array& sums) { return work == dtype ? sums : copy(context, sums, dtype); };
  if (count <= sizes.few_results && start == 0 && count + taps.size() == signal.size() + 1) {
    Array windows = signal.slice(0, 0, count).expand(1, taps.size());
    windows.strides[1] = signal.strides[0];
    return as_result(reduce(context, sum,
                            {.code = "multiply(x, y)",
                             .operands = {Operand::elements(windows, work), Operand::elements(taps, work)},
                             .dtype = work},
                            {1}));
  }
  const bool has_room = (sizes.items + 2) * tuning.threads * size_of(work) <= tuning.shared_size;
  const int64_t items = has_room ? sizes.items : sizes.few_items;
  const int64_t tiles = divide_up(count, tuning.threads * items);
  const int64_t rows = std::max<int64_t>(std::min(tuning.blocks() / tiles, taps.size() / sizes.least_share), 1);
  const Array results = context.allocate(rows == 1 ? dtype : work, {rows, count});
  const Array line = contiguous(context, signal);
  Launch launch(context, "convolve", "array/ops/signal/convolve.cu", tuning.threads, false);
  launch.define_type("Signal", signal.dtype);
  launch.define_type("Tap", taps.dtype);
  launch.define_type("Work", work);
  launch.define_type("Stored", results.dtype);
  launch.configure(ConvolveSettings{.items = items, .chunk = sizes.chunk});
  launch.add_arguments(ConvolveArguments{.length = signal.size(),
                                         .tap_count = taps.size(),
                                         .result_count = count,
                                         .start = start,
                                         .tap_stride = taps.strides[0] / size_of(taps.dtype),
                                         .share = divide_up(taps.size(), rows),
                                         .tiles = static_cast<unsigned>(tiles)});
  launch.add_array("signal", line);
  launch.add_array("taps", taps);
  launch.add_array("results", results);
  launch.run(rows * tiles);
  return rows == 1 ? results.pick(0, 0) : as_result(reduce(context, sum, Expression::of(results), {0}));
}

Array convolve(Context& context, Array first, Array second, pk_overlap overlap, bool correlates) {
  if (overlap > PK_OVERLAP_VALID)
    fail(PK_ERROR_INVALID_ARGUMENT, "{} is no overlap; pass one of PK_OVERLAP_*", overlap);
  Promotion promotion(context.doubles());
  for (const Array* vector : {&first, &second}) {
    if (vector->rank() != 1 || vector->size() == 0)
      fail(PK_ERROR_INVALID_ARGUMENT, "an operand has the shape {}; pass a vector with elements",
           describe(vector->shape));
    promotion.add(vector->dtype);
  }
  if (correlates && is_complex(second.dtype))
    second = map(context, {.code = "conjugate(x)", .operands = {Operand::elements(second)}, .dtype = second.dtype});
  if (correlates) second = second.flip(0);
  const bool swaps = second.size() > first.size();
  if (swaps) std::swap(first, second);
  const int64_t length = first.size(), taps = second.size();
  // Where an even number of taps has no middle, NumPy leans to the side that depends on these.
  const int64_t middle = correlates && swaps ? (taps - 1) / 2 : taps / 2;
  const int64_t before = overlap == PK_OVERLAP_FULL ? taps - 1 : overlap == PK_OVERLAP_SAME ? middle : 0;
  const int64_t count = overlap == PK_OVERLAP_SAME ? length : length - taps + 1 + 2 * before;
  return slide(context, first, second.flip(0), -before, count, promotion.result());
}

}  // namespace

pk_status pk_array_convolve(pk_queue queue, pk_array first, pk_array second, pk_overlap overlap, pk_array* result) {
  return make_array(__func__, result, [&] {
    return convolve(LockedContext(queue), array_of(first, "first"), array_of(second, "second"), overlap, false);
  });
}

pk_status pk_array_correlate(pk_queue queue, pk_array first, pk_array second, pk_overlap overlap, pk_array* result) {
  return make_array(__func__, result, [&] {
    return convolve(LockedContext(queue), array_of(first, "first"), array_of(second, "second"), overlap, true);
  });
}

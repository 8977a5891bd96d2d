// The public functions that count elements by bins.
#include <polykern/algorithms.h>

#include <cmath>

#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/ops/tally/tally.hpp"

using namespace pk::array;

namespace {

constexpr const char* bins_header = "array/ops/tally/bins.cuh";

// The least and the greatest element, with one wait.
std::array<pk_value, 2> bounds_of(Context& context, const Array& array) {
  const AxisList all = checked_axes(nullptr, 0, array.rank());
  const Array least = context.readback(array.dtype, 0), greatest = context.readback(array.dtype, 1);
  reduce(context, Combiner(PK_REDUCE_MIN), Expression::of(array), all, &least);
  reduce(context, Combiner(PK_REDUCE_MAX), Expression::of(array), all, &greatest);
  context.wait();
  const std::span words = context.readback_words();
  return {decode(words.data(), array.dtype), decode(&words[1], array.dtype)};
}

// The elements to count, and their weights if they have any.
struct Sample {
  Sample(pk_array handle, pk_array given_weights) : array(array_of(handle)) {
    if (is_complex(array.dtype))
      fail(PK_ERROR_INVALID_TYPE, "{} has no order to count by; pass real numbers", name_of(array.dtype));
    if (given_weights == nullptr) return;
    weights = array_of(given_weights, "weights");
    if (weights->shape != array.shape) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the weights have the shape {} and the array {}; they must be equal",
           describe(weights->shape), describe(array.shape));
    }
  }

  // `place` gives each element's bin. The weights are added in the widest type of `dtype`'s kind.
  Array totals(Context& context, Expression place, int64_t bins, pk_dtype dtype) const {
    const std::string code = text("both({}, {})", place.code, weights ? "weight" : "1U");
    const std::string names = text("{}{}", place.names, weights ? ", weight" : "");
    place.code = code.c_str();
    place.names = names.c_str();
    if (!weights) return count_places(context, place, array.shape, bins);
    const pk_dtype widest = is_exact(dtype)     ? PK_DTYPE_INT64
                            : is_complex(dtype) ? PK_DTYPE_COMPLEX128
                                                : PK_DTYPE_FLOAT64;
    const Array sums = context.allocate(available(widest, context.doubles()), {bins});
    assign(context, sums, pk_value_int(0));
    place.operands.push_back(Operand::elements(*weights, sums.dtype));
    tally(context, Update::add, place, array.shape, sums);
    return sums.dtype == dtype ? sums : copy(context, sums, dtype);
  }

  pk_dtype weight_type() const { return weights ? weights->dtype : pk_dtype{PK_DTYPE_INT64}; }

  Array array;
  std::optional<Array> weights;
};

// As in NumPy, the steps between the elements' own bounds have the elements' precision.
struct EvenBins {
  EvenBins(Context& context, const Array& array, int64_t count, const double* range)
      : count(count),
        edge(is_exact(array.dtype) ? default_float(context.doubles()) : array.dtype),
        work(range != nullptr ? default_float(context.doubles()) : widened(edge)) {
    if (count < 1 || count >= INT32_MAX)
      fail(PK_ERROR_INVALID_ARGUMENT, "there are {} bins; pass from 1 to {}", count, INT32_MAX - 1);
    if (range != nullptr) {
      first = range[0], last = range[1];
    } else if (array.size() != 0) {
      const auto [least, greatest] = bounds_of(context, array);
      first = real_of(least), last = real_of(greatest);
    }
    const double least = first, greatest = last;
    if (first == last) first = rounded(first - 0.5), last = rounded(last + 0.5);
    if (!std::isfinite(rounded(last - first)) || first >= last) {
      fail(PK_ERROR_INVALID_ARGUMENT, "no even bins lie from {} to {}; pass a finite range that ascends", least,
           greatest);
    }
  }

  double rounded(double number) const { return work == PK_DTYPE_FLOAT32 ? static_cast<float>(number) : number; }

  Expression over(const char* code, const Operand& x) const {
    const auto number = [&](double value) { return Operand::of_number(pk_value_float(rounded(value)), work); };
    const double step = rounded(last - first) / static_cast<double>(count);
    return {.code = code,
            .operands = {x, number(first), number(last), number(step), number(1 / step),
                         Operand::of_number(pk_value_int(count), PK_DTYPE_INT32)},
            .names = "x, first, last, step, scale, bins",
            .header = bins_header};
  }

  int64_t count;
  pk_dtype edge, work;
  double first = 0, last = 1;
};

}  // namespace

pk_status pk_array_bincount(pk_queue queue, pk_array array, pk_array weights, int64_t least_length, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const Sample sample(array, weights);
    const Array& numbers = sample.array;
    if (numbers.rank() != 1)
      fail(PK_ERROR_INVALID_ARGUMENT, "the array has the shape {}; pass a vector", describe(numbers.shape));
    if (!is_exact(numbers.dtype) && numbers.size() != 0)
      fail(PK_ERROR_INVALID_TYPE, "the array is {}; pass integers", name_of(numbers.dtype));
    if (is_complex(sample.weight_type())) fail(PK_ERROR_INVALID_TYPE, "the weights are complex; pass real ones");
    if (least_length < 0) fail(PK_ERROR_INVALID_ARGUMENT, "the least length is {}; pass 0 or more", least_length);
    int64_t length = least_length;
    if (numbers.size() != 0) {
      const auto [least, greatest] = bounds_of(context, numbers);
      if (real_of(least) < 0)
        fail(PK_ERROR_INVALID_ARGUMENT, "the array holds {}; only numbers from 0 on have a bin", least.integer);
      length = std::max<int64_t>(length, std::min<uint64_t>(greatest.integer, INT64_MAX - 1) + 1);
    }
    return sample.totals(context, {.operands = {Operand::elements(numbers, PK_DTYPE_INT64)}, .names = "x"}, length,
                         default_float(context->doubles()));
  });
}

pk_status pk_array_histogram(pk_queue queue, pk_array array, pk_array weights, int64_t bins, const double* range,
                             pk_array* totals, pk_array* edges) {
  return named_guard(__func__, [&] {
    clear(totals, edges);
    const LockedContext context(queue);
    const Sample sample(array, weights);
    const EvenBins even(context, sample.array, bins, range);
    const char* edge = type_of(even.edge).spelling;
    Array counted;
    if (totals != nullptr) {
      const std::string code = text("even_bin<{}>(x, first, last, step, scale, bins)", edge);
      counted = sample.totals(context, even.over(code.c_str(), Operand::elements(sample.array, even.edge)), bins,
                              sample.weight_type());
    }
    if (edges != nullptr) {
      const std::string code = text("x < bins ? even_edge<{0}>(x, first, step) : as<{0}>(last)", edge);
      Expression steps = even.over(code.c_str(), Operand::position({bins + 1}, 0));
      steps.dtype = even.edge;
      *edges = handle_for(map(context, steps));
    }
    if (totals != nullptr) *totals = handle_for(counted);
  });
}

pk_status pk_array_histogram_between(pk_queue queue, pk_array array, pk_array weights, pk_array edges,
                                     pk_array* totals) {
  return make_array(__func__, totals, [&] {
    const LockedContext context(queue);
    const Sample sample(array, weights);
    const Array given = array_of(edges, "edges");
    if (given.rank() != 1 || given.size() < 2 || is_complex(given.dtype)) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the edges are {} of shape {}; pass a vector of two or more real numbers",
           name_of(given.dtype), describe(given.shape));
    }
    const int64_t bins = given.size() - 1;
    Expression ascends{
        .code = "x <= y",
        .operands = {Operand::elements(given.slice(0, 0, bins)), Operand::elements(given.slice(0, 1, bins))},
        .dtype = PK_DTYPE_BOOL};
    if (reduce_to_host(context, Combiner(PK_REDUCE_ALL), std::move(ascends)).integer == 0)
      fail(PK_ERROR_INVALID_ARGUMENT, "the edges of the bins do not ascend; sort them");
    Promotion promotion(context->doubles());
    promotion.add(given.dtype);
    promotion.add(sample.array.dtype);
    const pk_dtype common = promotion.result();
    const Array line = given.dtype == common ? contiguous(context, given) : copy(context, given, common);
    return sample.totals(
        context,
        {.code = "bin_between(x, edges, bins)",
         .operands = {Operand::elements(sample.array, common), Operand::table(line.pick(0, 0)), Operand::integer(bins)},
         .names = "x, edges, bins",
         .header = bins_header},
        bins, sample.weight_type());
  });
}

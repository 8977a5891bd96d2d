// The public functions that need some ranks of each line, and not its whole order.
#include <polykern/algorithms.h>

#include <cmath>
#include <vector>

#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/rank/interface.hpp"
#include "array/ops/rank/select.hpp"
#include "array/ops/sort/sort.hpp"

using namespace pk::array;

namespace {

struct Method {
  pk_quantile_method key;
  Estimator<double> estimator;
  bool picks = false;  // one of the elements
};

// Those of Hyndman and Fan's "Sample quantiles in statistical packages", with ranks from 0.
constexpr ConstantTable methods = std::to_array<Method>({
    {PK_QUANTILE_LINEAR, {-1, 0, Rounding::none}},
    {PK_QUANTILE_MIDPOINT, {-1, 0, Rounding::halfway}},
    {PK_QUANTILE_HAZEN, {0, -0.5, Rounding::none}},
    {PK_QUANTILE_WEIBULL, {1, -1, Rounding::none}},
    {PK_QUANTILE_MEDIAN_UNBIASED, {1.0 / 3, -2.0 / 3, Rounding::none}},
    {PK_QUANTILE_NORMAL_UNBIASED, {0.25, -0.625, Rounding::none}},
    {PK_QUANTILE_INTERPOLATED_INVERTED_CDF, {0, -1, Rounding::none}},
    {PK_QUANTILE_AVERAGED_INVERTED_CDF, {0, -1, Rounding::averaged}},
    {PK_QUANTILE_LOWER, {-1, 0, Rounding::down}, true},
    {PK_QUANTILE_HIGHER, {-1, 0, Rounding::up}, true},
    {PK_QUANTILE_NEAREST, {-1, 0, Rounding::nearest}, true},
    {PK_QUANTILE_INVERTED_CDF, {0, -1, Rounding::up}, true},
    {PK_QUANTILE_CLOSEST_OBSERVATION, {0, -1, Rounding::nearest_odd}, true},
});

// A number for each quantile. The queue must not be locked.
template <class T>
Operand column_of(pk_queue queue, pk_dtype dtype, const std::vector<T>& numbers) {
  if (numbers.size() == 1) {
    return Operand::of_number(std::is_integral_v<T> ? pk_value_int(numbers[0]) : pk_value_float(numbers[0]), dtype);
  }
  const std::vector<float> singles(numbers.begin(), numbers.end());
  const void* host = dtype == PK_DTYPE_FLOAT32 ? static_cast<const void*>(singles.data()) : numbers.data();
  const std::array<int64_t, 2> shape = {std::ssize(numbers), 1};
  return Operand::elements(
      array_of(make<pk_array>(pk_array_from_host, queue, dtype, shape.data(), 2, host, nullptr).get()));
}

Array sorted_lines(Context& context, const Array& lines) {
  Array sorted = context.allocate(lines.dtype, lines.shape);
  run_sort(context, {lines, 1, 0, sorted});
  return sorted;
}

class Quantiles {
 public:
  Quantiles(pk_queue queue, const Array& array, std::span<const double> fractions, const pk_quantile_options& options)
      : queue_(queue),
        array_(array),
        axes_(checked_axes(options.axes, options.axis_count, array.rank())),
        fractions_(fractions.begin(), fractions.end()),
        shape_{std::ssize(fractions)},
        skips_nan_((options.flags & PK_QUANTILE_SKIP_NAN) != 0 && !is_exact(array.dtype)) {
    check_flags(options.flags, PK_QUANTILE_KEEP_AXES | PK_QUANTILE_SKIP_NAN);
    if (!methods.contains(options.method))
      fail(PK_ERROR_INVALID_ARGUMENT, "{} is no method; pass one of PK_QUANTILE_*", options.method);
    if (is_complex(array.dtype))
      fail(PK_ERROR_INVALID_TYPE, "{} has no quantiles; pass real numbers", name_of(array.dtype));
    if (options.dtype != PK_DTYPE_AUTO && kind_of(options.dtype) != PK_VALUE_FLOAT)
      fail(PK_ERROR_INVALID_TYPE, "a quantile can't be estimated in {}; use a float type", name_of(options.dtype));
    for (const double fraction : fractions) {
      if (!(fraction >= 0 && fraction <= 1))
        fail(PK_ERROR_INVALID_ARGUMENT, "there is no quantile at {}; pass a fraction from 0 to 1", fraction);
    }
    for (size_t axis = 0; axis < array.rank(); ++axis) {
      const bool is_reduced = contains(axes_, axis);
      if (is_reduced) length_ *= array.shape[axis];
      if (!is_reduced || (options.flags & PK_QUANTILE_KEEP_AXES) != 0)
        shape_.push_back(is_reduced ? 1 : array.shape[axis]);
    }
    check_size(shape_);
    estimator_ = methods[options.method].estimator;
    tuning_ = LockedContext(queue)->tuning();
    real_ = default_float(tuning_.doubles);
    const bool picks = methods[options.method].picks && length_ != 0;
    dtype_ = picks                            ? array.dtype
             : options.dtype != PK_DTYPE_AUTO ? options.dtype
             : is_exact(array.dtype)          ? real_
                                              : array.dtype;
  }

  Array compute() const {
    if (count_of(shape_) != 0 && length_ != 0) return skips_nan_ ? of_numbers() : of_all();
    const LockedContext context(queue_);
    Array result = context->allocate(dtype_, shape_);
    if (length_ == 0) assign(context, result, pk_value_float(NAN));
    return result;
  }

 private:
  // The ranks are known here. Beside them comes the last, which shows whether a line has a NaN.
  Array of_all() const {
    const bool selects = is_worth_selecting(tuning_, array_.dtype, length_, 2 * fractions_.size() + 1);
    std::vector<int64_t> wanted, lowers, uppers;
    std::vector<double> weights;
    for (const double fraction : fractions_) {
      const auto [lower, upper, weight] = ranks_of(estimator_, length_, fraction);
      lowers.push_back(selects ? std::ssize(wanted) : lower);
      uppers.push_back(selects ? std::ssize(wanted) + 1 : upper);
      weights.push_back(weight);
      wanted.insert(wanted.end(), {lower, upper});
    }
    wanted.push_back(length_ - 1);
    const std::array ranks = {column_of(queue_, PK_DTYPE_INT64, lowers), column_of(queue_, PK_DTYPE_INT64, uppers),
                              column_of(queue_, real_, weights)};
    const LockedContext context(queue_);
    const Array lines = as_lines(context, array_, axes_);
    return finish(context, selects ? select_ranks(context, lines, wanted) : sorted_lines(context, lines),
                  "quantile_of<{}>(sorted, length - 1, lower, upper, weight)", "sorted, length, lower, upper, weight",
                  ranks);
  }

  // Each line has its own count of numbers, and so its own ranks.
  Array of_numbers() const {
    const std::array ranks = {column_of(queue_, real_, fractions_),
                              Operand::of_number(pk_value_float(estimator_.count_shift), real_),
                              Operand::of_number(pk_value_float(estimator_.shift), real_),
                              Operand::integer(static_cast<int64_t>(estimator_.rounding))};
    const LockedContext context(queue_);
    return finish(context, sorted_lines(context, as_lines(context, array_, axes_)),
                  "quantile_of_numbers<{}>(sorted, length, fraction, count_shift, shift, rounding)",
                  "sorted, length, fraction, count_shift, shift, rounding", ranks);
  }

  Array finish(Context& context, const Array& sorted, const char* pattern, const char* names,
               std::span<const Operand> ranks) const {
    const std::string work = text("Wide<{}>", type_of(dtype_).spelling);
    const std::string code = format_text(pattern, fmt::make_format_args(work));
    Expression expression{.code = code.c_str(),
                          .operands = {Operand::table(sorted.pick(1, 0)), Operand::integer(sorted.shape[1])},
                          .dtype = dtype_,
                          .names = names,
                          .header = "array/ops/rank/quantile.cuh"};
    expression.operands.append(ranks);
    return *map(context, expression).reshape(shape_);
  }

  pk_queue queue_;
  Array array_;
  AxisList axes_;
  std::vector<double> fractions_;
  Shape shape_;
  bool skips_nan_;
  int64_t length_ = 1;
  Estimator<double> estimator_{};
  Tuning tuning_{};
  pk_dtype real_, dtype_;
};

}  // namespace

pk_status pk_array_quantile(pk_queue queue, pk_array array, const double* fractions, uint32_t count,
                            const pk_quantile_options* options, pk_array* result) {
  return make_array(__func__, result, [&] {
    return Quantiles(queue, array_of(array), required_array(fractions, count, "fractions"),
                     read_optional(options, "options"))
        .compute();
  });
}

pk_status pk_array_partition(pk_queue queue, pk_array array, int64_t rank, int32_t axis, pk_array* values,
                             pk_array* positions) {
  return named_guard(__func__, [&] {
    clear(values, positions);
    if (values == nullptr) required(positions, "positions");
    const LockedContext context(queue);
    Array source = array_of(array);
    const size_t along = resolve_axis(context, source, axis), last = source.rank() - 1;
    const int64_t length = source.shape[along];
    if (source.size() != 0 && (rank < -length || rank >= length))
      fail(PK_ERROR_OUT_OF_RANGE, "the rank {} is outside axis {}, of length {}", rank, along, length);
    const bool selects = source.size() != 0 && is_worth_selecting(context->tuning(), source.dtype, length, 1);
    const Shape shape = selects ? source.move_axis(along, last).shape : source.shape;
    Array moved = values != nullptr ? context->allocate(source.dtype, shape) : Array();
    Array origins = positions != nullptr ? context->allocate(PK_DTYPE_INT64, shape) : Array();
    if (selects) {
      const Array lines = as_lines(context, source, {along});
      partition(context, lines, select_ranks(context, lines, std::array{rank < 0 ? rank + length : rank}), moved,
                origins);
      for (Array* output : {&moved, &origins}) {
        if (output->storage != nullptr) *output = contiguous(context, output->move_axis(last, along));
      }
    } else {
      run_sort(context, {source, along, 0, moved, {}, origins});
    }
    if (values != nullptr) *values = handle_for(moved);
    if (positions != nullptr) *positions = handle_for(origins);
  });
}

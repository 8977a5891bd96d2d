// The public functions of Fourier transforms.
#include <polykern/fft.h>

#include <cmath>

#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fft/lines.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array::fft {
namespace {

struct Direction {
  pk_fft_transform key;
  bool is_inverse = false, from_real = false, to_real = false;
};

constexpr ConstantTable directions = std::to_array<Direction>({
    {.key = PK_FFT_FORWARD},
    {.key = PK_FFT_INVERSE, .is_inverse = true},
    {.key = PK_FFT_FORWARD_FROM_REAL, .from_real = true},
    {.key = PK_FFT_INVERSE_TO_REAL, .is_inverse = true, .to_real = true},
    {.key = PK_FFT_FORWARD_TO_REAL, .to_real = true},
    {.key = PK_FFT_INVERSE_FROM_REAL, .is_inverse = true, .from_real = true},
});

void check_length(int64_t length) {
  if (length < 1) fail(PK_ERROR_INVALID_ARGUMENT, "a transform has the length {}; it needs at least 1", length);
}

AxisList axes_of(const pk_fft_options& options, size_t rank) {
  if (options.axes != nullptr) return checked_axes(options.axes, options.axis_count, rank);
  AxisList axes;
  for (int64_t back = options.axis_count != 0 ? options.axis_count : rank; back > 0; --back)
    axes.push_back(checked_axis(-back, rank));
  return axes;
}

// The transform along one axis.
struct Step {
  size_t axis;
  int64_t input_length, output_length;
  bool from_real, to_real;
};

class Transform {
 public:
  Transform(Context& context, const Direction& direction, const Array& input, const pk_fft_options& options)
      : context_(context), direction_(direction), input_(input), shape_(input.shape) {
    if (direction.from_real && is_complex(input.dtype)) {
      fail(PK_ERROR_INVALID_TYPE,
           "the array is {}, but this transform takes real numbers; pass its real part, or use fft",
           name_of(input.dtype));
    }
    if (options.norm > PK_FFT_NORM_FORWARD)
      fail(PK_ERROR_INVALID_ARGUMENT, "`norm` is {}; pass one of PK_FFT_NORM_*", options.norm);
    if (options.lengths != nullptr && options.axes == nullptr && options.axis_count == 0)
      fail(PK_ERROR_INVALID_ARGUMENT, "`lengths` is set, but `axis_count` is 0; set it to their number");
    part_ = is_exact(input.dtype) ? default_float(context.doubles()) : widened(type_of(input.dtype).real);
    const double size = plan_steps(axes_of(options, input.rank()), options.lengths);
    const bool divides = (options.norm == PK_FFT_NORM_BACKWARD) == direction.is_inverse;
    scale_ = options.norm == PK_FFT_NORM_ORTHO ? 1 / std::sqrt(size) : divides ? 1 / size : 1;
  }

  Array run(const Array* into) const {
    const pk_dtype dtype = direction_.to_real ? part_ : complex_of(part_);
    context_.check_device(input_);
    Array result = context_.target(into, dtype, shape_);
    if (result.size() == 0) return result;
    if (steps_.empty()) {
      assign(context_, result, input_);
    } else if (result.dtype == dtype && !result.may_overlap_itself()) {
      run_steps(result);
    } else {
      const Array values = context_.allocate(dtype, shape_);
      run_steps(values);
      assign(context_, result, values);
    }
    return result;
  }

 private:
  // Gives the product of the lengths. The real side's axis is the last named, and its step is next to the real side.
  double plan_steps(const AxisList& axes, const int64_t* lengths) {
    if (axes.empty() && (direction_.from_real || direction_.to_real))
      fail(PK_ERROR_INVALID_ARGUMENT, "a transform of real numbers needs an axis");
    double size = 1;
    for (size_t index = axes.size(); index-- > 0;) {
      const size_t axis = axes[index];
      const bool from_real = direction_.from_real && steps_.empty();
      const bool to_real = direction_.to_real && steps_.empty();
      const int64_t own = input_.shape[axis];
      int64_t length = to_real ? 2 * (own - 1) : own;
      if (lengths != nullptr) length = lengths[index] == -1 ? own : lengths[index];
      check_length(length);
      const int64_t half = length / 2 + 1;
      steps_.push_back({axis, to_real ? half : length, from_real ? half : length, from_real, to_real});
      shape_[axis] = steps_.back().output_length;
      size *= static_cast<double>(length);
    }
    if (direction_.to_real) std::ranges::reverse(steps_);
    return size;
  }

  // The input as a step reads it: padded with zeros, and in the transform's precision.
  Array fitted(const Array& array, const Step& step) const {
    const pk_dtype dtype = is_complex(array.dtype) || step.to_real ? complex_of(part_) : part_;
    const int64_t length = array.shape[step.axis];
    if (length == step.input_length) return array.dtype == dtype ? array : copy(context_, array, dtype);
    Shape shape = array.shape;
    shape[step.axis] = step.input_length;
    Array padded = context_.allocate(dtype, shape);
    assign(context_, padded.slice(step.axis, 0, length), array);
    assign(context_, padded.slice(step.axis, length, step.input_length - length), pk_value_int(0));
    return padded;
  }

  void run_steps(const Array& result) const {
    Array current = input_;
    for (const Step& step : steps_) {
      if (current.shape[step.axis] > step.input_length) current = current.slice(step.axis, 0, step.input_length);
    }
    if (current.size() == 0) return assign(context_, result, pk_value_int(0));
    for (const Step& step : steps_) {
      Array source = fitted(current, step);
      Shape shape = source.shape;
      shape[step.axis] = step.output_length;
      const pk_dtype dtype = step.to_real ? part_ : complex_of(part_);
      const auto suits = [&](const Array& array) { return array.dtype == dtype && array.shape == shape; };
      const bool may_overwrite = source.storage != input_.storage;
      current = suits(result) ? result : may_overwrite && suits(source) ? source : context_.allocate(dtype, shape);
      if (may_overlap(source, current) && !(suits(source) && same_elements(source, current)))
        source = copy(context_, source);
      run_step(step, source, current, &step == &steps_.back() ? scale_ : 1);
    }
  }

  void run_step(const Step& step, const Array& source, const Array& target, double scale) const {
    const size_t last = source.rank() - 1;
    const double sign = direction_.is_inverse ? -1 : 1;
    const auto transform = step.from_real ? transform_from_real : step.to_real ? transform_to_real : transform_lines;
    transform(context_, source.move_axis(step.axis, last), target.move_axis(step.axis, last),
              {.sign = sign, .real = scale, .imaginary = sign * scale});
  }

  Context& context_;
  Direction direction_;
  const Array& input_;
  Shape shape_;    // of the result
  pk_dtype part_;  // the real type of the precision
  double scale_;
  SmallVector<Step, 4> steps_;
};

}  // namespace
}  // namespace pk::array::fft

using namespace pk::array;

pk_status pk_array_fft(pk_queue queue, pk_fft_transform transform, pk_array array, const pk_fft_options* options,
                       pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    if (!fft::directions.contains(transform))
      fail(PK_ERROR_INVALID_ARGUMENT, "`transform` is {}; pass one of PK_FFT_FORWARD* and PK_FFT_INVERSE*", transform);
    const Array input = array_of(array);
    const LockedContext context(queue);
    destination.deliver(fft::Transform(context, fft::directions[transform], input, read_optional(options, "options"))
                            .run(destination.into()));
  });
}

pk_status pk_array_fft_frequencies(pk_queue queue, pk_dtype dtype, int64_t length, double spacing, uint32_t from_real,
                                   pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const pk_dtype chosen = context->or_default(dtype);
    if (kind_of(chosen) != PK_VALUE_FLOAT)
      fail(PK_ERROR_INVALID_TYPE, "frequencies can't be {}; choose a real float type", name_of(chosen));
    fft::check_length(length);
    check_size({length});
    if (spacing == 0) fail(PK_ERROR_INVALID_ARGUMENT, "the samples' spacing is 0; pass the distance between two");
    const int64_t count = from_real != 0 ? length / 2 + 1 : length;
    const pk_value step = pk_value_float(1 / (static_cast<double>(length) * spacing));
    return map(context,
               {.code = "(index < positives ? index : index - length) * step",
                .operands = {Operand::position({count}, 0), Operand::integer(from_real != 0 ? count : (length + 1) / 2),
                             Operand::integer(length), Operand::of_number(step, default_float(context->doubles()))},
                .dtype = chosen,
                .names = "index, positives, length, step"});
  });
}

pk_status pk_array_fft_shift(pk_queue queue, pk_array array, const int32_t* axes, uint32_t count, uint32_t inverse,
                             pk_array* result) {
  return named_guard(__func__, [&] {
    cleared(result, "result");
    const pk_array_info info = info_from(pk_array_get_info, array);
    Shape shifts;
    SmallVector<int32_t, 6> chosen;
    for (const size_t axis : checked_axes(axes, count, info.rank)) {
      shifts.push_back(info.shape[axis] / (inverse != 0 ? -2 : 2));
      chosen.push_back(static_cast<int32_t>(axis));
    }
    check(pk_array_roll(queue, array, shifts.data(), chosen.data(), chosen.size(), result));
  });
}

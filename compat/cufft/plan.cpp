#include "compat/cufft/plan.hpp"

#include <polykern/fft.h>

#include <array>

namespace pk::cufft {
namespace {

using namespace layer;

constexpr auto all_types = std::to_array<Types>({{CUFFT_C2C, PK_DTYPE_COMPLEX64, PK_DTYPE_COMPLEX64},
                                                 {CUFFT_R2C, PK_DTYPE_FLOAT32, PK_DTYPE_COMPLEX64},
                                                 {CUFFT_C2R, PK_DTYPE_COMPLEX64, PK_DTYPE_FLOAT32},
                                                 {CUFFT_Z2Z, PK_DTYPE_COMPLEX128, PK_DTYPE_COMPLEX128},
                                                 {CUFFT_D2Z, PK_DTYPE_FLOAT64, PK_DTYPE_COMPLEX128},
                                                 {CUFFT_Z2D, PK_DTYPE_COMPLEX128, PK_DTYPE_FLOAT64}});

bool is_real(pk_dtype dtype) { return dtype == PK_DTYPE_FLOAT32 || dtype == PK_DTYPE_FLOAT64; }

int64_t product(int64_t first, int64_t second) {
  int64_t result = 0;
  require(!__builtin_mul_overflow(first, second, &result), "the signals are larger than any memory");
  return result;
}

}  // namespace

Types types_of(cufftType type) {
  const auto* found = std::ranges::find(all_types, type, &Types::key);
  require(found != all_types.end(), "the type is none of cufftType's", Problem::not_supported);
  return *found;
}

cufftType type_between(cudaDataType input, cudaDataType output, cudaDataType execution) {
  const auto* found = std::ranges::find_if(all_types, [&](const Types& types) {
    return types.input == element_type(input) && types.output == element_type(output) &&
           (is_real(types.input) ? types.output : types.input) == element_type(execution);
  });
  require(found != all_types.end(), "the types must all have 32 or 64 bits, and the execution's must be complex",
          Problem::not_supported);
  return found->key;
}

Plan::Plan(cufftType type, Shape lengths, int64_t batch, std::optional<std::pair<Layout, Layout>> layouts)
    : types_(types_of(type)), lengths_(std::move(lengths)), batch_(batch), layouts_(std::move(layouts)) {
  require(std::ranges::min(lengths_) > 0, "a length is less than 1");
  require(batch > 0, "the batch is less than 1");
  if (!layouts_) return;
  for (const auto& [layout, side] : {std::pair(&layouts_->first, types_.input), {&layouts_->second, types_.output}}) {
    require(layout->stride > 0 && layout->distance >= 0, "a stride is less than 1, or a distance is negative");
    const Shape shape = shape_of(side);
    for (size_t axis = 1; axis < shape.size(); ++axis)
      require(layout->extents[axis] >= shape[axis], "an array is shorter along some axis than the signal in it");
  }
}

Shape Plan::shape_of(pk_dtype side) const {
  Shape shape = lengths_;
  if (types_.input != types_.output && !is_real(side)) shape.back() = shape.back() / 2 + 1;
  return shape;
}

Array Plan::array_of(const Queue& queue, const void* pointer, pk_dtype side, const Layout* layout,
                     bool in_place) const {
  Shape shape = shape_of(side);
  Shape extents = layout != nullptr ? layout->extents : shape;
  if (layout == nullptr && in_place && is_real(side)) extents.back() = 2 * (extents.back() / 2 + 1);
  Shape strides(shape.size() + 1, layout != nullptr ? layout->stride : 1);
  for (size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis] = product(strides[axis + 1], extents[axis]);
  strides[0] = layout != nullptr ? layout->distance : product(strides[1], extents[0]);
  shape.insert(shape.begin(), batch_);
  return array_at(queue, pointer, side, shape, strides);
}

void Plan::run(cudaStream_t stream, const void* input, void* output, int direction) const {
  require(input != nullptr && output != nullptr, "the input or the output is null");
  pk_fft_transform transform = is_real(types_.input) ? PK_FFT_FORWARD_FROM_REAL : PK_FFT_INVERSE_TO_REAL;
  bool is_inverse = is_real(types_.output);
  if (types_.input == types_.output) {
    require(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE,
            "the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
    is_inverse = direction == CUFFT_INVERSE;
    transform = is_inverse ? PK_FFT_INVERSE : PK_FFT_FORWARD;
  }
  const Queue queue = queue_of(stream);
  const Array source = array_of(queue, input, types_.input, layouts_ ? &layouts_->first : nullptr, input == output);
  const Array target = array_of(queue, output, types_.output, layouts_ ? &layouts_->second : nullptr, input == output);
  // It is always the other direction that divides.
  const pk_fft_options options{.struct_size = sizeof options,
                               .lengths = lengths_.data(),
                               .axis_count = static_cast<uint32_t>(lengths_.size()),
                               .norm = is_inverse ? PK_FFT_NORM_FORWARD : PK_FFT_NORM_BACKWARD};
  check(pk_array_fft(queue.get(), transform, source.get(), &options, target.get(), nullptr));
}

}  // namespace pk::cufft

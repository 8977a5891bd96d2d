#include "array/ops/fusion/border.hpp"

namespace pk::array {

std::optional<Border> border_of(const Region& region, int64_t storage_size) {
  constexpr int64_t most_elements = int64_t{1} << 30;
  const auto& [walk, shape, element_size] = region;
  const int64_t size = storage_size / element_size;
  if (shape.empty() || shape.size() > Border::most_axes || storage_size % element_size != 0 || size > most_elements ||
      2 * count_of(shape) < size || walk.strides.back() != element_size)
    return std::nullopt;
  Border border{.origin = static_cast<unsigned>(walk.offset / element_size)};
  int64_t step = size, rest = border.origin, steps = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t stride = walk.strides[axis] / element_size;
    if (stride <= 0 || step % stride != 0 || (rest / stride + shape[axis]) * stride > step) return std::nullopt;
    const int64_t gap = step - shape[axis] * stride;
    border.axes[axis] = {static_cast<unsigned>(stride), static_cast<unsigned>(rest / stride),
                         static_cast<unsigned>(shape[axis]), static_cast<unsigned>(gap),
                         static_cast<unsigned>(steps * gap)};
    rest %= stride;
    step = stride;
    steps *= shape[axis];
  }
  return border;
}

}  // namespace pk::array

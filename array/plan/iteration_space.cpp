#include "array/plan/iteration_space.hpp"

namespace pk::array {

int64_t IterationSpace::size() const { return runs(1); }

int64_t IterationSpace::runs(int64_t width) const {
  int64_t count = width == 1 ? first().length : divide_up(first().length, width);
  for (size_t axis = 1; axis < axes.size(); ++axis) count *= axes[axis].length;
  return count;
}

void IterationSpace::order_by(size_t slot) {
  // A stride of 0 wraps to the longest. An insertion sort is stable without a buffer.
  const auto step = [slot](const Axis& axis) { return static_cast<uint64_t>(std::abs(axis.strides[slot])) - 1; };
  for (size_t next = 1; next < axes.size(); ++next) {
    for (size_t axis = next; axis > 0 && step(axes[axis]) < step(axes[axis - 1]); --axis)
      std::swap(axes[axis], axes[axis - 1]);
  }
}

void IterationSpace::merge() {
  for (size_t axis = axes.size() - 1; axis > 0; --axis) {
    Axis& inner = axes[axis - 1];
    const auto continues = [&](int64_t stride, int64_t outer_stride) { return stride * inner.length == outer_stride; };
    if (!std::ranges::equal(inner.strides, axes[axis].strides, continues)) continue;
    inner.length *= axes[axis].length;
    axes.erase(axis);
  }
}

}  // namespace pk::array

#include "array/plan/kernel_arrays.hpp"

namespace pk::array {

KernelArrays::KernelArrays(const Expression& expression, std::span<const Array> outputs)
    : expression_(expression), outputs_(outputs) {
  for (const Operand& operand : expression.operands) arrays_.push_back(&operand.array);
  for (const Array& output : outputs) arrays_.push_back(&output);
}

size_t KernelArrays::largest_operand() const {
  if (expression_.graph != nullptr) return 0;
  size_t largest = 0;
  int64_t most = 0;
  for (size_t slot = 0; slot < expression_.operands.size() && expression_.operands.size() > 1; ++slot) {
    const int64_t bytes = moves(slot) ? arrays_[slot]->distinct().size() * size_of(arrays_[slot]->dtype) : 0;
    if (bytes > most) largest = slot;
    most = std::max(most, bytes);
  }
  return largest;
}

bool KernelArrays::reads_only_first() const {
  for (size_t slot = 0; slot < expression_.operands.size(); ++slot) {
    if (moves(slot) != (slot == 0)) return false;
  }
  return true;
}

int64_t KernelArrays::largest_element(bool with_outputs) const {
  int64_t largest = 1;
  for (size_t slot = 0; slot < (with_outputs ? size() : expression_.operands.size()); ++slot) {
    if (moves(slot)) largest = std::max<int64_t>(largest, size_of(arrays_[slot]->dtype));
  }
  return largest;
}

IterationSpace KernelArrays::space(const Shape& shape, const AxisList& chosen, bool invert) const {
  IterationSpace space;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1 || contains(chosen, axis) == invert) continue;
    Axis& added = space.axes.emplace_back(shape[axis]);
    for (const Array* array : arrays_) {
      const size_t own = axis - (shape.size() - array->rank());
      const bool walks = own < array->rank() && array->shape[own] != 1;
      added.strides.push_back(walks ? array->strides[own] >> log2_of(size_of(array->dtype)) : 0);
    }
  }
  if (space.axes.empty()) {
    // One element then shares the kernel of longer vectors.
    Axis& added = space.axes.push_back({1, {}});
    for (const Array* array : arrays_) added.strides.push_back(array->rank() != 0 ? 1 : 0);
  }
  return space;
}

bool KernelArrays::allows_vectors(size_t slot, int64_t width, const IterationSpace& along,
                                  const IterationSpace* other) const {
  const int64_t step = along.first().strides[slot];
  if (!moves(slot) || std::abs(step) != 1) return true;
  const int64_t element = size_of(arrays_[slot]->dtype);
  uint64_t bits = arrays_[slot]->address() + (step < 0 ? element : 0);
  for (size_t axis = 1; axis < along.axes.size(); ++axis) bits |= along.axes[axis].strides[slot] * element;
  for (size_t axis = 0; other != nullptr && axis < other->axes.size(); ++axis) {
    if (other->axes[axis].length > 1) bits |= other->axes[axis].strides[slot] * element;
  }
  return (bits & (std::min<int64_t>(16, element * width) - 1)) == 0;
}

bool KernelArrays::allow_vectors(int64_t width, const IterationSpace& along, const IterationSpace* other,
                                 bool with_outputs) const {
  for (size_t slot = 0; slot < (with_outputs ? size() : expression_.operands.size()); ++slot) {
    if (!allows_vectors(slot, width, along, other)) return false;
  }
  return true;
}

bool KernelArrays::need_wide_indices(const Shape& shape) const {
  return needs_wide_indices(count_of(shape)) || std::ranges::any_of(arrays_, [](const Array* array) {
           const auto [begin, end] = array->extent();
           return needs_wide_indices((end - begin) >> log2_of(size_of(array->dtype)));
         });
}

}  // namespace pk::array

// KernelSizes, strides and lists of axes.
#pragma once

#include <string>
#include "array/model/dtype.hpp"
#include "support/small_vector.hpp"

namespace pk::array {

using Shape = SmallVector<int64_t, 6>;
using AxisList = SmallVector<size_t, 6>;

// Such as "[2, 3]".
std::string describe(const Shape& shape);

inline int64_t count_of(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t length : shape) count *= length;
  return count;
}

// Fails for a negative length, or more axes or elements than an array can have.
Shape checked_shape(const int64_t* lengths, uint32_t rank);
void check_size(const Shape& shape);
Shape row_major_strides(const Shape& shape, int64_t element_size);
Shape broadcast_shapes(const Shape& first, const Shape& second);

// An axis among `rank`, counted from the start. A list names none twice; null means all.
size_t checked_axis(int64_t axis, size_t rank);
AxisList checked_axes(const int32_t* axes, uint32_t count, size_t rank);

// The same, where null does not mean all.
inline AxisList named_axes(const int32_t* axes, uint32_t count, size_t rank, const char* name) {
  return count == 0 ? AxisList() : checked_axes(required(axes, name), count, rank);
}

inline bool contains(const AxisList& axes, size_t axis) { return std::ranges::find(axes, axis) != axes.end(); }

inline uint64_t axis_bits(const AxisList& axes) {
  uint64_t bits = 0;
  for (const size_t axis : axes) bits |= uint64_t{1} << axis;
  return bits;
}

// A slice's first index and length, by Python's rules.
std::pair<int64_t, int64_t> clip_slice(int64_t start, int64_t stop, int64_t step, int64_t length);

}  // namespace pk::array

#include "array/model/shape.hpp"

namespace pk::array {

std::string describe(const Shape& shape) {
  std::string lengths;
  for (const int64_t length : shape) lengths += text("{}{}", lengths.empty() ? "" : ", ", length);
  return text("[{}]", lengths);
}

void check_size(const Shape& shape) {
  constexpr int64_t most_elements = int64_t{1} << 56;
  int64_t count = 1;
  for (const int64_t length : shape) {
    if (length < 0) fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} has a negative length", describe(shape));
    if (__builtin_mul_overflow(count, std::max<int64_t>(length, 1), &count) || count > most_elements) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} is past the limit of 2^56 elements", describe(shape));
    }
  }
}

Shape checked_shape(const int64_t* lengths, uint32_t rank) {
  if (rank > PK_MAX_RANK) fail(PK_ERROR_INVALID_ARGUMENT, "{} axes are past the limit of {}", rank, +PK_MAX_RANK);
  Shape shape(required_array(lengths, rank, "shape"));
  check_size(shape);
  return shape;
}

Shape row_major_strides(const Shape& shape, int64_t element_size) {
  Shape strides = shape;
  for (size_t axis = shape.size(); axis-- > 0; element_size *= std::max<int64_t>(shape[axis], 1)) {
    strides[axis] = element_size;
  }
  return strides;
}

Shape broadcast_shapes(const Shape& first, const Shape& second) {
  const Shape& shorter = first.size() < second.size() ? first : second;
  Shape shape = first.size() < second.size() ? second : first;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& length = shape[shape.size() - shorter.size() + axis];
    if (length == 1) length = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != length) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shapes {} and {} don't broadcast; from the end, lengths must be equal or 1",
           describe(first), describe(second));
    }
  }
  check_size(shape);
  return shape;
}

size_t checked_axis(int64_t axis, size_t rank) {
  const size_t place = axis < 0 ? axis + rank : axis;
  if (place >= rank) fail(PK_ERROR_OUT_OF_RANGE, "axis {} is outside an array of {} axes", axis, rank);
  return place;
}

AxisList checked_axes(const int32_t* axes, uint32_t count, size_t rank) {
  AxisList list;
  for (size_t index = 0; index < (axes != nullptr ? count : rank); ++index) {
    const size_t axis = axes != nullptr ? checked_axis(axes[index], rank) : index;
    if (contains(list, axis)) fail(PK_ERROR_INVALID_ARGUMENT, "axis {} is named twice", axis);
    list.push_back(axis);
  }
  return list;
}

std::pair<int64_t, int64_t> clip_slice(int64_t start, int64_t stop, int64_t step, int64_t length) {
  if (step == 0) fail(PK_ERROR_INVALID_ARGUMENT, "a slice has a step of 0");
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto clip = [&](int64_t end) { return std::clamp(end < 0 ? end + length : end, lowest, length + lowest); };
  const int64_t span = clip(stop) - clip(start);
  if (span == 0 || (span < 0) != (step < 0)) return {0, 0};
  return {clip(start), (span - (step < 0 ? -1 : 1)) / step + 1};
}

}  // namespace pk::array

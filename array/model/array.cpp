#include "array/model/array.hpp"

namespace pk::array {

[[gnu::hot]] bool Array::is_contiguous() const {
  int64_t expected = size_of(dtype);
  for (size_t axis = rank(); axis-- > 0; expected *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
  }
  return true;
}

std::optional<size_t> Array::broadcast_axis() const {
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] == 0 && shape[axis] > 1 && size() != 0) return axis;
  }
  return std::nullopt;
}

bool Array::may_overlap_itself() const {
  // The library's own layouts never do, and a wrapped array has an address.
  if (rank() < 2 || storage->address == 0) return false;
  for (size_t axis = 0; axis < rank(); ++axis) {
    // Each step must clear all that the shorter steps reach.
    int64_t reach = 0;
    for (size_t other = 0; other < rank(); ++other) {
      const int64_t step = std::abs(strides[other]);
      if (other != axis && step <= std::abs(strides[axis])) reach += (shape[other] - 1) * step;
    }
    if (shape[axis] > 1 && std::abs(strides[axis]) <= reach) return size() != 0;
  }
  return false;
}

Array::Extent Array::extent() const {
  if (size() == 0) return {offset, offset};
  Extent extent{offset, offset + size_of(dtype)};
  for (size_t axis = 0; axis < rank(); ++axis) {
    (strides[axis] < 0 ? extent.begin : extent.end) += (shape[axis] - 1) * strides[axis];
  }
  return extent;
}

Array Array::slice(size_t axis, int64_t first, int64_t count, int64_t step) const {
  Array view = *this;
  view.narrow(axis, first, count, step);
  return view;
}

void Array::narrow(size_t axis, int64_t first, int64_t count, int64_t step) {
  shape[axis] = count;
  // An empty view's offset stays within its storage.
  if (size() == 0) return;
  offset += first * strides[axis];
  if (count > 1) strides[axis] *= step;
}

Array Array::pick(size_t axis, int64_t index) const {
  Array view = slice(axis, index, 1);
  view.erase_axis(axis);
  return view;
}

void Array::erase_axis(size_t axis) {
  shape.erase(axis);
  strides.erase(axis);
}

Array Array::expand(size_t axis, int64_t length) const {
  Array view = *this;
  view.insert_axis(axis, length);
  return view;
}

void Array::insert_axis(size_t axis, int64_t length) {
  shape.insert(axis, length);
  strides.insert(axis, 0);
}

Array Array::transpose(const AxisList& axes) const {
  Array view = *this;
  for (size_t axis = 0; axis < rank(); ++axis) {
    view.shape[axis] = shape[axes[axis]];
    view.strides[axis] = strides[axes[axis]];
  }
  return view;
}

Array Array::move_axis(size_t from, size_t to) const {
  AxisList axes = checked_axes(nullptr, 0, rank());
  axes.erase(from);
  axes.insert(to, from);
  return transpose(axes);
}

Array Array::with_type(pk_dtype same_size) const {
  Array view = *this;
  view.dtype = same_size;
  return view;
}

Array Array::broadcast(const Shape& wanted) const {
  Array view{storage, offset, dtype, wanted, Shape(wanted.size(), 0), read_only};
  for (size_t axis = 0; axis < rank(); ++axis) {
    const size_t place = wanted.size() - rank() + axis;
    if (rank() > wanted.size() || (shape[axis] != 1 && shape[axis] != wanted[place])) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} can't be broadcast to {}", describe(shape), describe(wanted));
    }
    if (shape[axis] == wanted[place]) view.strides[place] = strides[axis];
  }
  return view;
}

Array Array::distinct() const {
  Array view = *this;
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] == 0 && shape[axis] > 1) view.shape[axis] = 1;
  }
  return view;
}

std::optional<Array> Array::reshape(const Shape& wanted) const {
  Array view{storage, offset, dtype, wanted, row_major_strides(wanted, size_of(dtype)), read_only};
  if (is_contiguous()) return view;
  // From the last axes on: `left` elements of the old ones, `stride` apart, are yet to be handed to new ones.
  int64_t left = 1;
  int64_t stride = 0;
  size_t old_axis = rank();
  for (size_t axis = wanted.size(); axis-- > 0;) {
    while (left % wanted[axis] != 0) {
      if (shape[--old_axis] == 1) continue;
      if (left == 1) stride = strides[old_axis];
      if (strides[old_axis] != stride * left) return std::nullopt;
      left *= shape[old_axis];
    }
    view.strides[axis] = stride;
    stride *= wanted[axis];
    left /= wanted[axis];
  }
  return view;
}

namespace {

// Whether the two arrays' addresses can be compared.
bool share_addresses(const Array& first, const Array& second) {
  if (first.storage == nullptr || second.storage == nullptr) return false;
  return first.storage == second.storage || (first.storage->address != 0 && second.storage->address != 0);
}

// From the start of the first's storage to that of the second's.
int64_t distance(const Array& first, const Array& second) {
  return first.storage == second.storage ? 0 : static_cast<int64_t>(second.storage->address - first.storage->address);
}

}  // namespace

bool may_overlap(const Array& first, const Array& second) {
  if (!share_addresses(first, second)) return false;
  const int64_t shift = distance(first, second);
  const Array::Extent a = first.extent();
  const Array::Extent b = second.extent();
  return std::max(a.begin, b.begin + shift) < std::min(a.end, b.end + shift);
}

bool same_elements(const Array& part, const Array& whole) {
  if (!share_addresses(part, whole) || size_of(part.dtype) != size_of(whole.dtype)) return false;
  const Array spread = part.broadcast(whole.shape);
  for (size_t axis = 0; axis < whole.rank(); ++axis) {
    if (whole.shape[axis] != 1 && spread.strides[axis] != whole.strides[axis]) return false;
  }
  return part.offset == whole.offset + distance(part, whole);
}

void refuse_read_only(const Array& array) {
  if (array.read_only)
    fail(PK_ERROR_INVALID_ARGUMENT, "the output, of shape {}, is read-only; write to a copy", describe(array.shape));
  if (const auto axis = array.broadcast_axis()) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the output, of shape {}, is broadcast along axis {}; write to a copy",
         describe(array.shape), *axis);
  }
}

}  // namespace pk::array

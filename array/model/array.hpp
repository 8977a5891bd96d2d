// An array as a view of shared storage, and the views that can be made of one.
#pragma once

#include <atomic>
#include <optional>

#include "array/model/dtype.hpp"
#include "support/handles.hpp"
#include "support/small_vector.hpp"

namespace pk::array {

// The same for all handles to one device.
uint64_t identify(pk_device device);

struct Storage {
  Owned<pk_buffer> buffer;
  uint64_t device = 0;

  // Zero while only arrays can reach the memory, which is then aligned for anything. Asking for an address slows the
  // memory's reuse.
  std::atomic<uint64_t> address{0};

  // For memory that leaves the arrays: it may come back wrapped, and only addresses show the overlap then.
  uint64_t expose();
};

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

struct Array {
  using Handle = pk_array;
  static constexpr Kind handle_kind = Kind::array;

  std::shared_ptr<Storage> storage;
  int64_t offset = 0;  // in bytes, like the strides
  pk_dtype dtype = PK_DTYPE_UINT8;
  Shape shape;
  Shape strides;
  bool read_only = false;

  size_t rank() const { return shape.size(); }
  int64_t size() const { return count_of(shape); }
  bool is_contiguous() const;

  // The first axis along which several elements share one place.
  std::optional<size_t> broadcast_axis() const;

  // Whether two indices may lead to one place, as in a sliding window.
  bool may_overlap_itself() const;

  // The bytes that it spans in its storage.
  struct Extent {
    int64_t begin, end;
  };
  Extent extent() const;

  // Known up to a multiple of 256, or exactly where the storage's address is.
  uint64_t address() const { return (storage != nullptr ? storage->address.load() : 0) + offset; }

  // These take axes and ranges that have been checked.
  Array slice(size_t axis, int64_t first, int64_t count, int64_t step = 1) const;
  Array pick(size_t axis, int64_t index) const;
  Array expand(size_t axis, int64_t length = 1) const;
  void insert_axis(size_t axis, int64_t length = 1);
  Array flip(size_t axis) const { return slice(axis, shape[axis] - 1, shape[axis], -1); }
  Array transpose(const AxisList& axes) const;
  Array move_axis(size_t from, size_t to) const;
  Array with_type(pk_dtype same_size) const;

  Array broadcast(const Shape& wanted) const;

  // Length 1 on each axis that has a stride of 0.
  Array distinct() const;

  // Nothing where it would need a copy.
  std::optional<Array> reshape(const Shape& wanted) const;
};

bool may_overlap(const Array& first, const Array& second);

// Whether each element of `whole` lies where that of `part`, broadcast to it, does.
bool same_elements(const Array& part, const Array& whole);

// Fails for an array that is read-only or broadcast.
void check_writable(const Array& array);

// A slice's first index and length, by Python's rules.
std::pair<int64_t, int64_t> clip_slice(int64_t start, int64_t stop, int64_t step, int64_t length);

}  // namespace pk::array

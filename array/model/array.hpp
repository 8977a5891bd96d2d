// An array as a view of shared storage, and the views that can be made of one.
#pragma once

#include <optional>

#include "array/model/shape.hpp"
#include "array/model/storage.hpp"

namespace pk::array {

struct Array {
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
  void narrow(size_t axis, int64_t first, int64_t count, int64_t step = 1);
  void insert_axis(size_t axis, int64_t length = 1);
  void erase_axis(size_t axis);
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
void refuse_read_only(const Array& array);

// The same for a write that is enqueued at once, and so must follow the deferred work on the array.
inline void check_writable(const Array& array) {
  refuse_read_only(array);
  array.storage->settle(Storage::Use::write);
}

}  // namespace pk::array

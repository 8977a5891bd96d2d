// The elements that arrays of indices pick, and reading and writing them.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// An array of indices along one axis of the indexed array.
struct IndexArray {
  Array indices;
  size_t axis;  // as the caller counts
  int64_t length, stride;
  bool is_in_range = false;  // for certain, like the positions of a mask, so nothing waits for a check
};

// For the axis at `place` in `view`.
IndexArray index_array_for(const Array& indices, const Array& view, size_t place, size_t axis);

// Waits, and fails for an index that is outside its axis.
void check_indices(Context& context, std::span<const IndexArray> index_arrays);

[[noreturn]] void fail_index(const std::string& index, size_t axis, int64_t length);

// The element at each place lies at `base`'s, moved by what the index arrays hold there. All broadcast together.
struct Selection {
  Array base;
  SmallVector<IndexArray, 2> index_arrays;

  Shape shape() const;
  Array gather(Context& context) const;

  // `whole` is the array that is written to, and `value` has the selection's shape. Of the writes to one element the
  // last in row-major order stays, which takes less work where the index arrays `are_distinct`.
  void scatter(Context& context, const Array& whole, const Operand& value, bool are_distinct);
};

}  // namespace pk::array

// Batches of matrices, as the algorithms see them: arrays of three axes and one float type.
#pragma once

#include <polykern/linalg.h>

#include "array/model/handles.hpp"
#include "array/ops/linalg/interface.hpp"
#include "array/ops/linalg/tuning.hpp"

namespace pk::array::linalg {

inline int64_t rows_of(const Array& a) { return a.shape[a.rank() - 2]; }
inline int64_t columns_of(const Array& a) { return a.shape.back(); }
inline Array transposed(const Array& a) { return a.move_axis(a.rank() - 1, a.rank() - 2); }
inline Array block(const Array& a, int64_t top, int64_t left, int64_t rows, int64_t columns) {
  return a.slice(1, top, rows).slice(2, left, columns);
}

// All that lies below and to the right of a corner.
inline Array rest(const Array& a, int64_t top, int64_t left) {
  return block(a, top, left, rows_of(a) - top, columns_of(a) - left);
}

// The stride of the batch, and those of a matrix.
int64_t batch_stride(const Array& array);
Layout layout_of(const Array& a);

// Where a recursion cuts `size`: near the middle, at a multiple of `unit`.
inline int64_t middle_of(int64_t size, int64_t unit) { return (size / unit + (size % unit != 0 ? 1 : 0)) / 2 * unit; }

Array allocate_column_major(Context& context, pk_dtype dtype, const Shape& shape);

// A row-major copy of the conjugate, or for a real type the array itself.
Array conjugated(Context& context, const Array& a);

// target -= left right
void subtract_product(Context& context, const Array& target, const Array& left, const Array& right,
                      bool conjugates_left = false);

struct Pattern {
  Fill below, diagonal, above;
};
inline constexpr Pattern identity = {Fill::zero, Fill::one, Fill::zero};
inline constexpr Pattern upper_triangle = {Fill::zero, Fill::source, Fill::source};
inline constexpr Pattern lower_triangle = {Fill::source, Fill::source, Fill::zero};
inline constexpr Pattern unit_lower_triangle = {Fill::source, Fill::one, Fill::zero};
inline constexpr Pattern everything = {Fill::source, Fill::source, Fill::source};

// Fills `target` by the pattern, and multiplies each column by one of `factors` if that has storage. `source` may be
// `target`, and is read only where the pattern says so.
void place(Context& context, const Array& target, Pattern pattern, const Array& source = {}, const Array& factors = {},
           bool conjugates_factors = false);

// A caller's array, which must hold matrices.
Array matrices_of(pk_array handle, const char* name);
Array squares_of(pk_array handle, const char* name);

// A caller's right-hand sides, as matrices.
struct Sides {
  // They need `length` rows, or with `are_rows` that many columns.
  Sides(pk_array handle, const Array& a, int64_t length, bool are_rows = false);

  // Drops the axis that a vector was given.
  Array like_given(const Array& result) const;

  Array matrices;
  std::optional<size_t> added_from_end;
};

// What a function's operands have in common.
class Batch {
 public:
  Batch(Context& context, const Array& a, const Array* other = nullptr);

  pk_dtype dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t count() const { return count_of(shape_); }

  // With one axis for the batch, before its own `axes`. It is a view where it can be.
  Array flatten(const Array& array, size_t axes = 2) const { return flatten_as(array, axes, dtype_); }
  Array flatten_as(const Array& array, size_t axes, pk_dtype dtype) const;

  // A row-major array with the batch's axes again.
  Array restore(const Array& flat) const;

  // Such as "the matrix at [2, 0]".
  std::string describe_matrix(int64_t index) const;

 private:
  Context& context_;
  pk_dtype dtype_;
  Shape shape_;
};

// The outputs of a public function. They get their handles together, so that a failure leaves none.
class Outputs {
 public:
  Outputs(std::initializer_list<pk_array*> outputs);
  void deliver(std::initializer_list<Array> arrays) const;

 private:
  SmallVector<pk_array*, 4> outputs_;
};

}  // namespace pk::array::linalg

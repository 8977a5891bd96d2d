// How a reduction's threads share its work. That decides the order in which elements are combined.
#pragma once

#include "array/ops/reduce/combiner.hpp"

namespace pk::array {

// reduce.cu explains the names.
struct ReducePlan {
  bool columns = false, has_unaligned_head = false, sums_narrow = false;
  int64_t width = 1, rounds = 1;
  int64_t across = 1, along = 1;
  int64_t splits = 1, span = 0;
  int64_t tiles = 0, share = 1;

  int64_t kept_width() const { return columns ? width : 1; }
  int64_t line_width() const { return columns ? 1 : width; }
  bool operator==(const ReducePlan&) const = default;
};

// The axes of the results and of their lines, in the order of one operand's memory.
struct ReduceSpaces {
  ReduceSpaces(const KernelArrays& arrays, const Shape& shape, const AxisList& axes, bool keeps_order);

  IterationSpace kept, line;
};

ReducePlan plan_reduce(const Tuning& tuning, const Combiner& combiner, const KernelArrays& arrays,
                       const ReduceSpaces& spaces, pk_dtype dtype);

// The plan for an array with that layout, whose elements are converted to `elements` and combined in `dtype`.
ReducePlan plan_as_stored(const Tuning& tuning, const Combiner& combiner, const Array& layout, pk_dtype elements,
                          pk_dtype dtype, const AxisList& axes);

}  // namespace pk::array

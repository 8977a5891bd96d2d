// Sorting and searching.
#pragma once

#include "array/plan/launch.hpp"

namespace pk::array {

// A sort of real keys along one axis. All arrays have one shape, and the outputs overlap nothing, except that
// `sorted_keys` may be `keys`.
struct Sort {
  Array keys;
  size_t axis;
  uint64_t flags;  // PK_SORT_*

  // An array without storage stands for none.
  Array sorted_keys;
  Array values;  // none, with `sorted_values`: the positions along the axis
  Array sorted_values;

  bool descending() const { return (flags & PK_SORT_DESCENDING) != 0; }
  bool has_values() const { return sorted_values.storage != nullptr; }

  // Tells a kernel how the keys' bits are ordered.
  void describe_keys(Call& call) const;
};

void run_sort(Context& context, const Sort& sort);
void radix_sort(Context& context, const Sort& sort);

// The operands y, z and w of the searches in order.cuh, after `value` as x.
SmallVector<Operand, 3> search_operands(const Operand& value, const Array& sorted);

// `value` is seen in the type that both are compared in.
Array search_sorted(Context& context, const Array& sorted, const Operand& value, bool right);

}  // namespace pk::array

// Scans over a tile or a coalesced group.
#pragma once

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {

template <class Group, class Value, class Operator = plus<Value>>
__PK_BUILTIN auto inclusive_scan(const Group& group, Value value, Operator combine = {}) {
  decltype(combine(value, value)) result = value;
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const auto lower = group.shfl_up(result, distance);
    if (group.thread_rank() >= distance) result = combine(lower, result);
  }
  return result;
}

// As in CUDA, the first thread gets a value of zeros, whatever the operator.
template <class Group, class Value, class Operator = plus<Value>>
__PK_BUILTIN auto exclusive_scan(const Group& group, Value value, Operator combine = {}) {
  const auto lower = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? decltype(lower){} : lower;
}

}  // namespace cooperative_groups

// Scans over a tile or a coalesced group.
#pragma once

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {

// The inclusive result, or the exclusive one, which is unspecified in the first thread.
template <bool inclusive, class Group, class Value, class Operator>
__PK_BUILTIN Value __scan(const __warp_group<Group>& lanes, Value value, Operator combine) {
  const Group& group = static_cast<const Group&>(lanes);
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const Value lower = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(lower, value);
  }
  return inclusive ? value : group.shfl_up(value, 1);
}

template <bool inclusive, unsigned width, class Value, class Operator>
__PK_BUILTIN Value __scan(const __tile<width, true>& tile, Value value, Operator combine) {
  const thread_block_tile<32> warp(0, 1);
  value = cooperative_groups::__scan<true>(warp, value, combine);
  const Value before = tile.__combine_warps(31, value, tile.thread_rank() / 32, combine);
  if (tile.thread_rank() >= 32) value = combine(before, value);
  if (inclusive) return value;
  value = warp.shfl_up(value, 1);
  return warp.thread_rank() == 0 ? before : value;
}

template <class Group, class Value, class Operator = plus<Value>>
__PK_BUILTIN auto inclusive_scan(const Group& group, Value value, Operator combine = {}) {
  const decltype(combine(value, value)) own = value;
  return cooperative_groups::__scan<true>(group, own, combine);
}

// As in CUDA, the first thread gets a value of zeros, whatever the operator.
template <class Group, class Value, class Operator = plus<Value>>
__PK_BUILTIN auto exclusive_scan(const Group& group, Value value, Operator combine = {}) {
  const decltype(combine(value, value)) own = value;
  const auto lower = cooperative_groups::__scan<false>(group, own, combine);
  return group.thread_rank() == 0 ? decltype(lower){} : lower;
}

// The last thread combines its `total` into the target, and all get what was there.
template <class Group, class Atomic, class Value, class Operator>
__PK_BUILTIN Value __share_update(const Group& group, Atomic& target, Value total, Operator combine) {
  if (group.thread_rank() == group.size() - 1) total = cooperative_groups::__update(target, total, combine);
  return group.shfl(total, group.size() - 1);
}

template <class Atomic>
using __held_by = decltype(static_cast<__remove_reference_t(Atomic)*>(nullptr)->load());

// These two start from the value of a cuda::atomic or a cuda::atomic_ref, and leave the group's total in it.
template <class Group, class Atomic, class Value, class Operator = plus<__held_by<Atomic>>>
__PK_BUILTIN auto inclusive_scan_update(const Group& group, Atomic&& target, Value value, Operator combine = {}) {
  const auto scanned = cooperative_groups::inclusive_scan(group, value, combine);
  return combine(cooperative_groups::__share_update(group, target, scanned, combine), scanned);
}

template <class Group, class Atomic, class Value, class Operator = plus<__held_by<Atomic>>>
__PK_BUILTIN auto exclusive_scan_update(const Group& group, Atomic&& target, Value value, Operator combine = {}) {
  const auto lower = cooperative_groups::exclusive_scan(group, value, combine);
  const bool is_first = group.thread_rank() == 0;
  const decltype(lower) total = is_first ? decltype(lower)(value) : combine(lower, value);
  const auto start = cooperative_groups::__share_update(group, target, total, combine);
  return is_first ? start : combine(start, lower);
}

}  // namespace cooperative_groups

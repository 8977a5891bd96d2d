// Reductions over a tile, a coalesced group or a block.
#pragma once

#include <cooperative_groups.h>
#include <polykern/detail/collectives.h>

namespace cooperative_groups {

#define __PK_OPERATOR(name, expression)                                          \
  template <class Value>                                                         \
  struct name {                                                                  \
    __PK_BUILTIN Value operator()(Value a, Value b) const { return expression; } \
  };
__PK_OPERATOR(plus, a + b)
__PK_OPERATOR(less, b < a ? b : a)
__PK_OPERATOR(greater, a < b ? b : a)
__PK_OPERATOR(bit_and, (a & b))
__PK_OPERATOR(bit_or, a | b)
__PK_OPERATOR(bit_xor, a ^ b)
#undef __PK_OPERATOR

template <unsigned width, class Value, class Operator>
__PK_BUILTIN auto reduce(const thread_block_tile<width>& tile, Value value, Operator combine) {
  decltype(combine(value, value)) result = value;
  if constexpr (width > 32) {
    return tile.__combine_warps(0, reduce(thread_block_tile<32>(0, 1), result, combine), width / 32, combine);
  } else {
#pragma unroll
    for (unsigned distance = width / 2; distance > 0; distance /= 2)
      result = combine(result, tile.shfl_xor(result, distance));
    return result;
  }
}

template <class Value, class Operator>
__PK_BUILTIN auto reduce(const coalesced_group& group, Value value, Operator combine) {
  return pk::detail::reduce_lanes<decltype(combine(value, value))>(group.__lanes(), value, combine);
}

template <class Value, class Operator>
__PK_BUILTIN auto reduce(const thread_block&, Value value, Operator combine) {
  return pk::block_reduce<decltype(combine(value, value))>(value, combine);
}

// Stands for cuda::memory_order_relaxed, so that only those who use <cuda/atomic> wait for it to compile.
struct __relaxed {
  template <class Order>
  __PK_BUILTIN constexpr operator Order() const {
    return static_cast<Order>(__ATOMIC_RELAXED);
  }
};

// Combines `value` into a cuda::atomic or a cuda::atomic_ref, and gives what was there.
template <class Atomic, class Value, class Operator>
__PK_BUILTIN auto __update(Atomic& target, Value value, Operator combine) {
  using Held = decltype(target.load());
  if constexpr (__is_same(Operator, plus<Held>)) {
    return target.fetch_add(value, __relaxed());
  } else {
    Held seen = target.load(__relaxed());
    while (!target.compare_exchange_weak(seen, combine(seen, value), __relaxed())) {
    }
    return seen;
  }
}

// These two make their change at once.
template <class Group, class Atomic, class Value, class Operator>
__PK_BUILTIN void reduce_update_async(const Group& group, Atomic&& target, Value value, Operator combine) {
  const auto total = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) cooperative_groups::__update(target, total, combine);
}

template <class Group, class Target, class Value, class Operator>
__PK_BUILTIN void reduce_store_async(const Group& group, Target&& target, Value value, Operator combine) {
  const auto total = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(Target))) {
    *target = total;
  } else {
    target.store(total, __relaxed());
  }
}

}  // namespace cooperative_groups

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
#pragma unroll
  for (unsigned distance = width / 2; distance > 0; distance /= 2)
    result = combine(result, tile.shfl_xor(result, distance));
  return result;
}

template <class Value, class Operator>
__PK_BUILTIN auto reduce(const coalesced_group& group, Value value, Operator combine) {
  return pk::detail::reduce_lanes<decltype(combine(value, value))>(group.__lanes(), value, combine);
}

template <class Value, class Operator>
__PK_BUILTIN auto reduce(const thread_block&, Value value, Operator combine) {
  return pk::block_reduce<decltype(combine(value, value))>(value, combine);
}

}  // namespace cooperative_groups

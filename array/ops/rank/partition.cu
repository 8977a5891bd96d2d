// Moves each line's keys into three groups: less than its pivot, equal to it, and greater. Each warp takes one span of
// the line. A first launch counts each span's groups, so that the second needs no barrier between its keys.
#include "array/kernels/threads.cuh"
#include "array/ops/rank/interface.hpp"
#include "array/ops/sort/order.cuh"

namespace pk::array {

constexpr PartitionSettings settings = settings_as<PartitionSettings>;
constexpr unsigned rounds = settings.rounds;

struct Sizes {
  unsigned less, equal;
};

PK_INLINE unsigned lanes_with(bool holds) {
  if constexpr (serial) return holds;
  return __ballot_sync(~0U, holds);
}

// Calls take(key, position, is_inside, is_less, is_equal) for the warp's span, with all lanes together.
template <class Take>
PK_INLINE void visit(const Key* keys, unsigned begin, PartitionArguments arguments, Key pivot, const Take& take) {
  for (unsigned offset = 0; offset < arguments.span; offset += lanes * rounds) {
    const unsigned first = begin + offset + lane();
    Key loaded[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round)
      loaded[round] = keys[least(first + round * lanes, arguments.length - 1)];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      const Key place = ordinal<settings.order>(loaded[round]);
      const bool is_inside = first + round * lanes < arguments.length;
      take(loaded[round], first + round * lanes, is_inside, is_inside && place < pivot, is_inside && place == pivot);
    }
  }
}

PK_INLINE void add_to(Sizes& total, Sizes part) {
  if (part.less != 0) atomicAdd(&total.less, part.less);
  if (part.equal != 0) atomicAdd(&total.equal, part.equal);
}

// For each block, `counts` has the sizes of each warp's groups, and then their sums.
__global__ __launch_bounds__(threads) void partition(PartitionArguments arguments, const Key* keys, const Key* pivots,
                                                     Sizes* counts, Key* moved, int64_t* positions) {
  __shared__ Sizes sums[warps + 1];
  const uint64_t line = blockIdx.x / arguments.parts, start = line * arguments.length;
  const unsigned part = blockIdx.x % arguments.parts, begin = (part * warps + warp()) * arguments.span;
  const Key pivot = ordinal<settings.order>(pivots[line]);
  counts += line * arguments.parts * (warps + 1);
  Sizes* const own_counts = counts + part * (warps + 1);
  for (unsigned cell = thread(); cell <= warps; cell += threads) sums[cell] = {};
  barrier();
  if (arguments.counts_only) {
    Sizes own = {};
    visit(keys + start, begin, arguments, pivot, [&](Key, unsigned, bool, bool is_less, bool is_equal) PK_LAMBDA {
      own.less += is_less;
      own.equal += is_equal;
    });
    add_to(sums[warp()], own);
    add_to(sums[warps], own);
    barrier();
    for (unsigned cell = thread(); cell <= warps; cell += threads) own_counts[cell] = sums[cell];
    return;
  }
  Sizes earlier = {}, all = {};
  for (unsigned other = thread(); other < arguments.parts; other += threads) {
    const Sizes sizes = counts[other * (warps + 1) + warps];
    all = {all.less + sizes.less, all.equal + sizes.equal};
    if (other < part) earlier = all;
  }
  add_to(sums[0], earlier);
  add_to(sums[1], all);
  barrier();
  earlier = sums[0];
  for (unsigned other = 0; other < warp(); ++other)
    earlier = {earlier.less + own_counts[other].less, earlier.equal + own_counts[other].equal};
  all = sums[1];
  const unsigned lanes_before = (1U << lane()) - 1;
  visit(keys + start, begin, arguments, pivot,
        [&](Key key, unsigned position, bool is_inside, bool is_less, bool is_equal) PK_LAMBDA {
          const unsigned lesser = lanes_with(is_less), equals = lanes_with(is_equal);
          const unsigned less = earlier.less + __popc(lesser & lanes_before);
          const unsigned equal = earlier.equal + __popc(equals & lanes_before);
          const unsigned place = is_less    ? less
                                 : is_equal ? all.less + equal
                                            : all.less + all.equal + (position - less - equal);
          earlier = {earlier.less + __popc(lesser), earlier.equal + __popc(equals)};
          if (settings.gives_keys && is_inside) moved[start + place] = key;
          if (settings.gives_positions && is_inside) positions[start + place] = position;
        });
}

}  // namespace pk::array

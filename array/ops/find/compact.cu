// Lists the positions at which an expression holds, in order; or, under `keeps_values`, operand 0's elements there.
#include "array/kernels/look_back.cuh"
#include "array/ops/find/chunks.cuh"

namespace pk::array {

template <class Operand>
PK_INLINE Kept kept_at(const Operand& operand, const IterationSpace<rank>& space, Count position) {
  if constexpr (settings.keeps_values != 0) {
    return operand.base[space.locate(position).at.of[0]];
  } else {
    return convert<Kept>(position);
  }
}

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(CompactArguments<Count> arguments, IterationSpace<rank> space,
                                                          Kept* kept, int64_t* count, uint64_t* partial_results,
                                                          unsigned* counters PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const unsigned tile = start_order<settings.look_back.by_ticket != 0>(counters);
  const Count start = Count(tile) * tile_length;
  const unsigned first = thread() * chunks * chunk_length;

  unsigned masks[chunks], found = 0;
  PK_UNROLL
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    masks[chunk] = test_chunk(source, space, space.runs, start + first + chunk * chunk_length);
    found += __popc(masks[chunk]);
  }

  // The places go through shared memory, so that a warp writes neighbours.
  __shared__ uint16_t places[tile_length];
  __shared__ Count total, prefix;
  unsigned next = sum_before(found);
  if (thread() == threads - 1) total = next + found;
  PK_UNROLL
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    for (unsigned mask = masks[chunk]; mask != 0; mask &= mask - 1) {
      places[next++] = first + chunk * chunk_length + __builtin_ctz(mask);
    }
  }
  barrier();
  if (!LookBack<Sum<Count>, 1, settings.look_back>(arguments.look_back, 0, partial_results, counters)
           .find_prefixes(tile, &total, &prefix))
    return;

  const Count before = prefix;
  const unsigned fitting = least(total, arguments.room - least(before, arguments.room));
  if (tile == arguments.look_back.tiles - 1 && thread() == 0) *count = before + total;
#pragma unroll 4
  for (unsigned index = thread(); index < fitting; index += threads) {
    kept[before + index] = kept_at(source.operand0, space, start + places[index]);
  }
}

}  // namespace pk::array

// Lists the positions at which an expression holds, in order; or, under `keeps_values`, operand 0's elements there.
//
// Further settings: Kept, fan_bits, by_ticket.
#include "array/kernels/look_back.cuh"
#include "array/ops/find/chunks.cuh"

namespace pk::array {

template <class Operand>
PK_INLINE Kept kept_at(const Operand& operand, const IterationSpace<rank>& space, Count position) {
  if constexpr (keeps_values) {
    return operand.base[space.locate(position).at.of[0]];
  } else {
    return convert<Kept>(position);
  }
}

// No more than `room` are written, whatever the expression does.
__global__ __launch_bounds__(threads) void compact(IterationSpace<rank> space, LookBackArguments look_back, Count room,
                                                   Kept* kept, int64_t* count, uint64_t* partial_results,
                                                   unsigned* counters PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const unsigned tile = start_order<by_ticket>(counters);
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
  if (!LookBack<Sum<Count>, 1, fan_bits>(look_back, 0, partial_results, counters).find_prefixes(tile, &total, &prefix))
    return;

  const Count before = prefix;
  const unsigned fitting = least(total, room - least(before, room));
  if (tile == look_back.tiles - 1 && thread() == 0) *count = before + total;
#pragma unroll 4
  for (unsigned index = thread(); index < fitting; index += threads) {
    kept[before + index] = kept_at(source.operand0, space, start + places[index]);
  }
}

}  // namespace pk::array

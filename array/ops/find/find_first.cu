// Finds the first position at which an expression holds. Blocks take the tiles in ascending order, and stop once one
// has found something. No block waits for another.
#include "array/ops/find/chunks.cuh"

namespace pk::array {

constexpr unsigned nowhere = ~0U;

// The first place in the tile at which the expression holds, unless `found` has an earlier one.
PK_INLINE void test_tile(const Source& source, const IterationSpace<rank>& space, unsigned tile, unsigned& found) {
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    const unsigned first = (thread() * chunks + chunk) * chunk_length;
    const unsigned mask = test_chunk(source, space, space.runs, Count(tile) * tile_length + first);
    if (mask != 0) return void(atomicMin(&found, first + __builtin_ctz(mask)));
  }
}

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(FindFirstArguments arguments, IterationSpace<rank> space,
                                                          int64_t* position, unsigned* counters PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const unsigned tiles = arguments.tiles;
  __shared__ unsigned next, found;
  if (thread() == 0) found = nowhere;
  for (bool is_done = false; !is_done;) {
    // A ticket keeps the order on a device that does not run all blocks at once.
    if (thread() == 0) {
      next = tiles == gridDim.x                                 ? blockIdx.x
             : load_relaxed(counters + best_tile_inverted) != 0 ? tiles
                                                                : atomicAdd(counters + tickets, 1U);
    }
    barrier();
    if (next < tiles) test_tile(source, space, next, found);
    is_done = next >= tiles || tiles == gridDim.x;
    barrier();
    is_done |= found != nowhere;
  }
  if (thread() == 0 && found != nowhere) {
    store_relaxed(counters + finds + 2 * blockIdx.x, ~next);
    store_relaxed(counters + finds + 2 * blockIdx.x + 1, found);
    atomicMax(counters + best_tile_inverted, ~next);
  }
  if (!arrives_last(counters + arrivals, gridDim.x)) return;

  const unsigned best = load_relaxed(counters + best_tile_inverted);
  if (best == 0 && thread() == 0) *position = -1;
  for (unsigned block = thread(); block < gridDim.x; block += threads) {
    unsigned* const find = counters + finds + 2 * block;
    const unsigned tile = load_relaxed(find), place = load_relaxed(find + 1);
    if (best != 0 && tile == best) *position = int64_t(~best) * tile_length + place;
    find[0] = find[1] = 0;
  }
  barrier();
  if (thread() == 0) counters[tickets] = counters[best_tile_inverted] = 0;
}

}  // namespace pk::array

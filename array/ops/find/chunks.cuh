// Testing elements in row-major order. A thread tests `chunks` times `chunk_length` neighbours of a block's tile.
#pragma once

#include "array/kernels/operands.cuh"
#include "array/ops/find/interface.hpp"

namespace pk::array {

constexpr FindSettings settings = settings_as<FindSettings>;
constexpr unsigned rank = settings.rank;
constexpr unsigned width = settings.width;
constexpr unsigned chunks = settings.chunks;
constexpr unsigned chunk_length = settings.chunk_length;

constexpr unsigned tile_length = threads * chunks * chunk_length;
static_assert(tile_length <= 65536 && chunk_length <= 32);

// A bit for each element of the chunk that starts at `first`.
PK_INLINE unsigned test_chunk(const Source& source, const IterationSpace<rank>& space, Count length, Count first) {
  unsigned mask = 0;
  if (rank == 1 && first + chunk_length <= length) {
    constexpr unsigned rounds = chunk_length / width;
    Run runs[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) runs[round] = space.locate(first + round * width);
    const Batches<width, rounds> batches(source, runs, space.step());
    PK_UNROLL
    for (unsigned item = 0; item < chunk_length; ++item)
      mask |= unsigned(bool(batches[item / width][item % width])) << item;
  } else if (first < length) {
    const unsigned count = least<Count>(chunk_length, length - first);
#pragma unroll 4
    for (unsigned item = 0; item < count; ++item)
      mask |= unsigned(bool(source.at(space.locate(first + item).at))) << item;
  }
  return mask;
}

}  // namespace pk::array

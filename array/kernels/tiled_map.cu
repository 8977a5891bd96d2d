// A map with operands whose fastest axis is not the output's. Those, the bits of `staged`, are read along their own
// fastest axis into shared memory. Settings: rank (of the remaining axes), area, staged.
#include "polykern-array/source.cuh"

namespace pk::array {

// A tile has 2^along_bits elements along the output's fastest axis, and the rest of its area across.
struct Tiling {
  Count along, across;  // the two axes' lengths
  Count along_bits, across_bits;
  Divisor along_tiles, across_tiles;
  Offsets along_strides, across_strides;
};

struct Tile {
  Offsets corner;
  unsigned along, across;  // how much of it lies in the array
  unsigned along_bits, across_bits;

  // The padding spreads both directions over the memory's banks.
  PK_INLINE unsigned cell(unsigned x, unsigned y) const {
    const unsigned index = (x << across_bits) + y;
    return index + (index >> (across_bits < 5 ? 5 : across_bits));
  }
};

constexpr unsigned rounds = area / threads;

template <unsigned slot, class Operand>
struct Stage {
  PK_INLINE void fill(const Operand&, const Tiling&, const Tile&) {}
  PK_INLINE auto at(const Operand& operand, Index offset, unsigned) const { return operand.at(offset); }
};

template <unsigned slot, class Stored, class Seen>
  requires((staged >> slot & 1) != 0)
struct Stage<slot, Elements<Stored, Seen>> {
  static PK_INLINE Stored* cells() {
    __shared__ Stored memory[area + area / 32];
    return memory;
  }

  // Places outside the array repeat its edge, which spares the loads a branch.
  PK_INLINE void fill(const Elements<Stored, Seen>& operand, const Tiling& tiling, const Tile& tile) {
    const auto x = [&](unsigned round) PK_LAMBDA { return (round * threads + thread()) >> tile.across_bits; };
    const auto y = [&](unsigned round)
                       PK_LAMBDA { return (round * threads + thread()) & ((1U << tile.across_bits) - 1); };
    Stored loaded[rounds];
    PK_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      const Offsets at = tile.corner.plus(tiling.along_strides, least(x(round), tile.along - 1))
                             .plus(tiling.across_strides, least(y(round), tile.across - 1));
      loaded[round] = operand.base[at.of[slot]];
      if (serial) cells()[tile.cell(x(round), y(round))] = loaded[round];
    }
    // Some drivers move no load ahead of a store.
#pragma unroll
    for (unsigned round = 0; round < rounds && !serial; ++round) cells()[tile.cell(x(round), y(round))] = loaded[round];
  }
  PK_INLINE auto at(const Elements<Stored, Seen>&, Index, unsigned cell) const { return as<Seen>(cells()[cell]); }
};

__global__ __launch_bounds__(threads) void tiled_map(Tiling tiling, Space<rank> rest PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const Count row = tiling.along_tiles.divide(blockIdx.x), plane = tiling.across_tiles.divide(row);
  const Count left = (blockIdx.x - row * tiling.along_tiles.value) << tiling.along_bits;
  const Count top = (row - plane * tiling.across_tiles.value) << tiling.across_bits;
  const Tile tile{rest.locate<1, false>(plane).at.plus(tiling.along_strides, left).plus(tiling.across_strides, top),
                  unsigned(least<Count>(tiling.along - left, 1U << tiling.along_bits)),
                  unsigned(least<Count>(tiling.across - top, 1U << tiling.across_bits)), unsigned(tiling.along_bits),
                  unsigned(tiling.across_bits)};

#define PK_FILL(n)               \
  Stage<n, Operand##n> stage##n; \
  stage##n.fill(source.operand##n, tiling, tile);
  PK_EACH_OPERAND(PK_FILL)
  barrier();

#define PK_READ(n) , stage##n.at(source.operand##n, at.of[n], tile.cell(x, y))
#pragma unroll 4
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned index = round * threads + thread();
    const unsigned y = index >> tile.along_bits, x = index - (y << tile.along_bits);
    const Offsets at = tile.corner.plus(tiling.along_strides, x).plus(tiling.across_strides, y);
    if (x < tile.along && y < tile.across) targets.put(at, evaluate(0 PK_EACH_OPERAND(PK_READ)));
  }
}

}  // namespace pk::array

// A map with operands whose fastest axis is not the output's. Those, the bits of `staged`, are read in their own order
// into shared memory. A tile's x runs over the output's fastest axes, `along`, and its y over the operands', `across`.
//
// Further settings: area, along_rank, across_rank, rest_rank.
#include "polykern-array/source.cuh"

namespace pk::array {

struct Tiling {
  Count along_bits, across_bits;  // of a tile's sides
  Divisor along_tiles, across_tiles;
};

constexpr unsigned rounds = area / threads;

struct Tile {
  const Space<along_rank>& along;
  const Space<across_rank>& across;
  Offsets plane;
  Count left, top;
  unsigned along_bits, across_bits;

  PK_INLINE bool holds(unsigned x, unsigned y) const { return left + x < along.runs && top + y < across.runs; }

  // Places outside the array repeat its edge, which spares the loads a branch.
  PK_INLINE Offsets at(unsigned x, unsigned y) const {
    const Offsets row = across.locate<1, false>(least(top + y, across.runs - 1), plane).at;
    return along.locate<1, false>(least(left + x, along.runs - 1), row).at;
  }

  // The padding spreads both directions over the memory's banks.
  PK_INLINE unsigned cell(unsigned x, unsigned y) const {
    const unsigned index = (x << across_bits) + y;
    return index + (index >> (across_bits < 5 ? 5 : across_bits));
  }
};

// A side is no longer than the block, so a thread keeps its place on the faster side, and that part of the offsets.
struct Place {
  unsigned fast, slow;

  PK_INLINE Place(unsigned round, unsigned bits)
      : fast((serial ? round : thread()) & ((1U << bits) - 1)),
        slow(serial ? round >> bits : (thread() >> bits) + round * (threads >> bits)) {}
};

template <unsigned slot, class Operand>
struct Stage {
  PK_INLINE void fill(const Operand&, const Tile&) {}
  PK_INLINE auto at(const Operand& operand, Index offset, unsigned) const { return operand.at(offset); }
};

template <unsigned slot, class Stored, class Seen>
  requires((uint64_t(staged) >> (slot < 32 ? slot : 32) & 1) != 0)
struct Stage<slot, Elements<Stored, Seen>> {
  static PK_INLINE Stored* cells() {
    __shared__ Stored memory[area + area / 32];
    return memory;
  }

  PK_INLINE void fill(const Elements<Stored, Seen>& operand, const Tile& tile) {
    Stored loaded[rounds];
    PK_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      const auto [y, x] = Place(round, tile.across_bits);
      (serial ? cells()[tile.cell(x, y)] : loaded[round]) = operand.base[tile.at(x, y).of[slot]];
    }
    // Some drivers move no load ahead of a store.
#pragma unroll
    for (unsigned round = 0; round < rounds && !serial; ++round) {
      const auto [y, x] = Place(round, tile.across_bits);
      cells()[tile.cell(x, y)] = loaded[round];
    }
  }
  PK_INLINE auto at(const Elements<Stored, Seen>&, Index, unsigned cell) const { return as<Seen>(cells()[cell]); }
};

__global__ __launch_bounds__(threads) void tiled_map(Tiling tiling, Space<along_rank> along, Space<across_rank> across,
                                                     Space<rest_rank> rest PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const Count row = tiling.along_tiles.divide(blockIdx.x), plane = tiling.across_tiles.divide(row);
  const Tile tile{along,
                  across,
                  rest.locate<1, false>(plane).at,
                  (blockIdx.x - row * tiling.along_tiles.value) << tiling.along_bits,
                  (row - plane * tiling.across_tiles.value) << tiling.across_bits,
                  unsigned(tiling.along_bits),
                  unsigned(tiling.across_bits)};

#define PK_FILL(n)               \
  Stage<n, Operand##n> stage##n; \
  stage##n.fill(source.operand##n, tile);
  PK_EACH_OPERAND(PK_FILL)
  barrier();

#define PK_READ(n) , stage##n.at(source.operand##n, at.of[n], tile.cell(x, y))
#pragma unroll 4
  for (unsigned round = 0; round < rounds; ++round) {
    const auto [x, y] = Place(round, tile.along_bits);
    const Offsets at = tile.at(x, y);
    if (tile.holds(x, y)) targets.put(at, evaluate(0 PK_EACH_OPERAND(PK_READ)));
  }
}

}  // namespace pk::array

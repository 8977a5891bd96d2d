// A map with operands whose fastest axis is not the output's. Those, the bits of `staged`, are read in their own order
// into shared memory. A tile's x runs over the output's fastest axes, `along`, and its y over the operands', `across`.
#include "array/kernels/operands.cuh"
#include "array/ops/map/interface.hpp"

namespace pk::array {

constexpr TiledMapSettings settings = settings_as<TiledMapSettings>;
constexpr unsigned along_rank = settings.along_rank;
constexpr unsigned across_rank = settings.across_rank;
constexpr unsigned rest_rank = settings.rest_rank;
constexpr unsigned area = settings.area;
constexpr unsigned staged = settings.staged;

constexpr unsigned rounds = area / threads;

// One side of a tile. Places outside the array repeat its edge, which spares a block's loads a branch.
template <unsigned rank, int which>
struct Side {
  const IterationSpace<rank>& space;
  Count start;
  unsigned bits;

  // Several axes take divisions, which a table spares all but one thread.
  static constexpr bool has_table = !serial && rank > 1 && sizeof(Offsets) <= 16;

  static PK_INLINE Offsets* table() {
    __shared__ Offsets offsets[has_table ? threads : 1];
    return offsets;
  }

  PK_INLINE Offsets locate(unsigned place) const {
    return space.template locate<1, false>(serial ? start + place : least(start + place, space.runs - 1)).at;
  }
  PK_INLINE void prepare() const {
    if (has_table && thread() >> bits == 0) table()[thread()] = locate(thread());
  }
  PK_INLINE Offsets at(unsigned place) const { return has_table ? table()[place] : locate(place); }
  PK_INLINE unsigned length() const { return least<Count>(1U << bits, space.runs - start); }
  PK_INLINE bool holds(unsigned place) const { return place < space.runs - start; }
};

struct Tile {
  Side<along_rank, 0> along;
  Side<across_rank, 1> across;
  Offsets plane;

  PK_INLINE Offsets at(unsigned x, unsigned y) const { return plane.plus(across.at(y)).plus(along.at(x)); }

  // A word of padding after each round of the memory's banks spreads both directions over them.
  template <class Stored>
  PK_INLINE unsigned cell(unsigned x, unsigned y) const {
    constexpr unsigned padding_bits = sizeof(Stored) == 1 ? 2 : sizeof(Stored) == 2 ? 1 : 0;
    const unsigned round_bits = 5 + padding_bits;
    return (x << across.bits) + (x >> (round_bits - least(across.bits, round_bits)) << padding_bits) + y;
  }
};

// A side is no longer than the block, so a thread keeps its place on the faster side, and that part of the offsets.
struct Place {
  unsigned fast, slow;

  PK_INLINE Place(unsigned round, unsigned bits)
      : fast(thread() & ((1U << bits) - 1)), slow((thread() >> bits) + round * (threads >> bits)) {}
};

template <unsigned slot, class Operand>
struct Stage {
  PK_INLINE void fill(const Operand&, const Tile&) {}
  PK_INLINE auto at(const Operand& operand, Index offset, const Tile&, unsigned, unsigned) const {
    return operand.at(offset);
  }
};

template <unsigned slot, class Stored, class Seen>
  requires((uint64_t(staged) >> (slot < 32 ? slot : 32) & 1) != 0)
struct Stage<slot, Elements<Stored, Seen>> {
  static PK_INLINE Stored* cells() {
    __shared__ Stored memory[area + area / 32];
    return memory;
  }

  PK_INLINE void fill(const Elements<Stored, Seen>& operand, const Tile& tile) {
    if constexpr (serial) {
      for (unsigned x = 0; x < tile.along.length(); ++x) {
        for (unsigned y = 0; y < tile.across.length(); ++y)
          cells()[tile.cell<Stored>(x, y)] = operand.base[tile.at(x, y).of[slot]];
      }
    } else {
      fill_together(operand, tile);
    }
  }

  PK_INLINE void fill_together(const Elements<Stored, Seen>& operand, const Tile& tile) {
    Stored loaded[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      const auto [y, x] = Place(round, tile.across.bits);
      loaded[round] = operand.base[tile.at(x, y).of[slot]];
    }
    // Some drivers move no load ahead of a store.
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      const auto [y, x] = Place(round, tile.across.bits);
      cells()[tile.cell<Stored>(x, y)] = loaded[round];
    }
  }
  PK_INLINE auto at(const Elements<Stored, Seen>&, Index, const Tile& tile, unsigned x, unsigned y) const {
    return as<Seen>(cells()[tile.cell<Stored>(x, y)]);
  }
};

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(TiledMapArguments<Count> arguments,
                                                          IterationSpace<along_rank> along,
                                                          IterationSpace<across_rank> across,
                                                          IterationSpace<rest_rank> rest PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const Count row = divide(blockIdx.x, arguments.along_tiles), plane = divide(row, arguments.across_tiles);
  const Tile tile{
      {along, (blockIdx.x - row * arguments.along_tiles.value) << arguments.along_bits, unsigned(arguments.along_bits)},
      {across, (row - plane * arguments.across_tiles.value) << arguments.across_bits, unsigned(arguments.across_bits)},
      rest.locate<1, false>(plane).at};
  tile.along.prepare();
  tile.across.prepare();
  if (tile.along.has_table || tile.across.has_table) barrier();

#define PK_FILL(n)               \
  Stage<n, Operand##n> stage##n; \
  stage##n.fill(source.operand##n, tile);
  PK_EACH_OPERAND(PK_FILL)
  barrier();

#define PK_READ(n) , stage##n.at(source.operand##n, at.of[n], tile, x, y)
  const auto write = [&](unsigned x, unsigned y) PK_LAMBDA {
    const Offsets at = tile.at(x, y);
    targets.put(at, evaluate(0 PK_EACH_OPERAND(PK_READ)));
  };
#if PK_SERIAL
  for (unsigned y = 0; y < tile.across.length(); ++y) {
    for (unsigned x = 0; x < tile.along.length(); ++x) write(x, y);
  }
#else
#pragma unroll 4
  for (unsigned round = 0; round < rounds; ++round) {
    const auto [x, y] = Place(round, tile.along.bits);
    if (tile.along.holds(x) && tile.across.holds(y)) write(x, y);
  }
#endif
}

}  // namespace pk::array

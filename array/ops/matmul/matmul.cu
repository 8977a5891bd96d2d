// Multiplies matrices, a tile of the result to each block. Slabs of both factors, `slab` deep, pass through shared
// memory, and the next is loaded while one is used. The tile is a grid of patches, whose sums stay in registers.
#include "array/kernels/operands.cuh"
#include "array/ops/matmul/interface.hpp"

namespace pk::array {

constexpr MatmulSettings settings = settings_as<MatmulSettings>;
constexpr unsigned rank = settings.rank;
constexpr unsigned tile_rows = settings.tile_rows;
constexpr unsigned tile_columns = settings.tile_columns;
constexpr unsigned patch_rows = settings.patch_rows;
constexpr unsigned patch_columns = settings.patch_columns;
constexpr unsigned slab = settings.slab;
constexpr unsigned blocks_per_unit = settings.blocks_per_unit;
constexpr unsigned left_width = settings.left_width;
constexpr unsigned right_width = settings.right_width;
constexpr bool left_along_inner = settings.left_along_inner;
constexpr bool right_along_inner = settings.right_along_inner;
constexpr bool is_split = settings.is_split;
constexpr bool is_chained = settings.is_chained;

using Sums = Wide<Stored>;

// A patch's rows and columns come in strips, spread over the tile so that a warp's reads don't collide.
constexpr unsigned strip = serial ? 16 : sizeof(Sums) <= 4 ? 4 : 16 / sizeof(Sums);
constexpr unsigned patches_across = tile_columns / patch_columns, patches_down = tile_rows / patch_rows;
constexpr unsigned shares = patches_across * patches_down / threads;
constexpr unsigned patch_cells = patch_rows * patch_columns;
using Patch = Sums[patch_cells];

template <unsigned side, unsigned patch, unsigned width, bool along_inner>
struct Factor {
  static constexpr unsigned runs = side * slab / width, rounds = (runs + threads - 1) / threads;
  static constexpr unsigned run_length = patch < strip ? patch : strip;
  static constexpr unsigned pitch = side + (along_inner && !serial ? strip : 0);
  using Slab = Sums[slab][pitch];

  const Stored* base;
  Matrix<Count> matrix;
  Count corner;
  Pack<Stored, width> held[rounds];

  PK_INLINE void place(unsigned round, unsigned& outer, unsigned& inner) const {
    const unsigned element = (round * threads + thread()) % runs * width;
    outer = along_inner ? element / slab : element % side;
    inner = along_inner ? element % slab : element / side;
  }

  // Past the outer edge it repeats what is there, for results that are not stored. Past the inner edge it gives zeros.
  template <bool at_edge>
  PK_INLINE void load(Count first, Count depth) {
    PK_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      unsigned outer, inner;
      place(round, outer, inner);
      const Index outer_stride = width > 1 && !along_inner ? 1 : matrix.outer_stride;
      const Index inner_stride = width > 1 && along_inner ? 1 : matrix.inner_stride;
      const Index row = least<Count>(corner + outer, matrix.outer - (along_inner ? 1 : width));
      held[round] = {};
      if (!at_edge || first + inner < depth) {
        held[round] = held[round].load(base + row * outer_stride + Index(first + inner) * inner_stride);
      }
    }
  }

  PK_INLINE void store(Slab& cells) const {
    PK_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      unsigned outer, inner;
      place(round, outer, inner);
      Pack<Sums, width> wide;
#pragma unroll
      for (unsigned item = 0; item < width; ++item) wide.items[item] = widen(held[round].items[item]);
      if constexpr (along_inner) {
#pragma unroll
        for (unsigned item = 0; item < width; ++item) cells[inner + item][outer] = wide.items[item];
      } else {
        wide.store(&cells[inner][outer]);
      }
    }
  }

  static PK_INLINE unsigned spread(unsigned number, unsigned item) {
    return (item / run_length * (side / patch) + number) * run_length + item % run_length;
  }

  static PK_INLINE void read(const Sums* cells, unsigned number, Sums* values) {
#pragma unroll
    for (unsigned first = 0; first < patch; first += serial ? 1 : run_length) {
      const auto pack = Pack < Sums, serial ? 1 : run_length > ::load(cells + spread(number, first));
#pragma unroll
      for (unsigned item = 0; item < (serial ? 1 : run_length); ++item) values[first + item] = pack.items[item];
    }
  }
};

using Left = Factor<tile_rows, patch_rows, left_width, left_along_inner>;
using Right = Factor<tile_columns, patch_columns, right_width, right_along_inner>;

// A warp takes 4 by 8 patches, which needs the fewest distinct reads.
PK_INLINE void patch_of(unsigned share, unsigned& down, unsigned& across) {
  constexpr unsigned warp_across = serial ? 1 : 8, warp_down = lanes / warp_across;
  const unsigned number = share * warps + warp();
  down = number / (patches_across / warp_across) * warp_down + lane() / warp_across;
  across = number % (patches_across / warp_across) * warp_across + lane() % warp_across;
}

// Adds the products from `begin` up to `end` of the inner axis to a tile's sums.
PK_INLINE void add_products(Left& left, Right& right, Count begin, Count end, Patch* sums) {
  constexpr unsigned buffers = serial ? 1 : 2;
  __shared__ __align__(16) Left::Slab left_cells[buffers];
  __shared__ __align__(16) Right::Slab right_cells[buffers];
  const auto load = [&](Count first) PK_LAMBDA {
    if (first + slab <= end) {
      left.load<false>(first, end), right.load<false>(first, end);
    } else {
      left.load<true>(first, end), right.load<true>(first, end);
    }
  };

  load(begin);
  for (Count first = begin; first < end; first += slab) {
    const unsigned buffer = first / slab % buffers;
    left.store(left_cells[buffer]);
    right.store(right_cells[buffer]);
    barrier();
    load(first + slab);
    for (unsigned share = 0; share < shares; ++share) {
      unsigned down, across;
      patch_of(share, down, across);
      // A lone thread's sums lie in memory between slabs, so each slab can have sums of its own at no cost.
      Patch of_slab = {};
      Patch& patch = serial ? of_slab : sums[share];
      PK_UNROLL
      for (unsigned inner = 0; inner < slab; ++inner) {
        Sums a[patch_rows], b[patch_columns];
        Left::read(left_cells[buffer][inner], down, a);
        Right::read(right_cells[buffer][inner], across, b);
#pragma unroll
        for (unsigned cell = 0; cell < patch_cells; ++cell)
          patch[cell] = add(patch[cell], multiply_plainly(a[cell / patch_columns], b[cell % patch_columns]));
      }
#pragma unroll
      for (unsigned cell = 0; serial && cell < patch_cells; ++cell)
        sums[share][cell] = add(sums[share][cell], of_slab[cell]);
    }
  }
}

__global__ __launch_bounds__(threads, blocks_per_unit) void matmul(MatmulArguments<Count> arguments,
                                                                   IterationSpace<rank> batch PK_PARAMETERS) {
  const unsigned part = is_split ? blockIdx.x / unsigned(arguments.part_blocks) : 0;
  const unsigned block = blockIdx.x - part * arguments.part_blocks;
  const unsigned tiles_down = (arguments.left.outer + tile_rows - 1) / tile_rows;
  const unsigned tiles_across = (arguments.right.outer + tile_columns - 1) / tile_columns;
  const unsigned tile = block % (tiles_down * tiles_across);
  const Offsets start = batch.locate<1, false>(block / (tiles_down * tiles_across)).at;
  Left left{operand0 + start.of[0], arguments.left, Count(tile / tiles_across) * tile_rows};
  Right right{operand1 + start.of[1], arguments.right, Count(tile % tiles_across) * tile_columns};

  const Count begin = part * arguments.span,
              end = is_split ? least(begin + arguments.span, arguments.depth) : arguments.depth;
  Count first = begin;
  do {
    Patch sums[shares] = {};
    add_products(left, right, first, is_chained ? least(first + arguments.chain_length, end) : end, sums);
    for (unsigned share = 0; share < shares; ++share) {
      unsigned down, across;
      // The compiler can't tell that this adds 0. It would otherwise keep every cell's address across the chains.
      patch_of(share + (is_chained ? first / arguments.depth : 0), down, across);
      PK_UNROLL
      for (unsigned cell = 0; cell < patch_cells; ++cell) {
        const Count row = left.corner + Left::spread(down, cell / patch_columns);
        const Count column = right.corner + Right::spread(across, cell % patch_columns);
        if (row >= arguments.left.outer || column >= arguments.right.outer) continue;
        Output0& total =
            output0[start.of[2] + Index(part) * arguments.part_stride + Index(row) * arguments.result.outer_stride +
                    Index(column) * arguments.result.inner_stride];
        if (first != begin) sums[share][cell] = add(convert<Sums>(total), sums[share][cell]);
        total = convert<Output0>(sums[share][cell]);
      }
    }
    first += arguments.chain_length;
  } while (is_chained && first < end);
}

}  // namespace pk::array

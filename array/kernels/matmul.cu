// Multiplies matrices, a tile of the result to each block. Slabs of both factors, `slab` deep, pass through shared
// memory, and the next is loaded while one is used. The tile is a grid of patches, whose sums stay in registers.
//
// Settings: Stored, rank, tile_rows, tile_columns, patch_rows, patch_columns, slab, blocks_per_unit; and for each
// factor, the width of its loads and whether they run along the inner axis.
#include "polykern-array/source.cuh"

namespace pk::array {

using Sums = Wide<Stored>;

// A patch's rows and columns come in strips, spread over the tile so that a warp's reads don't collide.
constexpr unsigned strip = serial ? 16 : sizeof(Sums) <= 4 ? 4 : 16 / sizeof(Sums);
constexpr unsigned patches_across = tile_columns / patch_columns, patches_down = tile_rows / patch_rows;
constexpr unsigned shares = patches_across * patches_down / threads;

// A factor's outer axis is the result's rows for the left one, and its columns for the right one.
struct Matrix {
  Count outer;
  Index outer_stride, inner_stride;
};

template <unsigned side, unsigned patch, unsigned width, bool along_inner>
struct Factor {
  static constexpr unsigned runs = side * slab / width, rounds = (runs + threads - 1) / threads;
  static constexpr unsigned run_length = patch < strip ? patch : strip;
  static constexpr unsigned pitch = side + (along_inner && !serial ? strip : 0);
  using Slab = Sums[slab][pitch];

  const Stored* base;
  Matrix matrix;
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

__global__ __launch_bounds__(threads, blocks_per_unit) void matmul(Space<rank> batch, Matrix left_matrix,
                                                                   Matrix right_matrix, Matrix result,
                                                                   Count depth PK_PARAMETERS) {
  const unsigned tiles_down = (left_matrix.outer + tile_rows - 1) / tile_rows;
  const unsigned tiles_across = (right_matrix.outer + tile_columns - 1) / tile_columns;
  const unsigned tile = blockIdx.x % (tiles_down * tiles_across);
  const Offsets start = batch.locate<1, false>(blockIdx.x / (tiles_down * tiles_across)).at;
  Left left{operand0 + start.of[0], left_matrix, Count(tile / tiles_across) * tile_rows};
  Right right{operand1 + start.of[1], right_matrix, Count(tile % tiles_across) * tile_columns};

  constexpr unsigned buffers = serial ? 1 : 2;
  __shared__ __align__(16) Left::Slab left_cells[buffers];
  __shared__ __align__(16) Right::Slab right_cells[buffers];
  const auto load = [&](Count first) PK_LAMBDA {
    if (first + slab <= depth) {
      left.load<false>(first, depth), right.load<false>(first, depth);
    } else {
      left.load<true>(first, depth), right.load<true>(first, depth);
    }
  };

  Sums sums[shares][patch_rows][patch_columns] = {};
  load(0);
  for (Count first = 0; first < depth; first += slab) {
    const unsigned buffer = first / slab % buffers;
    left.store(left_cells[buffer]);
    right.store(right_cells[buffer]);
    barrier();
    load(first + slab);
    for (unsigned share = 0; share < shares; ++share) {
      unsigned down, across;
      patch_of(share, down, across);
      PK_UNROLL
      for (unsigned inner = 0; inner < slab; ++inner) {
        Sums a[patch_rows], b[patch_columns];
        Left::read(left_cells[buffer][inner], down, a);
        Right::read(right_cells[buffer][inner], across, b);
#pragma unroll
        for (unsigned cell = 0; cell < patch_rows * patch_columns; ++cell) {
          Sums& sum = sums[share][cell / patch_columns][cell % patch_columns];
          sum = add(sum, multiply_plainly(a[cell / patch_columns], b[cell % patch_columns]));
        }
      }
    }
  }

  for (unsigned share = 0; share < shares; ++share) {
    unsigned down, across;
    patch_of(share, down, across);
    PK_UNROLL
    for (unsigned cell = 0; cell < patch_rows * patch_columns; ++cell) {
      const Count row = left.corner + Left::spread(down, cell / patch_columns);
      const Count column = right.corner + Right::spread(across, cell % patch_columns);
      if (row >= left_matrix.outer || column >= right_matrix.outer) continue;
      output0[start.of[2] + Index(row) * result.outer_stride + Index(column) * result.inner_stride] =
          convert<Output0>(sums[share][cell / patch_columns][cell % patch_columns]);
    }
  }
}

}  // namespace pk::array

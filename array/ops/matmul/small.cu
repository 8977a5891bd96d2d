// The product on a CPU, where the right factor has a few rows and columns, which are constants here.
#include "array/ops/matmul/work.cuh"

namespace pk::array {

constexpr unsigned depth = slab, columns = settings.tile.columns;

PK_INLINE void multiply_rows(Work work) {
  work.destination.columns = columns;
  Sums right[depth][columns];
#pragma unroll
  for (unsigned cell = 0; cell < depth * columns; ++cell)
    right[cell / columns][cell % columns] = work.right.value(cell % columns, cell / columns);
  PK_UNROLL_OR_KEEP
  for (unsigned row = 0; row < work.destination.rows; ++row) {
    Sums sums[columns] = {};
#pragma unroll
    for (unsigned inner = 0; inner < depth; ++inner) {
      const Sums left = work.left.value(row, inner);
#pragma unroll
      for (unsigned column = 0; column < columns; ++column)
        sums[column] = add_product(sums[column], left, right[inner][column]);
    }
    work.destination.put<columns>(row, 0, sums);
  }
}

__global__ __launch_bounds__(threads) void matmul_small(ProductArguments<Count> arguments,
                                                        IterationSpace<rank> batch PK_PARAMETERS) {
  const Count first = Count(blockIdx.x / arguments.tiles_down) * arguments.share;
  const Count row = Count(blockIdx.x % arguments.tiles_down) * arguments.tile_rows;
  PK_UNROLL_OR_KEEP
  for (Count matrix = first; matrix < least(first + arguments.share, batch.runs); ++matrix)
    multiply_rows(work_at(arguments, PK_SOURCE, output0, {batch.locate<1, false>(matrix).at, row, 0, 0}));
}

}  // namespace pk::array

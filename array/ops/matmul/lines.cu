// The product of a few rows of real numbers and a matrix, on a CPU. Memory sets its pace, so the matrix is read once,
// several lines side by side.
#include "array/ops/matmul/work.cuh"

namespace pk::array {

constexpr unsigned rows = settings.tile.rows, most_columns = settings.tile.columns;
constexpr unsigned vector_length = settings.vector_size / sizeof(Sums);
using Vector = Sums __attribute__((ext_vector_type(vector_length)));
using Totals = Sums[rows][most_columns];

// The matrix's lines lie along the inner axis, and each gives one column.
PK_INLINE void multiply_columns(const Work& work, Totals& totals) {
  constexpr unsigned group = rows == 1 ? 8 : 4, chain_length = slab * vector_length;
  const unsigned columns = work.destination.columns;
  const auto load = [](const auto& factor, Index outer, Index inner) PK_LAMBDA {
    Vector vector;
#pragma unroll
    for (unsigned item = 0; item < vector_length; ++item) vector[item] = factor.value(outer, inner + item);
    return vector;
  };
  for (unsigned column = 0; column < columns; column += group) {
    // Past the edge, the last line is read again.
    const auto line = [&](unsigned item) PK_LAMBDA { return least(column + item, columns - 1); };
    for (Count first = 0; first < work.depth; first += chain_length) {
      const Count end = least(first + chain_length, work.depth);
      Vector sums[rows][group] = {};
      Count inner = first;
      PK_UNROLL_OR_KEEP
      for (; inner + vector_length <= end; inner += vector_length) {
#pragma unroll
        for (unsigned cell = 0; cell < rows * group; ++cell)
          sums[cell % rows][cell / rows] +=
              load(work.left, cell % rows, inner) * load(work.right, line(cell / rows), inner);
      }
#pragma unroll
      for (unsigned cell = 0; cell < rows * group; ++cell) {
        const Vector vector = sums[cell / group][cell % group];
        totals[cell / group][column + cell % group] +=
            fold<Sum<Sums>, vector_length>([&](unsigned item) PK_LAMBDA { return vector[item]; });
      }
      for (; inner < end; ++inner) {
        for (unsigned cell = 0; cell < rows * group; ++cell)
          totals[cell / group][column + cell % group] +=
              work.left.value(cell / group, inner) * work.right.value(line(cell % group), inner);
      }
    }
  }
}

template <unsigned count>
PK_INLINE void add_lines(const Work& work, Count first, Totals& sums) {
  Sums weights[rows][count];
#pragma unroll
  for (unsigned cell = 0; cell < rows * count; ++cell)
    weights[cell / count][cell % count] = work.left.value(cell / count, first + cell % count);
  for (Index column = 0; column < work.destination.columns; ++column) {
    Sums terms[count];
#pragma unroll
    for (unsigned line = 0; line < count; ++line) terms[line] = work.right.value(column, first + line);
#pragma unroll
    for (unsigned cell = 0; cell < rows * count; ++cell)
      sums[cell / count][column] += weights[cell / count][cell % count] * terms[cell % count];
  }
}

// The matrix's lines lie along the result's rows, to which they are added.
PK_INLINE void multiply_rows(const Work& work, Totals& totals) {
  constexpr unsigned group = rows == 1 ? 8 : 4;
  const unsigned columns = work.destination.columns;
  Totals sums;
  for (Count first = 0; first < work.depth; first += slab) {
    for (unsigned row = 0; row < rows; ++row) __builtin_memset(sums[row], 0, columns * sizeof(Sums));
    const Count end = least(first + slab, work.depth);
    Count inner = first;
    for (; inner + group <= end; inner += group) add_lines<group>(work, inner, sums);
    for (; inner < end; ++inner) add_lines<1>(work, inner, sums);
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) totals[row][column] += sums[row][column];
    }
  }
}

__global__ __launch_bounds__(threads) void matmul_lines(ProductArguments<Count> arguments,
                                                        IterationSpace<rank> batch PK_PARAMETERS) {
  const Work work = work_of_block(arguments, batch, PK_SOURCE, output0);
  Totals totals;
  for (unsigned row = 0; row < rows; ++row) __builtin_memset(totals[row], 0, arguments.tile_columns * sizeof(Sums));
  if constexpr (RightFactor::along_inner) {
    multiply_columns(work, totals);
  } else {
    multiply_rows(work, totals);
  }
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < work.destination.columns; column += vector_length)
      work.destination.put<vector_length>(row, column, &totals[row][column]);
  }
}

}  // namespace pk::array

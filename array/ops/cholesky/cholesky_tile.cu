// cholesky.cu for a matrix in a block's registers.
#include "array/ops/cholesky/interface.hpp"
#include "array/ops/linalg/tile.cuh"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void factor_cholesky(CholeskyArguments arguments, const Scalar* source,
                                                           Scalar* target, int* codes, int64_t* any_failed) {
  __shared__ Real pivots[tile_columns];
  const int size = arguments.teams.rows;
  const int64_t matrix = blockIdx.x;
  const Strided from(source, arguments.source, matrix);
  Tile tile;
  tile.each([&](Scalar& cell, int i, int j) PK_LAMBDA {
    const int row = least(i, size - 1);
    cell = zero_unless(i < size && j <= i, from(row, least(j, row)));
  });
  int code = 0;
  each_step(size, [&](int k, Corner corner) PK_LAMBDA {
    Scalar* const line = line_for(k);
    if (column_at(corner.column) == k) {
      each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA {
        line[row_at(a)] = row_at(a) >= k ? tile.cells[a][corner.column] : Scalar(0);
      });
    }
    sync();
    const Real pivot = real_part(line[k]);
    if (code == 0 && !(pivot > 0)) code = arguments.corner + k + 1;
    if (leads()) pivots[k] = pivot;
    const Column column = column_from(line, corner);
    const auto divide = Reciprocal<Real>::of(pivot);
    each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA {
      const Scalar factor = zero_unless(b > corner.column || column_at(b) > k, divide(conjugate(line[column_at(b)])));
      each_slot<own_rows>(b * groups / group,
                          [&](int a) PK_LAMBDA { tile.cells[a][b] -= times(column.at[a], factor); });
    });
  });
  sync();
  const Strided to(target, arguments.target, matrix);
  each_slot<own_columns>(0, [&](int b) PK_LAMBDA {
    const int j = column_at(b);
    if (j >= size) return;
    const Real root = sqrt(pivots[j]);
    const auto divide = Reciprocal<Real>::of(root);
    each_slot<own_rows>(0, [&](int a) PK_LAMBDA {
      const int i = row_at(a);
      const Scalar below = a < b * groups / group ? Scalar(0) : zero_unless(i > j, divide(tile.cells[a][b]));
      if (i < size) to(i, j) = i == j ? root : below;
    });
  });
  if (leads()) Report{codes + matrix, any_failed}.set(code, arguments.corner == 0);
}

}  // namespace pk::array::linalg

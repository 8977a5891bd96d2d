// qr.cu for a matrix or a panel in a block's registers. A column is stored as soon as it has given its reflector.
#include "array/ops/qr/householder_tile.cuh"
#include "array/ops/qr/interface.hpp"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void factor_qr(QrArguments arguments, const Scalar* source, Scalar* target,
                                                     Scalar* taus) {
  __shared__ Scalar shared_taus[tile_columns];
  const int rows = arguments.teams.rows, columns = arguments.teams.columns, steps = least(rows, columns);
  const int64_t matrix = blockIdx.x;
  const Strided to(target, arguments.target, matrix);
  Tile tile;
  tile.load(Strided(source, arguments.source, matrix), rows, columns);
  each_step(steps, [&](int k, Corner corner) PK_LAMBDA {
    const Scalar* v = tile.share_column(k, corner, rows, [&](Line& items, const Scalar* line) PK_LAMBDA {
      const Line given = items;
      const Reflector reflector = make_reflector(items, k, line[k]);
      each_slot<line_items>(0, [&](int n) PK_LAMBDA {
        const int i = index_at(n);
        if (i < rows) to(i, k) = i < k ? given.at[n] : i == k ? Scalar(reflector.beta) : items.at[n];
      });
      if (leads_crew()) shared_taus[k] = reflector.tau;
    });
    reflect_columns(column_from(v, corner), conjugate(shared_taus[k]), tile, corner);
  });
  if (columns > steps) tile.store(to, rows, columns, steps);
  deal(0, steps, [&](int k) PK_LAMBDA { taus[matrix * arguments.tau_stride + k] = shared_taus[k]; });
}

}  // namespace pk::array::linalg

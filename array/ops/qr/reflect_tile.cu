// reflect.cu for columns in a block's registers. Each reflector is loaded while the one before it is applied. Their
// columns are contiguous.
#include "array/ops/qr/householder_tile.cuh"
#include "array/ops/qr/interface.hpp"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void reflect(ReflectArguments arguments, const Scalar* reflectors,
                                                   const Scalar* taus, Scalar* target) {
  const int rows = arguments.teams.rows, chunks = (arguments.target_columns + tile_columns - 1) / tile_columns;
  const int64_t matrix = blockIdx.x / chunks;
  const int first = blockIdx.x % chunks * tile_columns, columns = arguments.target_columns - first;
  const Strided part(target + first * arguments.target.column, arguments.target, matrix);
  Tile tile;
  int count = arguments.count;
  if (arguments.starts_as_identity) {
    tile.each([&](Scalar& cell, int i, int j) PK_LAMBDA { cell = i == first + j ? 1 : 0; });
    // The later reflectors change only rows in which these columns are zero.
    count = least(count, first + tile_columns);
  } else {
    tile.load(part, rows, columns);
  }
  const auto reflector_at = [&](int step) PK_LAMBDA { return arguments.is_adjoint ? step : count - 1 - step; };
  Column ahead;
  Scalar tau_ahead;
  const auto fetch = [&](int k) PK_LAMBDA {
    const Scalar* v = &Strided(reflectors, arguments.reflectors, matrix)(0, k);
    each_slot<own_rows>(0, [&](int a) PK_LAMBDA { ahead.at[a] = v[unsigned(least(row_at(a), rows - 1))]; });
    tau_ahead = taus[matrix * arguments.tau_stride + k];
  };
  fetch(reflector_at(0));
  in_turn(0, count, [&](int step) PK_LAMBDA {
    const int k = reflector_at(step);
    Column v;
    each_slot<own_rows>(0, [&](int a) PK_LAMBDA {
      v.at[a] = row_at(a) == k ? Scalar(1) : zero_unless(row_at(a) > k && row_at(a) < rows, ahead.at[a]);
    });
    const Scalar tau = arguments.is_adjoint ? conjugate(tau_ahead) : tau_ahead;
    fetch(reflector_at(least(step + 1, count - 1)));
    reflect_columns(v, tau, tile, {0, 0});
  });
  tile.store(part, rows, columns);
}

}  // namespace pk::array::linalg

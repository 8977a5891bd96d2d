// Copies parts of matrices, and fills the rest. A job is an element, or on the CPU a square tile.
#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void place(PlaceArguments arguments, const Scalar* source, const Scalar* factors,
                                                 Scalar* target) {
  constexpr int side = serial ? place_tile_side : 1;
  const int64_t tiles_across = (arguments.columns + side - 1) / side, tiles_down = (arguments.rows + side - 1) / side;
  each_job(arguments.teams, [&](int64_t job) PK_LAMBDA {
    const int64_t matrix = job / (tiles_across * tiles_down), tile = job - matrix * tiles_across * tiles_down;
    const Strided from(source, arguments.source, matrix);
    const Strided to(target, arguments.target, matrix);
    const int64_t length = to.is_row_major() ? tiles_across : tiles_down;
    const int line = tile / length, in_line = tile - line * length;
    const int top = (to.is_row_major() ? line : in_line) * side, left = (to.is_row_major() ? in_line : line) * side;
    const int rows = least(side, arguments.rows - top), columns = least(side, arguments.columns - left);
    each_cell(rows, columns, to.is_row_major(), [&](int row, int column) PK_LAMBDA {
      const int i = top + row, j = left + column;
      const Fill fill = i > j ? arguments.below : i == j ? arguments.diagonal : arguments.above;
      Scalar value = fill == Fill::source ? from(i, j) : Scalar(fill == Fill::one ? 1 : 0);
      if (arguments.has_factors) {
        const Scalar factor = factors[matrix * arguments.factor_stride + j];
        value = times(value, arguments.conjugates ? conjugate(factor) : factor);
      }
      to(i, j) = value;
    });
  });
}

}  // namespace pk::array::linalg

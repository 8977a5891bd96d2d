// Exchanges rows as a run of pivots says. It passes over a pivot that names no row.
#include "array/ops/linalg/team.cuh"
#include "array/ops/lu/interface.hpp"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void exchange_rows(ExchangeArguments arguments, const int* pivots,
                                                         Scalar* target) {
  // A job is a column, or on the CPU all the columns of a matrix.
  const int count = arguments.columns - arguments.gap_length, jobs = serial ? 1 : count;
  each_job(arguments.teams, [&](int64_t job) PK_LAMBDA {
    const int64_t matrix = job / jobs;
    const Strided a(target, arguments.target, matrix);
    in_turn(0, arguments.count, [&](int step) PK_LAMBDA {
      const int row = arguments.first + (arguments.reverses ? arguments.count - 1 - step : step);
      const int other = pivots[matrix * arguments.pivot_stride + row];
      if (other == row || other < 0 || other >= arguments.rows) return;
      // Rows are contiguous.
      Scalar *const upper = &a(row, 0), *const lower = &a(other, 0);
      const auto exchange = [&](auto j) PK_LAMBDA {
        const Scalar kept = upper[j];
        upper[j] = lower[j];
        lower[j] = kept;
      };
      if constexpr (serial) {
        spread(0, arguments.gap, exchange);
        spread(arguments.gap + arguments.gap_length, arguments.columns, exchange);
      } else {
        const int index = job % jobs;
        exchange(index < arguments.gap ? index : index + arguments.gap_length);
      }
    });
  });
}

}  // namespace pk::array::linalg

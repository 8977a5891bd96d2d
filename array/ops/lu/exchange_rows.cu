// Exchanges rows as a run of pivots says. It passes over a pivot that names no row.
#include "array/ops/linalg/team.cuh"
#include "array/ops/lu/interface.hpp"

namespace pk::array::linalg {

struct Exchange {
  int row, other;
};

struct Exchanges {
  const ExchangeArguments& arguments;
  const int* pivots;
  Strided<Scalar> a;

  PK_INLINE Exchange at(int step) const {
    const int row = arguments.first + (arguments.reverses ? arguments.count - 1 - step : step), other = pivots[row];
    return {row, other < 0 || other >= arguments.rows ? row : other};
  }

  PK_INLINE int column_at(int index) const { return index < arguments.gap ? index : index + arguments.gap_length; }

  // One thread takes a column, or on the CPU all of them, whose rows are contiguous there.
  PK_INLINE void apply_in_turn(int index) const {
    in_turn(0, arguments.count, [&](int step) PK_LAMBDA {
      const Exchange exchange = at(step);
      if (exchange.other == exchange.row) return;
      Scalar *const upper = &a(exchange.row, 0), *const lower = &a(exchange.other, 0);
      const auto swap = [&](int64_t offset) PK_LAMBDA {
        const Scalar kept = upper[offset];
        upper[offset] = lower[offset];
        lower[offset] = kept;
      };
      if constexpr (serial) {
        spread(0, arguments.gap, swap);
        spread(arguments.gap + arguments.gap_length, arguments.columns, swap);
      } else {
        swap(column_at(index) * a.layout.column);
      }
    });
  }

  // Each thread takes one row of an exchange, and follows it back through the others to the row that ends up there.
  PK_INLINE void apply_together(int first, int end) const {
    constexpr int most = (team + 1) / 2;
    __shared__ Exchange list[most];
    for (int done = 0; done < arguments.count; done += most) {
      const int count = least(most, arguments.count - done), own = member() % most;
      const Exchange exchange = at(done + least(own, count - 1));
      if (member() < most) list[own] = exchange;
      sync();
      const int row = member() < most ? exchange.row : exchange.other;
      int origin = row;
#pragma unroll 4
      for (int step = count - 1; step >= 0; --step) {
        const Exchange earlier = list[step];
        origin = origin == earlier.row ? earlier.other : origin == earlier.other ? earlier.row : origin;
      }
      // Past the end, the last column is moved again.
      const auto column = [&](int j) PK_LAMBDA { return column_at(least(first + j, end - 1)); };
      const bool moves = own < count && origin != row;
      Scalar values[exchange_width];
      if (moves) {
#pragma unroll
        for (int j = 0; j < exchange_width; ++j) values[j] = a(origin, column(j));
      }
      sync();
      if (moves) {
#pragma unroll
        for (int j = 0; j < exchange_width; ++j) a(row, column(j)) = values[j];
      }
    }
  }
};

__global__ __launch_bounds__(threads) void exchange_rows(ExchangeArguments arguments, const int* pivots,
                                                         Scalar* target) {
  constexpr int width = team == 1 ? 1 : exchange_width;
  const int count = arguments.columns - arguments.gap_length, jobs = serial ? 1 : (count + width - 1) / width;
  each_job(arguments.teams, [&](int64_t job) PK_LAMBDA {
    const int64_t matrix = job / jobs;
    const Exchanges exchanges{arguments, pivots + matrix * arguments.pivot_stride, {target, arguments.target, matrix}};
    if constexpr (team == 1) {
      exchanges.apply_in_turn(job % jobs);
    } else {
      exchanges.apply_together(job % jobs * width, count);
    }
  });
}

}  // namespace pk::array::linalg

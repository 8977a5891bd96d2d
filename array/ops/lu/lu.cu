// Gaussian elimination with partial pivoting, of a small matrix or a narrow panel. One variant also solves.
#include "array/ops/lu/interface.hpp"
#include "array/ops/triangular/substitute.cuh"

namespace pk::array::linalg {

constexpr bool solves = LuVariant(settings.variant) == LuVariant::solve;

struct Candidate {
  Real size;
  Bits<sizeof(Real)> row;
};

// The first row from `k` on with the largest element.
PK_INLINE int find_pivot(Work a, int k, int rows) {
  if constexpr (serial && !in_registers) {
    // The bits of sizes are in their order, and the largest integer is quick to find.
    Bits<sizeof(Real)> largest = 0;
    spread(k, rows, [&](auto i) PK_LAMBDA { largest = std::max(+largest, bits_of(rough_size(a(i, k)))); });
    int first = rows - 1;
    spread(k, rows,
           [&](auto i) PK_LAMBDA { first = least(first, bits_of(rough_size(a(i, k))) == largest ? int(i) : rows); });
    return first;
  } else {
    // In a short column every warp searches for itself, and needs no barrier.
    constexpr int width = group > 32 ? team : std::min(team, 32);
    Candidate best{-1, 0};
    share<width>(k, rows, [&](int i) PK_LAMBDA {
      if (const Real size = rough_size(a(i, k)); size > best.size) best = {size, unsigned(i)};
    });
    return combine_over<width>(best,
                               [](Candidate x, Candidate y)
                                   PK_LAMBDA { return x.size > y.size || (x.size == y.size && x.row < y.row) ? x : y; })
        .row;
  }
}

PK_INLINE void exchange(Work a, int k, int pivot, int rows, int columns) {
  const auto with = [&](int other) PK_LAMBDA {
    deal(solves ? k : 0, columns, [&](int j) PK_LAMBDA {
      const Scalar upper = a(k, j), lower = a(other, j);
      a(k, j) = other == pivot ? lower : upper;
      a(other, j) = other == pivot ? upper : lower;
    });
  };
  if constexpr (in_registers) {
    in_turn(k + 1, rows, with);
  } else {
    if constexpr (group <= 32) sync();
    with(pivot);
    sync();
  }
}

__global__ __launch_bounds__(threads) void factor_lu(LuArguments arguments, const Scalar* source, const Scalar* sides,
                                                     Scalar* target, int* pivots, int* codes, int64_t* any_failed,
                                                     Scalar* scratch) {
  const int rows = rows_of(arguments.teams), columns = columns_of(arguments.teams);
  each_job(arguments.teams, scratch, [&](int64_t matrix, Work a) PK_LAMBDA {
    load(a, {source, arguments.source, matrix}, rows, solves ? rows : columns);
    const Work x = a.from_column(solves ? rows : 0);
    if constexpr (solves) {
      const Strided given(sides, arguments.sides, matrix);
      each_cell(rows, columns - rows, given.is_row_major(),
                [&](int i, int j) PK_LAMBDA { x(i, j) = arguments.inverts ? Scalar(i == j ? 1 : 0) : given(i, j); });
    }
    sync();
    int code = 0;
    in_turn(0, least(rows, columns), [&](int k) PK_LAMBDA {
      const int row = find_pivot(a, k, rows);
      if (!solves && leads()) pivots[matrix * arguments.pivot_stride + arguments.corner + k] = arguments.corner + row;
      exchange(a, k, row, rows, columns);
      const Scalar pivot = a(k, k);
      if (code == 0 && pivot == Scalar(0)) code = arguments.corner + k + 1;
      const Scalar divisor = pivot == Scalar(0) ? Scalar(1) : pivot;
      spread(k + 1, rows, [&](auto i) PK_LAMBDA { a(i, k) = quotient(a(i, k), divisor); });
      // Where one group is the whole team, each thread goes on with the rows that it has just divided.
      if constexpr (group != team) sync();
      across(k + 1, columns, [&](int j) PK_LAMBDA {
        const Scalar factor = a(k, j);
        down(k + 1, rows, [&](auto i) PK_LAMBDA { a(i, j) -= times(a(i, k), factor); });
      });
      sync();
    });
    if constexpr (solves) substitute(a, x, rows, columns - rows);
    store({target, arguments.target, matrix}, x, rows, solves ? columns - rows : columns);
    if (leads()) Report{codes + matrix, any_failed}.set(code, arguments.corner == 0);
  });
}

}  // namespace pk::array::linalg

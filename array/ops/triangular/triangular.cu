// Solves with a small upper triangle, in place. A job takes some of the right-hand sides of one matrix.
#include "array/ops/triangular/interface.hpp"
#include "array/ops/triangular/substitute.cuh"

namespace pk::array::linalg {

// On the CPU, many right-hand sides fill the vectors better than a short column does. A row stays in registers.
constexpr int strip = strip_bytes / sizeof(Scalar);

PK_INLINE void substitute_strip(Work u, Strided<Scalar> sides, int size, int count) {
  const auto rows = reinterpret_cast<Scalar(*)[strip]>(u.column(size));
  each_cell(size, count, sides.is_row_major(), [&](int i, int j) PK_LAMBDA { rows[i][j] = sides(i, j); });
  in_turn(0, size, [&](int step) PK_LAMBDA {
    const int i = size - 1 - step;
    down(count, strip, [&](auto j) PK_LAMBDA { rows[i][j] = 0; });
    constexpr int parts = sizeof(Scalar) / sizeof(Real), width = strip * parts;
    using Row = Real __attribute__((ext_vector_type(width), aligned(sizeof(Real))));
    Row sums = {}, imaginary_sums = {};
    in_turn(i + 1, size, [&](int k) PK_LAMBDA {
      const Row solved = *reinterpret_cast<const Row*>(rows[k]);
      sums += real_part(u(i, k)) * solved;
      if constexpr (parts == 2) imaginary_sums += imaginary_part(u(i, k)) * solved;
    });
    if constexpr (parts == 2) {
#pragma unroll
      for (int j = 0; j < width; j += 2) sums[j] -= imaginary_sums[j + 1], sums[j + 1] += imaginary_sums[j];
    }
    *reinterpret_cast<Row*>(rows[i]) -= sums;
    const Scalar diagonal = u(i, i);
    if (!(diagonal == Scalar(1)))
      down(0, strip, [&](auto j) PK_LAMBDA { rows[i][j] = quotient(rows[i][j], diagonal); });
  });
  each_cell(size, count, sides.is_row_major(), [&](int i, int j) PK_LAMBDA { sides(i, j) = rows[i][j]; });
}

__global__ __launch_bounds__(threads) void solve_triangle(TriangularArguments arguments, const Scalar* triangles,
                                                          Scalar* sides, Scalar* scratch) {
  const int size = rows_of(arguments.teams), width = columns_of(arguments.teams) - size;
  const int chunks = (arguments.side_count + width - 1) / width;
  int64_t loaded = -1;
  each_job(arguments.teams, scratch, [&](int64_t job, Work u) PK_LAMBDA {
    const int64_t matrix = job / chunks;
    const int first = job % chunks * width, count = least(width, arguments.side_count - first);
    const Strided triangle(triangles, arguments.triangle, matrix);
    const Strided part(sides + first * arguments.sides.column, arguments.sides, matrix);
    if (in_registers || matrix != loaded) {
      each_cell(size, size, triangle.is_row_major(), [&](int i, int j) PK_LAMBDA {
        if (i > j) return;
        const Scalar value = i == j && arguments.has_unit_diagonal ? Scalar(1) : triangle(i, j);
        u(i, j) = arguments.conjugates ? conjugate(value) : value;
      });
    }
    loaded = matrix;
    if constexpr (serial && !in_registers) {
      if (width == strip) return substitute_strip(u, part, size, count);
    }
    const Work x = u.from_column(size);
    each_cell(size, count, part.is_row_major(), [&](int i, int j) PK_LAMBDA { x(i, j) = part(i, j); });
    sync();
    substitute(u, x, size, count);
    store(part, x, size, count);
  });
}

}  // namespace pk::array::linalg

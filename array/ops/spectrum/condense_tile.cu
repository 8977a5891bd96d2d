// condense.cu for a matrix in a block's registers. A reflector is stored as soon as it is made.
#include "array/ops/qr/householder_tile.cuh"
#include "array/ops/spectrum/interface.hpp"
#include "array/ops/spectrum/scaling.cuh"

namespace pk::array::linalg {

constexpr bool is_hermitian = Spectrum(settings.variant) == Spectrum::eigenvalues;

// Multiplies by I - tau v v^H from the right, and by its adjoint from the left. v is zero up to row k.
PK_INLINE void reflect_both_sides(const Scalar* line, Scalar tau, int k, Tile& tile, Corner corner) {
  __shared__ Scalar product[tile_rows];
  const Column v = column_from(line, corner);
  const Row sums = tile.products_with(v, corner);
  if (row_at(0) == 0) {
    each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA {
      product[column_at(b)] = column_at(b) > k ? conjugate(sums.at[b]) : Scalar(0);
    });
  }
  sync();
  Column x = column_from(product, corner);
  Real sum = 0;
  each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA { sum += real_part(times(conjugate(v.at[a]), x.at[a])); });
  const Real shift = squared(tau) * sum_over<group>(sum) / 2;
  each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA { x.at[a] = times(tau, x.at[a]) - v.at[a] * shift; });
  tile.subtract(x, corner, [&](int b) PK_LAMBDA { return conjugate(line[column_at(b)]); });
  tile.subtract(v, corner, [&](int b) PK_LAMBDA {
    return conjugate(times(tau, product[column_at(b)]) - line[column_at(b)] * shift);
  });
}

// Multiplies by I - tau u u^H from the right. The groups' parts of each sum meet in shared memory.
PK_INLINE void reflect_rows(const Scalar* u, Scalar tau, Tile& tile, Corner corner) {
  __shared__ Scalar parts[groups][tile_rows + group % 16];
  each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA {
    Scalar sum = 0;
    each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA { sum += times(tile.cells[a][b], u[column_at(b)]); });
    parts[column_at(0)][row_at(a)] = sum;
  });
  sync();
  deal(corner.row * group, tile_rows, [&](int i) PK_LAMBDA {
    parts[0][i] = times(tau, fold<Sum<Scalar>, groups>([&](int part) PK_LAMBDA { return parts[part][i]; }));
  });
  sync();
  tile.subtract(column_from(parts[0], corner), corner, [&](int b) PK_LAMBDA { return conjugate(u[column_at(b)]); });
}

__global__ __launch_bounds__(threads) void condense(CondenseArguments arguments, const Scalar* source, Scalar* packed,
                                                    Scalar* taus, Real* bands, Real* scales, int* codes,
                                                    int64_t* any_failed) {
  __shared__ Scalar shared_taus[2][tile_rows], row[line_length];
  const int size = arguments.teams.rows;
  const int64_t matrix = blockIdx.x;
  const Strided from(source, arguments.source, matrix);
  const Work result{packed + matrix * size * arguments.teams.columns, size};
  Real *const diagonal = bands + matrix * 2 * size, *const off_diagonal = diagonal + size;
  Tile tile;
  Real largest = 0;
  tile.each([&](Scalar& cell, int i, int j) PK_LAMBDA {
    const bool is_mirrored = is_hermitian && i < j;
    const int down = least(is_mirrored ? j : i, size - 1), along = least(is_mirrored ? i : j, size - 1);
    cell = zero_unless(i < size && j < size, from(down, along));
    cell = is_mirrored ? conjugate(cell) : is_hermitian && i == j ? Scalar(real_part(cell)) : cell;
    largest = std::max(+largest, rough_size(cell));
  });
  const Scaling scaling = Scaling::of(largest);
  scaling.report(scales[matrix], {codes + matrix, any_failed});
  tile.each([&](Scalar& cell, int, int) PK_LAMBDA { cell = scaling(cell); });

  // The crew makes the reflector of column k, or of row k, and stores it there.
  const auto make = [&](Line& items, const Scalar* line, int k, bool of_row) PK_LAMBDA {
    const int first = is_hermitian || of_row ? k + 1 : k;
    const Reflector reflector = make_reflector(items, first, of_row ? conjugate(line[first]) : line[first]);
    each_slot<line_items>(0, [&](int n) PK_LAMBDA {
      const int i = index_at(n);
      if (i > first && i < size) (of_row ? result(k, i) : result(i, k)) = items.at[n];
    });
    if (!leads_crew()) return;
    (first == k ? diagonal : off_diagonal)[k] = reflector.beta;
    taus[(matrix * 2 + of_row) * size + k] = shared_taus[of_row][k] = reflector.tau;
  };
  each_step(size, [&](int k, Corner corner) PK_LAMBDA {
    const bool is_last = k + 1 == size;
    const Scalar* v = tile.share_column(k, corner, size, [&](Line& items, const Scalar* line) PK_LAMBDA {
      if (is_hermitian && leads_crew()) diagonal[k] = real_part(line[k]);
      if (!is_hermitian || !is_last) make(items, line, k, false);
    });
    if (is_last) return;
    if constexpr (is_hermitian) {
      reflect_both_sides(v, shared_taus[0][k], k, tile, corner);
    } else {
      reflect_columns(column_from(v, corner), conjugate(shared_taus[0][k]), tile, corner);
      tile.copy_row(k, corner, row);
      sync();
      if (crew == team || tile.own_warp == 0) {
        rework(row, size, [&](Line& items) PK_LAMBDA {
          each_slot<line_items>(0, [&](int n) PK_LAMBDA { items.at[n] = conjugate(items.at[n]); });
          make(items, row, k, true);
        });
      }
      sync();
      reflect_rows(row, shared_taus[1][k], tile, corner);
    }
  });
}

}  // namespace pk::array::linalg

// The factorisation of lu.cu for a matrix or a panel in a block's registers. Rows stay where they are until they are
// stored, and a table has the place that the exchanges have given each.
#include "array/ops/linalg/tile.cuh"
#include "array/ops/lu/interface.hpp"

namespace pk::array::linalg {

struct Candidate {
  Scalar value;
  int place;

  // The bits of sizes are in their order, and a NaN's come last.
  PK_INLINE auto size() const { return bits_of(Complex<Scalar> ? rough_size(value) : fabs(real_part(value))); }
};

struct Larger {
  using State = Candidate;

  PK_INLINE Candidate operator()(Candidate x, Candidate y) const { return combine(x, y); }

  static PK_INLINE Candidate combine(Candidate x, Candidate y) {
    const bool is_first = (x.size() > y.size()) | ((x.size() == y.size()) & (x.place < y.place));
    return {is_first ? x.value : y.value, is_first ? x.place : y.place};
  }
};

PK_INLINE Reciprocal<Scalar> divide_by(Scalar pivot) {
  return Reciprocal<Scalar>::of(pivot == Scalar(0) ? Scalar(1) : pivot);
}

__global__ __launch_bounds__(threads) void factor_lu(LuArguments arguments, const Scalar* source, const Scalar* sides,
                                                     Scalar* target, int* pivots, int* codes, int64_t* any_failed) {
  __shared__ int places[line_length], pivot_rows[tile_columns], first_zero;
  __shared__ Scalar pivot_values[tile_columns], upper[tile_columns];
  const int rows = arguments.teams.rows, columns = arguments.teams.columns, steps = least(rows, columns);
  const int64_t matrix = blockIdx.x;
  Tile tile;
  tile.load(Strided(source, arguments.source, matrix), rows, columns);
  deal(0, line_length, [&](int i) PK_LAMBDA { places[i] = i; });
  if (leads()) first_zero = steps;
  sync();
  each_step(steps, [&](int k, Corner corner) PK_LAMBDA {
    corner.row = 0;
    const Scalar* line = tile.share_column(k, corner, rows, [&](Line& items, const Scalar*) PK_LAMBDA {
      int own_places[line_items];
      each_slot<line_items>(0, [&](int n) PK_LAMBDA { own_places[n] = places[index_at(n)]; });
      const Candidate own_best = fold<Larger, line_items>([&](int n) PK_LAMBDA {
        return own_places[n] >= k ? Candidate{items.at[n], own_places[n]} : Candidate{0, line_length};
      });
      const Candidate best = combine_over<crew>(own_best, Larger());
      const auto divide = divide_by(best.value);
      each_slot<line_items>(0, [&](int n) PK_LAMBDA {
        const int place = own_places[n];
        if (place == best.place) pivot_rows[k] = index_at(n);
        places[index_at(n)] = place == best.place ? k : place == k ? best.place : place;
        items.at[n] = zero_unless(place >= k && place != best.place, divide(items.at[n]));
      });
      if (!leads_crew()) return;
      pivots[matrix * arguments.pivot_stride + arguments.corner + k] = arguments.corner + best.place;
      pivot_values[k] = best.value;
      if (best.value == Scalar(0)) first_zero = least(first_zero, k);
    });
    tile.copy_row(pivot_rows[k], corner, upper);
    const Column multipliers = column_from(line, corner);
    sync_crew();
    tile.subtract(multipliers, corner, [&](int b) PK_LAMBDA {
      return zero_unless(b > corner.column || column_at(b) > k, upper[column_at(b)]);
    });
  });
  const Strided to(target, arguments.target, matrix);
  each_slot<own_columns>(0, [&](int b) PK_LAMBDA {
    const int j = column_at(b);
    if (j >= columns) return;
    const auto divide = divide_by(j < steps ? pivot_values[j] : Scalar(1));
    each_slot<own_rows>(0, [&](int a) PK_LAMBDA {
      const int i = places[row_at(a)];
      if (i < rows) to(i, j) = i > j ? divide(tile.cells[a][b]) : tile.cells[a][b];
    });
  });
  const int code = first_zero < steps ? arguments.corner + first_zero + 1 : 0;
  if (leads()) Report{codes + matrix, any_failed}.set(code, arguments.corner == 0);
}

}  // namespace pk::array::linalg

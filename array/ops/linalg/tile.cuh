// A matrix in the registers of a block. Each group of threads holds every so many columns, and each thread of a group
// every so many rows of those, so that all keep their share of the work while the matrix shrinks. A slot is an index
// into a thread's own rows or columns, and must be a constant.
#pragma once

#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

constexpr int groups = team / group;
constexpr int own_rows = settings.own_rows, own_columns = settings.own_columns;
constexpr int tile_rows = own_rows * group, tile_columns = own_columns * groups;

PK_INLINE int row_at(int slot) { return slot * group + unsigned(member()) % group; }
PK_INLINE int column_at(int slot) { return slot * groups + unsigned(member()) / group; }

template <int end, class Body>
PK_INLINE void each_slot(int first, const Body& body) {
#pragma unroll
  for (int slot = 0; slot < end; ++slot) {
    if (slot >= first) body(slot);
  }
}

// The same for a long body, which gets each slot as a type.
template <int end, int slot = 0, class Body>
PK_INLINE void each_constant(const Body& body) {
  body(std::integral_constant<int, slot>());
  if constexpr (slot + 1 < end) each_constant<end, slot + 1>(body);
}

// The slots from which on a step of an elimination still has work.
struct Corner {
  int row, column;
};

// body(k, corner) for the first `count` columns in turn. Column k is in the corner's slot.
template <class Body>
PK_INLINE void each_step(int count, const Body& body) {
  each_constant<own_columns>([&](auto slot) PK_LAMBDA {
    in_turn(slot * groups, least((slot + 1) * groups, count),
            [&](int k) PK_LAMBDA { body(k, Corner{slot * groups / group, slot}); });
  });
}

template <int count>
struct Items {
  Scalar at[count] = {};

  PK_INLINE Items operator+(Items other) const {
    each_slot<count>(0, [&](int slot) PK_LAMBDA { other.at[slot] += at[slot]; });
    return other;
  }
};

// The value is loaded in any case. Vulkan waits for each load that has a branch of its own.
PK_INLINE Scalar zero_unless(bool is_wanted, Scalar value) { return is_wanted ? value : Scalar(0); }

// A thread's parts of a column and of a row.
using Column = Items<own_rows>;
using Row = Items<own_columns>;

PK_INLINE Column column_from(const Scalar* line, Corner corner) {
  Column column;
  each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA { column.at[a] = line[row_at(a)]; });
  return column;
}

// The crew does the work on one line that the others wait for: a warp, or the whole team where a column spans several.
constexpr int crew = group > 32 ? team : 32;
constexpr int line_length = std::max(tile_rows, crew), line_items = line_length / crew;
using Line = Items<line_items>;

PK_INLINE int index_at(int item) { return item * crew + unsigned(member()) % crew; }
PK_INLINE bool leads_crew() { return index_at(0) == 0; }
PK_INLINE void sync_crew() { crew == 32 ? __syncwarp() : __syncthreads(); }

// The crew calls change(items) on the first `length` elements of a line in shared memory, and on zeros past those.
template <class Change>
PK_INLINE void rework(Scalar* line, int length, const Change& change) {
  Line items;
  each_slot<line_items>(0,
                        [&](int n) PK_LAMBDA { items.at[n] = zero_unless(index_at(n) < length, line[index_at(n)]); });
  change(items);
  sync_crew();
  each_slot<line_items>(0, [&](int n) PK_LAMBDA { line[index_at(n)] = items.at[n]; });
}

// Steps take turns with two lines, so that one may be written while the other is still being read. A crew of several
// warps passes enough barriers without that.
PK_INLINE Scalar* line_for(int step) {
  constexpr unsigned count = crew > 32 ? 1 : 2;
  __shared__ Scalar lines[count][line_length];
  return lines[step % count];
}

struct Tile {
  Scalar cells[own_rows][own_columns];

  // After a shuffle, the compiler knows that a branch on this does not divide a warp.
  unsigned own_warp = from_lane(warp(), 0);

  // body(cell, row, column), also for the cells past the matrix's end.
  template <class Body>
  PK_INLINE void each(const Body& body) {
    each_slot<own_columns>(0, [&](int b) PK_LAMBDA {
      each_slot<own_rows>(0, [&](int a) PK_LAMBDA { body(cells[a][b], row_at(a), column_at(b)); });
    });
  }

  template <class T>
  PK_INLINE void load(Strided<T> source, int rows, int columns) {
    each([&](Scalar& cell, int i, int j) PK_LAMBDA {
      cell = zero_unless(i < rows && j < columns, source(least(i, rows - 1), least(j, columns - 1)));
    });
  }

  PK_INLINE void store(Strided<Scalar> target, int rows, int columns, int first_column = 0) {
    each([&](Scalar cell, int i, int j) PK_LAMBDA {
      if (i < rows && j >= first_column && j < columns) target(i, j) = cell;
    });
  }

  // Gives column k to all threads, after change(items, line) by the crew.
  template <class Change>
  PK_INLINE const Scalar* share_column(int k, Corner corner, int rows, const Change& change) const {
    Scalar* const line = line_for(k);
    if (crew == team || own_warp == unsigned(k) % groups * group / 32) {
      if (column_at(corner.column) == k)
        each_slot<own_rows>(0, [&](int a) PK_LAMBDA { line[row_at(a)] = cells[a][corner.column]; });
      sync_crew();
      rework(line, rows, [&](Line& items) PK_LAMBDA { change(items, line); });
    }
    sync();
    return line;
  }

  PK_INLINE void copy_row(int row, Corner corner, Scalar* line) const {
    each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA {
      if (row_at(a) == row)
        each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA { line[column_at(b)] = cells[a][b]; });
    });
  }

  // The adjoint of `column` times the matrix.
  PK_INLINE Row products_with(const Column& column, Corner corner) const {
    Row sums;
    each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA {
      each_slot<own_columns>(corner.column,
                             [&](int b) PK_LAMBDA { sums.at[b] += times(conjugate(column.at[a]), cells[a][b]); });
    });
    if constexpr (group > 32) return sum_over<group>(sums);
    each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA { sums.at[b] = sum_over<group>(sums.at[b]); });
    return sums;
  }

  // Subtracts the product of `column` and a row, whose element in each slot is factor_at(slot).
  template <class Factor>
  PK_INLINE void subtract(const Column& column, Corner corner, const Factor& factor_at) {
    each_slot<own_columns>(corner.column, [&](int b) PK_LAMBDA {
      const Scalar factor = factor_at(b);
      each_slot<own_rows>(corner.row, [&](int a) PK_LAMBDA { cells[a][b] -= times(column.at[a], factor); });
    });
  }
};

}  // namespace pk::array::linalg

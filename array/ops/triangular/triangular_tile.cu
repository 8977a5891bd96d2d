// triangular.cu for right-hand sides in a block's registers. The triangle passes through shared memory in slabs of as
// many columns as a group has threads, from the last to the first.
#include "array/ops/linalg/tile.cuh"
#include "array/ops/triangular/interface.hpp"

namespace pk::array::linalg {

constexpr int slab_items = (tile_rows * group + team - 1) / team;

__global__ __launch_bounds__(threads) void solve_triangle(TriangularArguments arguments, const Scalar* triangles,
                                                          Scalar* sides) {
  __shared__ Scalar slab[group][tile_rows + 1];
  __shared__ Reciprocal<Scalar> diagonal[tile_rows];
  const int size = arguments.teams.rows, chunks = (arguments.side_count + tile_columns - 1) / tile_columns;
  const int64_t matrix = blockIdx.x / chunks;
  const int first = blockIdx.x % chunks * tile_columns, count = arguments.side_count - first;
  const Strided triangle(triangles, arguments.triangle, matrix);
  const Strided part(sides + first * arguments.sides.column, arguments.sides, matrix);
  const auto used = [&](Scalar value) PK_LAMBDA { return arguments.conjugates ? conjugate(value) : value; };
  // body(item, row, column) for a thread's elements of a slab, down to the diagonal's square. Those that are not
  // above the diagonal, or lie past the end, are never used.
  const auto each_of_slab = [&](int slot, const auto& body) PK_LAMBDA {
    const unsigned along = unsigned(member()) % group, across = unsigned(member()) / group;
    each_slot<slab_items>(0, [&](int n) PK_LAMBDA {
      if (n * groups >= (slot + 1) * group) return;
      const unsigned square = (n * groups + across) / group, line = (n * groups + across) % group;
      const bool is_row_major = triangle.is_row_major();
      if (groups <= group || square <= slot)
        body(n, square * group + (is_row_major ? line : along), is_row_major ? along : line);
    });
  };
  Items<slab_items> ahead;
  const auto fetch = [&](int slot) PK_LAMBDA {
    each_of_slab(slot, [&](int n, int i, int column) PK_LAMBDA {
      const int j = least(slot * group + column, size - 1);
      ahead.at[n] = triangle(least(i, j), j);
    });
  };
  Tile tile;
  tile.load(part, size, count);
  fetch(own_rows - 1);
  deal(0, size, [&](int k) PK_LAMBDA {
    diagonal[k] = Reciprocal<Scalar>::of(arguments.has_unit_diagonal ? Scalar(1) : used(triangle(k, k)));
  });
  each_constant<own_rows>([&](auto step) PK_LAMBDA {
    constexpr int slot = own_rows - 1 - step;
    each_of_slab(slot, [&](int n, int i, int column) PK_LAMBDA { slab[column][i] = used(ahead.at[n]); });
    sync();
    if constexpr (slot > 0) fetch(slot - 1);
#pragma nounroll
    for (int column = least(group, size - slot * group) - 1; column >= 0; --column) {
      const int k = slot * group + column;
      const auto divide = diagonal[k];
      each_slot<own_columns>(0, [&](int b) PK_LAMBDA {
        Scalar& own = tile.cells[slot][b];
        const Scalar solved = divide(__shfl_sync(~0U, own, column, group));
        const Scalar updated = own - times(slab[column][row_at(slot)], solved);
        own = row_at(slot) < k ? updated : row_at(slot) == k ? solved : own;
        each_slot<slot>(0, [&](int a) PK_LAMBDA { tile.cells[a][b] -= times(slab[column][row_at(a)], solved); });
      });
    }
    sync();
  });
  tile.store(part, size, count);
}

}  // namespace pk::array::linalg

// The product on a CPU. A slab of each factor is packed into panels, one patch wide, in the order in which the inner
// loop reads them. The right slab stays in the second-level cache, a left panel in the first, and a patch's sums in
// vector registers.
#include "array/ops/matmul/work.cuh"

namespace pk::array {

// What a vector's lanes hold. Unsigned integers wrap, and bools are counted.
template <class T>
PK_INLINE auto lane_of(T value, unsigned plane) {
  if constexpr (Complex<T>) {
    return plane == 0 ? value.re : value.im;
  } else if constexpr (Integer<T>) {
    return Bits<__is_same(T, bool) ? 4 : sizeof(T) == 1 ? 2 : sizeof(T)>(value);
  } else {
    return value;
  }
}

using Lane = decltype(lane_of(Sums(), 0));
constexpr unsigned vector_length = settings.vector_size / sizeof(Lane);
using Vector = Lane __attribute__((ext_vector_type(vector_length)));

// A row of a patch is two vectors. Those of complex numbers are the real and the imaginary parts.
constexpr unsigned planes = Complex<Sums> ? 2 : 1;
constexpr unsigned patch_rows = panel_rows(settings.vector_size), patch_columns = 2 * vector_length / planes;
constexpr unsigned most_down = settings.tile.rows / patch_rows, most_across = settings.tile.columns / patch_columns;

// The left panels that are packed together, which take whole cache lines from a transposed factor.
constexpr unsigned group_size = LeftFactor::along_inner ? 1 : 8;

struct Patch {
  Vector rows[patch_rows][2];
};

// The inner loop reads the left one's elements singly, so it can keep the factor's order.
template <unsigned side, bool along_inner>
struct alignas(64) Panel {
  static constexpr unsigned length = side;
  static constexpr bool is_along_inner = along_inner;

  // The padding keeps neighbouring panels in different sets of the cache.
  Lane cells[slab * planes * side + 64 / sizeof(Lane)];

  PK_INLINE Lane& at(Index outer, Index inner, Index plane = 0) {
    return cells[along_inner ? (plane * side + outer) * slab + inner : (inner * planes + plane) * side + outer];
  }
};

using LeftPanel = Panel<patch_rows, LeftFactor::along_inner>;
using RightPanel = Panel<patch_columns, false>;

// Moves four of the factor's lines, from `first` on, to the panel's columns from `column` on, in squares.
template <class Panel, class Factor>
PK_INLINE void transpose_lines(Panel& panel, Index column, const Factor& factor, Index first, Index depth) {
  using Four = Lane __attribute__((ext_vector_type(4)));
  Index inner = 0;
  PK_UNROLL_OR_KEEP
  for (; inner + 4 <= depth; inner += 4) {
    Four lines[4];
#pragma unroll
    for (unsigned cell = 0; cell < 16; ++cell)
      lines[cell / 4][cell % 4] = lane_of(factor.value(first + cell / 4, inner + cell % 4), 0);
    const Four low[] = {__builtin_shufflevector(lines[0], lines[1], 0, 4, 1, 5),
                        __builtin_shufflevector(lines[2], lines[3], 0, 4, 1, 5)};
    const Four high[] = {__builtin_shufflevector(lines[0], lines[1], 2, 6, 3, 7),
                         __builtin_shufflevector(lines[2], lines[3], 2, 6, 3, 7)};
    const auto step = [&](Index offset)
                          PK_LAMBDA -> Four& { return reinterpret_cast<Four&>(panel.at(column, inner + offset)); };
    step(0) = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    step(1) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    step(2) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    step(3) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
  }
  for (; inner < depth; ++inner) {
    for (unsigned line = 0; line < 4; ++line)
      panel.at(column + line, inner) = lane_of(factor.value(first + line, inner), 0);
  }
}

// Packs `length` lines from `first_outer` on, and fills the last panel up with zeros.
template <class Panel, class Factor>
PK_INLINE void pack(Panel* panels, Factor factor, Index first_outer, Index length, Index first_inner, Index depth) {
  constexpr Index side = Panel::length;
  const auto put = [](Panel& panel, Index outer, Index inner, Sums value) PK_LAMBDA {
#pragma unroll
    for (unsigned plane = 0; plane < planes; ++plane) panel.at(outer, inner, plane) = lane_of(value, plane);
  };
  factor.corner = factor.at(first_outer, first_inner);
  const Index whole = length / side, rest = length % side;
  if (rest != 0) {
    for (Index inner = 0; inner < depth; ++inner) {
      for (Index outer = 0; outer < side; ++outer) put(panels[whole], outer, inner, Sums{});
    }
  }
  if constexpr (Factor::along_inner) {
    Index outer = 0;
    if constexpr (!Panel::is_along_inner && planes == 1) {
      for (; outer + 4 <= length; outer += 4) transpose_lines(panels[outer / side], outer % side, factor, outer, depth);
    }
    for (; outer < length; ++outer) {
      for (Index inner = 0; inner < depth; ++inner)
        put(panels[outer / side], outer % side, inner, factor.value(outer, inner));
    }
  } else {
    for (Index inner = 0; inner < depth; ++inner) {
      PK_UNROLL_OR_KEEP
      for (Index panel = 0; panel < whole; ++panel) {
        Sums run[side];
#pragma unroll
        for (Index outer = 0; outer < side; ++outer) run[outer] = factor.value(panel * side + outer, inner);
#pragma unroll
        for (Index outer = 0; outer < side; ++outer) put(panels[panel], outer, inner, run[outer]);
      }
      for (Index outer = 0; outer < rest; ++outer)
        put(panels[whole], outer, inner, factor.value(whole * side + outer, inner));
    }
  }
}

PK_INLINE Patch multiply_panels(LeftPanel& left, RightPanel& right, Index depth) {
  Patch patch = {};
#pragma unroll 4
  for (Index inner = 0; inner < depth; ++inner) {
    const Vector* const columns = reinterpret_cast<const Vector*>(&right.at(0, inner));
#pragma unroll
    for (unsigned row = 0; row < patch_rows; ++row) {
      Vector* const sums = patch.rows[row];
      sums[0] += left.at(row, inner) * columns[0];
      sums[1] += left.at(row, inner) * columns[1];
      if constexpr (Complex<Sums>) {
        sums[0] -= left.at(row, inner, 1) * columns[1];
        sums[1] += left.at(row, inner, 1) * columns[0];
      }
    }
  }
  return patch;
}

template <class T = Sums>
PK_INLINE T sum_at(const Vector* row, unsigned column) {
  if constexpr (Complex<T>) {
    return {row[0][column], row[1][column]};
  } else {
    return T(row[column / vector_length][column % vector_length]);
  }
}

PK_INLINE void store(const Destination& destination, const Patch& patch, unsigned first_row, unsigned first_column) {
  PK_UNROLL_OR_KEEP
  for (unsigned row = 0; row < patch_rows; ++row) {
    if (first_row + row >= destination.rows) break;
    Sums sums[patch_columns];
#pragma unroll
    for (unsigned column = 0; column < patch_columns; ++column) sums[column] = sum_at(patch.rows[row], column);
#pragma unroll
    for (unsigned column = 0; column < patch_columns; column += vector_length)
      destination.put<vector_length>(first_row + row, first_column + column, sums + column);
  }
}

__global__ __launch_bounds__(threads) void matmul_panels(ProductArguments<Count> arguments,
                                                         IterationSpace<rank> batch PK_PARAMETERS) {
  const Work work = work_of_block(arguments, batch, PK_SOURCE, output0);
  const Destination& destination = work.destination;
  if (destination.is_empty()) return;
  const unsigned rows = destination.rows, columns = destination.columns;
  LeftPanel left[group_size];
  RightPanel right[most_across];
  Patch totals[most_down * most_across];

  // Each slab is a chain of its own.
  for (Count first = 0; first < work.depth; first += slab) {
    const Index depth = least<Count>(slab, work.depth - first);
    pack(right, work.right, 0, columns, first, depth);
    Patch* total = totals;
    for (unsigned row = 0; row < rows; row += patch_rows) {
      const unsigned in_group = row / patch_rows % group_size;
      if (in_group == 0) pack(left, work.left, row, least(group_size * patch_rows, rows - row), first, depth);
      for (unsigned column = 0; column < columns; column += patch_columns, ++total) {
        if (!destination.has(least(row + patch_rows, rows) - 1, column) &&
            !destination.has(row, least(column + patch_columns, columns) - 1))
          continue;
        const Patch patch = multiply_panels(left[in_group], right[column / patch_columns], depth);
        // With one slab, all patches can pass through the same memory.
        Patch& sums = work.depth <= slab ? totals[0] : *total;
#pragma unroll
        for (unsigned vector = 0; vector < 2 * patch_rows; ++vector) {
          const Vector value = patch.rows[vector / 2][vector % 2];
          Vector& sum = sums.rows[vector / 2][vector % 2];
          sum = first == 0 ? value : sum + value;
        }
        if (first + depth == work.depth) store(destination, sums, row, column);
      }
    }
  }
}

}  // namespace pk::array

// The settings and arguments of the product's kernels. They also need the types Stored, of both factors, and
// StoredSums. Their operands are the two factors, the addend, alpha and beta.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

// A triangle includes the diagonal.
enum class ResultPart : uint8_t { all, lower, upper };

// A factor's outer axis is the result's rows for the left one, and its columns for the right one.
struct FactorSettings {
  Setting along_inner;  // its shortest steps are along the inner axis
  Setting width;        // the neighbours along that axis that move at once
  Setting is_ragged;    // that axis's length is no multiple of the width
  Setting conjugates;
};

// What the inner loop of a tile runs on.
enum class InnerLoop : Setting {
  patches,       // each thread's own arithmetic
  matrices,      // the matrix primitive
  wide_doubles,  // PTX's 16 x 8 x 4 product, which has twice the speed of the primitive's 8 x 8 x 4 from sm_90 on
  warp_groups,   // Hopper's wgmma, fed by bulk copies
  panels,        // a CPU's vectors, on packed copies of both factors
  lines,         // the same on the right factor as it lies, for a few rows
  small,         // the same with all of the right factor in registers
};

constexpr bool is_for_cpu(InnerLoop loop) {
  return loop == InnerLoop::panels || loop == InnerLoop::lines || loop == InnerLoop::small;
}

// The factors pass through a block in slabs, `slab` deep, of which it holds `stages`.
struct TileSettings {
  Setting rows, columns;
  Setting warps_down, warps_across;
  Setting slab, stages;
  Setting blocks_per_unit;
};

struct ProductSettings {
  Setting rank;  // of the batch
  FactorSettings left, right;
  Setting result_width, addend_width;  // the neighbours in a row that move at once
  Setting is_scaled;                   // alpha, beta and the addend count
  Setting part;                        // a ResultPart
  Setting is_chained;                  // a span has several chains
  InnerLoop inner_loop;
  TileSettings tile;  // on a CPU, the largest
  Setting copies_asynchronously;
  Setting reserves_shared;  // the launch gives the shared memory, which can then exceed 48 KiB
  Setting knows_lanes;      // they hold matrices as PTX's manual says
  Setting shared_size;
  Setting vector_size;  // on a CPU, in bytes
};

// How a factor's slab lies in shared memory.
struct SlabLayout {
  bool along_inner;
  Setting lines, pitch;

  // Matrix units take either order, so their slabs keep the factor's. The padding spreads a warp's reads over the
  // banks.
  constexpr SlabLayout(InnerLoop loop, Setting side, Setting slab, bool factor_along_inner, Setting cell_size)
      : along_inner(factor_along_inner && loop != InnerLoop::patches),
        lines(along_inner ? side : slab),
        pitch(along_inner ? slab : side) {
    if (loop == InnerLoop::patches) {
      pitch += factor_along_inner ? run_length(cell_size) : 0;
    } else {
      pitch += (cell_size == 8 || (cell_size == 4 && !along_inner) ? 32 : 16) / cell_size;
    }
  }

  constexpr Setting cells() const { return lines * pitch; }

  // The neighbours that a thread reads from shared memory, or stores in the result, at once.
  static constexpr Setting run_length(Setting cell_size) { return cell_size <= 4 ? 4 : 16 / cell_size; }
};

// The sums of matrix units leave through shared memory, in strips of this many rows, padded by as many elements.
inline constexpr Setting strip_rows = 16, strip_padding = 8;

// With wgmma, warps work in groups, and further warps copy. Strips are smaller, since the slabs stay in use.
inline constexpr Setting group_warps = 4, group_strip_rows = 8;
inline constexpr Setting swizzled_line_size = 128, tensor_map_size = 128;
// Groups that hold 128 sums in each thread need the registers of a whole other group.
constexpr Setting copying_warps(Setting tile_columns) { return tile_columns == 256 ? group_warps : 1; }
constexpr Setting group_strip_columns(Setting tile_columns) { return tile_columns < 128 ? tile_columns : 128; }

// A CPU's patch has this many rows, of two vectors each, which leaves registers for the operands.
constexpr Setting panel_rows(Setting vector_size) { return vector_size == 64 ? 8 : 6; }

template <class Count>
struct MatrixStrides {
  std::make_signed_t<Count> outer, inner;  // for the result and the addend, between rows and between columns
};

// The inner axis is cut into spans, each with its own blocks and its own result, `span_stride` apart. A block adds a
// chain of products at a time, from zero, so that rounding errors don't grow with the axis.
template <class Count>
struct ProductArguments {
  MatrixStrides<Count> left, right, addend, result;
  std::make_signed_t<Count> span_stride;
  Count rows, columns, depth, span, chain_length;
  unsigned tile_rows, tile_columns, tiles_down, tiles_across, span_blocks;
  unsigned work_count;  // the tiles of all spans
  unsigned share;       // the matrices that a block takes in turn, where they are small
};

}  // namespace pk::array

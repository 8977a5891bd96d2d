// The sizes at which linear algebra changes its method.
#pragma once

#include "array/plan/context.hpp"

namespace pk::array::linalg {

struct Sizes {
  // A thread keeps a matrix in its registers if that is this small and the batch this large. Each shape then has its
  // own kernel.
  int64_t register_rows, register_columns, register_bytes, register_batch;

  int64_t whole_side;       // one team factors a matrix up to this size
  int64_t condensed_side;   // and reduces one to a band
  int64_t panel;            // the columns of a larger one that it factors at a time
  int64_t block;            // the side of a Cholesky block, and of a triangle that it solves with
  int64_t chunk;            // the columns that one job solves for or reflects
  int64_t reflector_block;  // the reflectors that are applied by one pair of matrix products
  int64_t leaf;             // a longer band than longest_leaf is cut into pieces of at most this length
  int64_t unsplit_rows;     // a taller matrix may be cut into slabs for its QR factorisation
  int64_t slab_rows;        // the fewest in a slab
  int64_t slab_ratio;       // and the fewest for each column
  int64_t part_lines;       // the fewest rows or columns that a job takes in one phase of a reduction

  int64_t warp_cells, medium_cells;  // the largest workspaces for teams of 32 and of 256 threads
};

// For GPUs whose blocks keep matrices in their registers. The sizes of a tile are powers of two.
struct TileSizes {
  int64_t threads = 512, shared_bytes = 48 << 10;  // the most that a block needs
  int64_t own_bytes = 256;                         // the most that a thread holds
  int64_t own_rows = 8, own_columns = 4;           // what it usually holds
  int64_t least_group = 4;
  int64_t fewest_rows = 9;
  int64_t fewest_columns = 8, most_columns = 256;
  int64_t most_side = 128;  // of a square
  int64_t strip_threads = 256;
  int64_t busy_threads = 1024;                  // on a multiprocessor. Where there would be more, each takes more work
  int64_t fused_rows = 16;                      // up to these, one launch without a tile both factors and solves
  int64_t fewest_exchanges = 8;                 // of rows, that a team makes at once
  int64_t reflected_pairs = 256 * 256;          // of a reflector and a column, above which matrix products are faster
  int64_t short_merge = 128, long_merge = 512;  // the lengths from which on a few threads, or a warp, share a root
};
inline constexpr TileSizes tile_sizes;

inline const Sizes& sizes_for(const Context& context) {
  static constexpr Sizes gpu = {.register_rows = 6,
                                .register_columns = 12,
                                .register_bytes = 576,
                                .register_batch = 256,
                                .whole_side = 128,
                                .condensed_side = 192,
                                .panel = 16,
                                .block = 64,
                                .chunk = 16,
                                .reflector_block = 128,
                                .leaf = 16,
                                .unsplit_rows = 2048,
                                .slab_rows = 256,
                                .slab_ratio = 4,
                                .part_lines = 16,
                                .warp_cells = 1152,
                                .medium_cells = 8448};
  static constexpr Sizes cpu = {.register_rows = 4,
                                .register_columns = 8,
                                .register_bytes = 512,
                                .register_batch = 256,
                                .whole_side = 40,
                                .condensed_side = 256,
                                .panel = 16,
                                .block = 32,
                                .chunk = 64,
                                .reflector_block = 64,
                                .leaf = 16,
                                .unsplit_rows = 8192,
                                .slab_rows = 2048,
                                .slab_ratio = 16,
                                .part_lines = 64};
  return context.tuning().serial() ? cpu : gpu;
}

}  // namespace pk::array::linalg

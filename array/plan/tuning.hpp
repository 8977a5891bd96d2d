// All that the algorithms know about a device.
#pragma once

#include <polykern/polykern.h>

#include <cstdint>

namespace pk::array {

inline constexpr int64_t cache_line_size = 128;

// The shapes of kernels. A run is the neighbouring elements that a thread moves at once, and a round is one run for
// each thread.
struct KernelSizes {
  int threads;  // in a block; with 1, kernels are plain loops
  int blocks_per_unit;

  int map_run_bytes;
  int map_rounds;
  int map_single_rounds;  // where runs are single elements
  int tile_bytes;         // of an operand that a map transposes

  int reduce_rounds;
  int reduce_single_rounds;

  int scan_threads;
  int scan_bytes;         // that a thread holds
  int scan_single_items;  // likewise, where each takes shuffles of its own
  int scan_fan_bits;

  int compact_chunks;
  int compact_chunk_length;

  int merge_threads;
  int merge_items;
  int merge_area;  // the elements in a block, unless one line has more
  int merge_column_area;
  int radix_threads;
  int radix_bytes;  // that a thread holds, with keys of at least 4
  int radix_blocks_per_unit;
  int radix_lookahead;

  int random_rounds;
  int matmul_slab;
  int scan_unit_bytes;  // that a multiprocessor's threads should hold together
};

struct Tuning : KernelSizes {
  int64_t units;  // multiprocessors or cores
  int64_t shared_size;
  int64_t prefetch_size;  // how far ahead a streaming kernel has the cache fetch, or 0
  bool doubles;
  bool blocks_may_wait;  // a block may wait for one that has started
  bool starts_in_order;  // blocks start in the order of their numbers
  bool sorts_by_ticket;  // a sort's blocks take their tiles in the order in which they start
  bool always_wide;      // 32-bit indices gain nothing
  bool odd_lanes_first;  // acts out a device whose atomics don't serve a warp's lanes in their order

  bool serial() const { return threads == 1; }
  int64_t lanes() const { return serial() ? 1 : 32; }

  // How many blocks keep the device busy.
  int64_t blocks() const { return units * blocks_per_unit; }
};

Tuning tuning_for(const pk_device_info& device);

}  // namespace pk::array

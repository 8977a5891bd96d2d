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

  // Fusion counts in instructions, of which an addition is 1.
  int store_weight;     // of storing an element and loading it again
  int launch_weight;    // of a launch
  int map_weight;       // the most that a thread of a map should do at once
  int map_words;        // and the most 32-bit words that it should load
  int row_unit_bytes;   // of the rows that a multiprocessor can keep in its cache while it passes over them
  int fewest_gathered;  // the bytes of an operand from which on computing each element's address beats storing it
};

struct Tuning : KernelSizes {
  int64_t units;  // multiprocessors or cores
  int64_t shared_size;
  int64_t memory_size;
  int64_t argument_size;  // of one launch
  int64_t prefetch_size;  // how far ahead a streaming kernel has the cache fetch, or 0
  bool doubles;
  bool blocks_may_wait;   // a block may wait for one that has started
  bool starts_in_order;   // blocks start in the order of their numbers
  bool sorts_by_ticket;   // a sort's blocks take their tiles in the order in which they start
  bool always_wide;       // 32-bit indices gain nothing
  bool fuses;             // otherwise each operation is a launch
  bool uses_reciprocals;  // to divide doubles by a number
  bool odd_lanes_first;   // acts out a device whose atomics don't serve a warp's lanes in their order

  bool serial() const { return threads == 1; }
  int64_t lanes() const { return serial() ? 1 : 32; }

  // How many blocks keep the device busy.
  int64_t blocks() const { return units * blocks_per_unit; }
};

Tuning tuning_for(const pk_device_info& device);

}  // namespace pk::array

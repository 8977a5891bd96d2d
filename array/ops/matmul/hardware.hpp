// What a product's tuning knows about a device, beyond the library's own table.
#pragma once

#include "array/plan/context.hpp"

namespace pk::array {

struct Hardware {
  uint64_t device = 0;
  bool is_acted_out = false;
  uint32_t matrix_types = 0;  // a bit for each PK_MATRIX_*
  bool has_asynchronous_copies = false, has_wide_doubles = false, has_warp_groups = false;
  bool has_many_registers = false;  // 255 for a thread
  bool has_known_lanes = false;     // they hold 16-bit matrices as PTX's manual says, and load them for themselves
  int64_t shared_size = 0;          // the most that a launch can reserve
  int64_t vector_size = 0;

  bool multiplies(uint32_t type) const { return (matrix_types >> type & 1) != 0; }
};

// It holds until the thread asks about another device.
const Hardware& hardware_of(const Context& context);

// Devices that are small, or slow to compile for, have shallow slabs.
inline bool is_modest(const Tuning& tuning) { return tuning.matmul_slab < 16; }

}  // namespace pk::array

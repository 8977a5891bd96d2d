// Memory for local variables that are too large for the driver to hold (docs/kernel-abi.md).
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "memory.hpp"

namespace pk::vulkan {

// Each slot serves one block at a time. The kernel itself has blocks take turns, so any launches may overlap.
class Scratch : plugin::Object {
 public:
  // Only as many as a launch can use, in few steps, since each number is a pipeline of its own.
  static uint32_t slots_for(const Adapter& adapter, uint64_t slot_size, uint64_t blocks) {
    const uint64_t most = std::max<uint64_t>(1, std::min(adapter.memory_size() / 64, max_size) / slot_size);
    uint64_t slots = 1;
    while (slots < std::min(blocks, most)) slots *= 16;
    return std::min(slots, most);
  }

  Scratch(const Context& context, uint64_t slot_size, uint32_t slots)
      : memory_(context, PK_MEMORY_DEVICE, slot_size * slots),
        counters_(context, upload_memory, slots * sizeof(uint32_t)) {
    std::memset(counters_.at(0).host, 0, slots * sizeof(uint32_t));
  }

  std::array<uint64_t, 2> addresses() { return {memory_.at(0).address, counters_.at(0).address}; }

 private:
  // Kernels compute offsets in 32 bits.
  static constexpr uint64_t max_size = uint64_t{1} << 30;

  Memory memory_;
  Memory counters_;
};

}  // namespace pk::vulkan

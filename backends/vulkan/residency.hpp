// How many blocks a device runs at once. Vulkan promises nothing, so this is what each driver is known to do.
#pragma once

#include <algorithm>

#include "adapter.hpp"

namespace pk::vulkan {

// `registers` are those of each thread.
inline uint32_t nvidia_unit_blocks(const Adapter& adapter, uint32_t block_threads, uint32_t shared_size,
                                   uint32_t registers) {
  // A unit has four schedulers, each with a quarter of the registers, which go to warps in steps of 8 a thread.
  constexpr uint32_t schedulers = 4;
  constexpr uint32_t lane_registers = 512;
  // Driver 580 gives Hopper's shaders 100 KiB. Every other GPU with Vulkan 1.2 has 64 KiB or more.
  const bool is_hopper = adapter.properties.properties.deviceID >> 7 == 0x2300 >> 7;
  const uint32_t unit_shared_size = (is_hopper ? 100 : 64) << 10;
  constexpr uint32_t reserved_shared_size = 1 << 10;  // for each block
  const uint32_t unit_warps = adapter.max_unit_threads / 32;
  const uint32_t warps = std::min<uint32_t>(unit_warps, schedulers * (lane_registers / round_up(registers, 8)));
  const uint32_t by_warps = warps / ((block_threads + 31) / 32);
  const uint32_t by_shared_size = unit_shared_size / (round_up(shared_size, 256) + reserved_shared_size);
  // The driver builds a pipeline so that one block fits.
  return std::max(1U, std::min({by_warps, by_shared_size, unit_warps == 64 ? 32U : 16U}));
}

// Elsewhere a unit is counted on for one block. On AMD's later GPUs, one of over 256 threads may take two units.
inline uint32_t usual_resident_blocks(const Adapter& adapter, uint32_t block_threads) {
  const bool takes_two = !adapter.is_nvidia() && adapter.kind() != PK_DEVICE_SOFTWARE && block_threads > 256;
  return std::max(1U, adapter.compute_units / (takes_two ? 2 : 1));
}

}  // namespace pk::vulkan

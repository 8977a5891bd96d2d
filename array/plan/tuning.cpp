#include "array/plan/tuning.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/error.hpp"

namespace pk::array {
namespace {

constexpr KernelSizes gpu = {.threads = 256,
                             .blocks_per_unit = 8,
                             .map_run_bytes = 16,
                             .map_rounds = 2,
                             .map_single_rounds = 4,
                             .tile_bytes = 16384,
                             .reduce_rounds = 4,
                             .reduce_single_rounds = 8,
                             .scan_threads = 256,
                             .scan_bytes = 256,
                             .scan_single_items = 32,
                             .scan_fan_bits = 4,
                             .compact_chunks = 1,
                             .compact_chunk_length = 32,
                             .merge_threads = 512,
                             .merge_items = 8,
                             .merge_area = 1024,
                             .merge_column_area = 4096,
                             .radix_threads = 256,
                             .radix_bytes = 144,
                             .radix_blocks_per_unit = 2,
                             .radix_lookahead = 8,
                             .random_rounds = 2,
                             .matmul_slab = 16,
                             .scan_unit_bytes = 128 << 10,
                             .store_weight = 32,
                             .launch_weight = 4 << 20,
                             .map_weight = 400,
                             .map_words = 48,
                             .row_unit_bytes = 192 << 10,
                             .fewest_gathered = 0};

constexpr KernelSizes cpu = {.threads = 1,
                             .blocks_per_unit = 4,
                             .map_run_bytes = 2048,
                             .map_rounds = 16,
                             .map_single_rounds = 16,
                             .tile_bytes = 16384,
                             .reduce_rounds = 4,
                             .reduce_single_rounds = 4,
                             .scan_threads = 1,
                             .scan_bytes = 16384,
                             .scan_single_items = 32,
                             .scan_fan_bits = 3,
                             .compact_chunks = 512,
                             .compact_chunk_length = 32,
                             .merge_threads = 1,
                             .merge_items = 8,
                             .merge_area = 1024,
                             .merge_column_area = 1024,
                             .radix_threads = 1,
                             .radix_bytes = 32768,
                             .radix_blocks_per_unit = 1,
                             .radix_lookahead = 1,
                             .random_rounds = 1024,
                             .matmul_slab = 64,
                             .scan_unit_bytes = 0,
                             .store_weight = 8,
                             .launch_weight = 16 << 10,
                             .map_weight = 0,
                             .map_words = 0,
                             .row_unit_bytes = 0,
                             .fewest_gathered = 16 << 20};

// Small kernels fit a small shared memory.
void shrink(KernelSizes& shapes) {
  shapes.tile_bytes = 4096;
  shapes.reduce_rounds = shapes.reduce_single_rounds = 2;
  shapes.scan_bytes = 32;
  shapes.radix_bytes = 16;
  shapes.merge_column_area = shapes.merge_area;
  shapes.merge_threads = shapes.threads;
  shapes.merge_items = shapes.matmul_slab = 4;
}

// Where warps are emulated, the time to compile grows faster than the number of shuffles.
void shrink_for_emulation(KernelSizes& shapes) {
  shrink(shapes);
  shapes.scan_single_items = 2;
}

// Lets one device run the kernels of others.
void apply_overrides(Tuning& tuning) {
  const char* setting = secure_getenv("POLYKERN_ARRAY_TRAITS");
  std::istringstream words(setting != nullptr ? setting : "");
  for (std::string word; std::getline(words, word, ',');) {
    if (word.empty()) continue;
    if (word == "gpu") {
      static_cast<KernelSizes&>(tuning) = gpu;
      tuning.always_wide = false;
      tuning.uses_reciprocals = true;
    } else if (word == "small") {
      shrink_for_emulation(tuning);
    } else if (word == "two-pass") {
      tuning.blocks_may_wait = false;
    } else if (word == "wide") {
      tuning.always_wide = true;
    } else if (word == "odd-lanes") {
      tuning.odd_lanes_first = true;
    } else if (word == "unfused") {
      tuning.fuses = false;
    } else if (word == "no-doubles") {
      tuning.doubles = false;
    } else {
      support::fail(
          PK_ERROR_INVALID_ARGUMENT,
          "POLYKERN_ARRAY_TRAITS holds `{}`; use gpu, small, two-pass, wide, odd-lanes, unfused or no-doubles", word);
    }
  }
}

}  // namespace

Tuning tuning_for(const pk_device_info& device) {
  constexpr uint64_t for_waiting = PK_FEATURE_BLOCK_PROGRESS | PK_FEATURE_ATOMIC64;
  const bool is_cpu = device.kind == PK_DEVICE_CPU;
  Tuning tuning{is_cpu ? cpu : gpu};
  tuning.units = device.compute_units != 0 ? device.compute_units : device.kind == PK_DEVICE_SOFTWARE ? 2 : 32;
  tuning.shared_size = std::min<int64_t>(device.max_shared_size, 48 << 10);
  tuning.memory_size = static_cast<int64_t>(device.memory_size);
  tuning.argument_size = std::min<int64_t>(device.max_argument_size, 4096);
  tuning.fuses = true;
  tuning.doubles = (device.features & PK_FEATURE_FLOAT64) != 0;
  tuning.blocks_may_wait = (device.features & for_waiting) == for_waiting;
  // NVIDIA's GPUs do. No other driver for Vulkan promises progress.
  tuning.starts_in_order = std::string_view(device.backend) == "cuda" ||
                           (std::string_view(device.backend) == "vulkan" && tuning.blocks_may_wait);
  // On Vulkan, a sort is faster with tickets even where it could do without.
  tuning.sorts_by_ticket = std::string_view(device.backend) != "cuda";
  // Caches grow with the multiprocessors. The kernel language has a prefetch for this backend alone.
  if (std::string_view(device.backend) == "cuda") tuning.prefetch_size = tuning.units * (32 << 10);
  // Vulkan's compiler makes the rare case's call cost more than the division.
  tuning.uses_reciprocals = std::string_view(device.backend) == "cuda";
  tuning.always_wide = is_cpu;
  const bool is_modest = tuning.shared_size < 48 << 10 || device.max_block_threads < unsigned{gpu.merge_threads};
  if (!is_cpu && is_modest) shrink(tuning);
  if (device.kind == PK_DEVICE_SOFTWARE) shrink_for_emulation(tuning);
  apply_overrides(tuning);
  return tuning;
}

}  // namespace pk::array

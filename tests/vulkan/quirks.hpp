// A stand-in for Vulkan's loader that forwards to the real one, and can make the driver look worse.
#pragma once

#include <atomic>

namespace pk::test {

struct Quirks {
  // These three must be set before the backend starts.
  bool is_old_lavapipe = false;
  // No doubles, 128 bytes of push constants and at most 128 x 2 x 2 blocks in a dispatch.
  bool is_modest = false;
  // As on Intel's driver in Mesa, 64-bit atomics and float addition exist in buffers alone.
  bool has_few_shared_atomics = false;

  std::atomic<bool> is_lost = false;
  std::atomic<bool> rejects_pipelines = false;
  std::atomic<bool> misuses_pipeline_cache = false;

  std::atomic<int> pipelines = 0;
  std::atomic<int> warm_pipeline_caches = 0;
};

__attribute__((visibility("default"))) Quirks& quirks();

}  // namespace pk::test

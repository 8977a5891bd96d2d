// An open device, and what all its objects share.
#pragma once

#include <atomic>
#include <mutex>

#include "adapter.hpp"
#include "buffer_map.hpp"
#include "spirv/timer.hpp"

namespace pk::vulkan {

class Context : plugin::Object {
 public:
  // One VkQueue, which several of our queues may share.
  struct Lane {
    VkQueue queue = nullptr;
    std::mutex mutex;
  };

  struct Timestamp {
    VkQueryPool pool;
    uint32_t index;
  };

  explicit Context(const Adapter& adapter);

  VkDevice device() const { return device_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  Owned<VkCommandPool> create_command_pool() const;
  // The lane with the fewest holders.
  std::shared_ptr<Lane> share_lane();

  bool has_timestamps() const { return timer_.has_value(); }
  spirv::Timer& timer() { return timer_.value(); }
  Timestamp take_timestamp();
  void give_back(Timestamp timestamp);
  uint64_t read(Timestamp timestamp) const;

  const Adapter& adapter;
  // See job_limit.hpp. NVIDIA's driver and software have no such limit.
  const bool has_job_limit = !adapter.is_nvidia() && adapter.kind() != PK_DEVICE_SOFTWARE;
  std::atomic<uint64_t> modules_loaded = 0;
  mutable BufferMap device_buffers;

 private:
  uint32_t family_ = 0;
  std::optional<spirv::Timer> timer_;
  std::unique_ptr<VkDevice_T, void (*)(VkDevice)> device_{nullptr,
                                                          [](VkDevice device) { vkDestroyDevice(device, nullptr); }};
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::vector<Owned<VkQueryPool>> query_pools_;
  std::vector<Timestamp> free_timestamps_;
};

}  // namespace pk::vulkan

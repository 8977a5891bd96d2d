// Work as plain values, which are cheap to make, and their recording into a command buffer.
#pragma once

#include <variant>

#include "memory.hpp"
#include "module.hpp"

namespace pk::vulkan {

struct Dispatch {
  // `copy` is the address of a copy of the arguments, for a kernel that takes them so.
  Dispatch(const Context& context, const pk_plugin_launch& launch, uint64_t copy);

  VkPipeline pipeline;
  Uniforms::Binding uniforms;
  uint64_t workload;  // only under a job limit
  std::array<uint32_t, 3> grid;
  bool takes_grid;
  uint32_t size;
  std::array<std::byte, 256> constants;
};

struct Copy {
  Place destination;
  Place source;
  uint64_t size;  // of each row
  uint64_t rows = 1;
  uint64_t destination_pitch = 0;
  uint64_t source_pitch = 0;
};

struct Fill {
  Place destination;
  uint64_t size;
  uint32_t word;
};

using Command = std::variant<std::monostate, Dispatch, Copy, Fill, Context::Timestamp>;

VkCommandBuffer allocate_command_buffer(VkDevice device, VkCommandPool pool);

// Records commands so that each sees what the earlier ones wrote, as do the host and later buffers.
class Recorder {
 public:
  Recorder(const Context& context, VkCommandBuffer buffer, VkCommandBufferUsageFlags usage);

  void add(const Command& command);
  void finish();

 private:
  void record(std::monostate /*nothing*/) {}
  void record(const Dispatch& dispatch);
  void record(const Copy& copy);
  void record(const Fill& fill);
  void record(const Context::Timestamp& timestamp);
  void order_before(VkPipelineStageFlags stages, bool reads_uniforms = false);

  const Context& context_;
  VkCommandBuffer buffer_;
  VkPipelineStageFlags last_stage_ = 0;
  VkPipeline bound_ = nullptr;
};

}  // namespace pk::vulkan

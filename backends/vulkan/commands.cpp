#include "commands.hpp"

#include <bit>

namespace pk::vulkan {
namespace {

// Equal for launches that should take about as long as each other.
// Sizes and counts of rounds are among the arguments, so each word's order of magnitude is part of it.
uint64_t workload_of(const Context& context, const pk_plugin_launch& launch) {
  uint64_t hash = 0;
  const auto mix = [&](uint64_t value) { hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); };
  // A new kernel may have the address of one that is gone.
  mix(context.modules_loaded);
  mix(reinterpret_cast<uintptr_t>(launch.kernel));
  for (const uint32_t size : launch.block) mix(size);
  for (const uint32_t size : launch.grid) mix(std::bit_width(size));
  for (uint32_t offset = 0; offset + sizeof(uint32_t) <= launch.argument_size; offset += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(launch.arguments) + offset, sizeof word);
    mix(std::bit_width(word));
  }
  return hash;
}

constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags host = VK_PIPELINE_STAGE_HOST_BIT;

VkAccessFlags accesses_of(VkPipelineStageFlags stages) {
  return (stages & compute ? VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT : 0) |
         (stages & transfer ? VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT : 0) |
         (stages & host ? VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT : 0);
}

}  // namespace

Dispatch::Dispatch(const Context& context, const pk_plugin_launch& launch, uint64_t copy)
    : workload(context.has_job_limit ? workload_of(context, launch) : 0), grid(std::to_array(launch.grid)) {
  auto& kernel = plugin::kernel_of<Kernel>(launch);
  pipeline = kernel.pipeline_for(launch);
  uniforms = kernel.binding_for(launch);
  takes_grid = kernel.is_compiled();
  size = kernel.has_indirect_arguments() ? sizeof copy : launch.argument_size;
  if (size != 0) std::memcpy(constants.data(), kernel.has_indirect_arguments() ? &copy : launch.arguments, size);
  size = round_up(size, 4);
}

VkCommandBuffer allocate_command_buffer(VkDevice device, VkCommandPool pool) {
  const VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
  VkCommandBuffer buffer = nullptr;
  check(vkAllocateCommandBuffers(device, &info, &buffer), "vkAllocateCommandBuffers");
  return buffer;
}

Recorder::Recorder(const Context& context, VkCommandBuffer buffer, VkCommandBufferUsageFlags usage)
    : context_(context), buffer_(buffer) {
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
  check(vkBeginCommandBuffer(buffer, &info), "vkBeginCommandBuffer");
}

void Recorder::add(const Command& command) {
  std::visit([this](const auto& work) { record(work); }, command);
}

void Recorder::finish() {
  order_before(compute | transfer | host);
  check(vkEndCommandBuffer(buffer_), "vkEndCommandBuffer");
}

void Recorder::order_before(VkPipelineStageFlags stages, bool reads_uniforms) {
  VkPipelineStageFlags earlier = std::exchange(last_stage_, stages);
  // The barrier that ended the last buffer did not name uniforms.
  if (earlier == 0 && reads_uniforms) earlier = compute | transfer;
  if (earlier == 0) return;
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, accesses_of(earlier),
                                accesses_of(stages) | (reads_uniforms ? VK_ACCESS_UNIFORM_READ_BIT : 0)};
  vkCmdPipelineBarrier(buffer_, earlier, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Recorder::record(const Dispatch& dispatch) {
  const bool reads_uniforms = dispatch.uniforms.layout != nullptr;
  order_before(compute, reads_uniforms);
  VkPipelineLayout layout = reads_uniforms ? dispatch.uniforms.layout : context_.layout();
  if (reads_uniforms) dispatch.uniforms.push(buffer_);
  if (std::exchange(bound_, dispatch.pipeline) != dispatch.pipeline) {
    vkCmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, bound_);
  }
  auto constants = dispatch.constants;
  const uint32_t size = dispatch.size + (dispatch.takes_grid ? sizeof(GridConstants) : 0);
  const auto& grid = dispatch.grid;
  const auto& limit = context_.adapter.limits().maxComputeWorkGroupCount;
  const auto part = [&](int axis, uint32_t first) { return std::min(grid.at(axis) - first, limit[axis]); };
  for (uint32_t z = 0; z < grid[2]; z += part(2, z)) {
    for (uint32_t y = 0; y < grid[1]; y += part(1, y)) {
      for (uint32_t x = 0; x < grid[0]; x += part(0, x)) {
        const GridConstants place{{x, y, z}, grid};
        if (dispatch.takes_grid) std::memcpy(&constants.at(dispatch.size), &place, sizeof place);
        if (size != 0) {
          vkCmdPushConstants(buffer_, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, size, constants.data());
        }
        vkCmdDispatch(buffer_, part(0, x), part(1, y), part(2, z));
      }
    }
  }
}

void Recorder::record(const Copy& copy) {
  order_before(transfer);
  const VkBufferCopy region{copy.source.offset, copy.destination.offset, copy.size};
  if (copy.rows == 1) return vkCmdCopyBuffer(buffer_, copy.source.buffer, copy.destination.buffer, 1, &region);
  std::vector<VkBufferCopy> regions(copy.rows, region);
  for (uint64_t row = 0; row < copy.rows; ++row) {
    regions[row].srcOffset += row * copy.source_pitch;
    regions[row].dstOffset += row * copy.destination_pitch;
  }
  vkCmdCopyBuffer(buffer_, copy.source.buffer, copy.destination.buffer, regions.size(), regions.data());
}

void Recorder::record(const Fill& fill) {
  order_before(transfer);
  vkCmdFillBuffer(buffer_, fill.destination.buffer, fill.destination.offset, fill.size, fill.word);
}

void Recorder::record(const Context::Timestamp& timestamp) {
  vkCmdResetQueryPool(buffer_, timestamp.pool, timestamp.index, 1);
  vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamp.pool, timestamp.index);
}

}  // namespace pk::vulkan

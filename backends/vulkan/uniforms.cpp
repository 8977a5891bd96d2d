#include "uniforms.hpp"

#include "shader.hpp"

namespace pk::vulkan {
namespace {

// The specialisation constants of docs/kernel-abi.md.
constexpr uint32_t address_offset_constant = 11;
constexpr uint32_t size_constant = 12;

}  // namespace

bool Uniforms::are_read_by(const spirv::Binary& binary) { return read_default(binary, size_constant) != 0; }

Uniforms::Uniforms(const Context& context, const spirv::Binary& binary)
    : context_(context),
      address_offset_(read_default(binary, address_offset_constant)),
      size_(read_default(binary, size_constant)) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT,
                                             nullptr};
  set_layout_ = create(context.device(), vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                        .bindingCount = 1,
                        .pBindings = &binding},
                       "vkCreateDescriptorSetLayout");
  VkDescriptorSetLayout set = set_layout_.get();
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, context.adapter.push_size()};
  layout_ = create(context.device(), vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                    .setLayoutCount = 1,
                    .pSetLayouts = &set,
                    .pushConstantRangeCount = 1,
                    .pPushConstantRanges = &constants},
                   "vkCreatePipelineLayout");
}

Uniforms::Binding Uniforms::binding_for(const pk_plugin_launch& launch) const {
  uint64_t address = 0;
  std::memcpy(&address, static_cast<const std::byte*>(launch.arguments) + address_offset_, sizeof address);
  const Place place = context_.device_buffers.place_of(address);
  return {layout(), {place.buffer, place.offset, size_}};
}

void Uniforms::Binding::push(VkCommandBuffer commands) const {
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                   .pBufferInfo = &buffer};
  vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write);
}

}  // namespace pk::vulkan

// The uniform buffer through which a compiled kernel reads its module's constants.
#pragma once

#include "context.hpp"
#include "spirv/binary.hpp"

namespace pk::vulkan {

class Uniforms {
 public:
  // What one launch binds. All is null for a kernel without such a buffer.
  struct Binding {
    VkPipelineLayout layout = nullptr;
    VkDescriptorBufferInfo buffer{};

    void push(VkCommandBuffer commands) const;
  };

  static bool are_read_by(const spirv::Binary& binary);
  Uniforms(const Context& context, const spirv::Binary& binary);

  VkPipelineLayout layout() const { return layout_.get(); }
  Binding binding_for(const pk_plugin_launch& launch) const;

 private:
  const Context& context_;
  uint32_t address_offset_;  // in the arguments
  uint32_t size_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
};

}  // namespace pk::vulkan

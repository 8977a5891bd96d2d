// Modules, and kernels with a pipeline for each shape of block that they are launched with.
#pragma once

#include <atomic>
#include <map>

#include "context.hpp"
#include "scratch.hpp"
#include "shader.hpp"
#include "uniforms.hpp"

namespace pk::vulkan {

// What follows a compiled kernel's arguments in the push constants.
struct GridConstants {
  std::array<uint32_t, 3> first_block;
  std::array<uint32_t, 3> size;
};

class Module : public plugin::Module {
 public:
  Module(const Context& context, std::string_view code);

  std::vector<std::string> kernel_symbols() override;
  Variable find_variable(const char* symbol) override;
  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override;

 private:
  void validate_once();

  const Context& context_;
  spirv::Binary binary_;
  std::atomic<bool> is_valid_ = false;
};

class Kernel : public plugin::Kernel {
 public:
  Kernel(const Context& context, const spirv::Binary& binary, const pk_plugin_kernel_desc& desc);

  void describe(pk_plugin_kernel_info& info) override;
  Suggestion suggest_size(uint32_t dynamic_shared_size) override;
  uint32_t cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) override;

  // Checks what the core can't know of a native kernel. Takes no lock once the pipeline exists.
  VkPipeline pipeline_for(const pk_plugin_launch& launch);
  Uniforms::Binding binding_for(const pk_plugin_launch& launch) const {
    return uniforms_ ? uniforms_->binding_for(launch) : Uniforms::Binding{};
  }
  bool is_compiled() const { return (flags_ & PK_KERNEL_COMPILED) != 0; }
  bool has_indirect_arguments() const { return (flags_ & PK_KERNEL_INDIRECT_ARGUMENTS) != 0; }

 private:
  // The block's size, the dynamic shared size and the number of scratch slots.
  using Constants = std::array<uint32_t, 5>;
  using Block = std::array<uint32_t, 3>;

  struct Variant {
    Constants constants;
    std::unique_ptr<Scratch> scratch;
    Owned<VkPipeline> pipeline;
    const Variant* next;
  };

  void check_native(const pk_plugin_launch& launch) const;
  VkPipeline find(const Constants& constants) const;
  uint32_t shared_size_for(uint32_t dynamic_shared_size) const;
  uint64_t slot_size_for(uint32_t block_threads) const { return block_scratch_size_ + scratch_size_ * block_threads; }
  uint32_t resident_blocks(const Block& shape, uint32_t block_threads, uint32_t dynamic_shared_size);
  uint32_t registers_for(const Block& shape);
  Owned<VkPipeline> build(const Constants& constants, Scratch* scratch, VkPipelineCreateFlags flags = 0) const;

  const Context& context_;
  const spirv::Binary& binary_;
  std::string symbol_;
  uint32_t flags_;
  Interface interface_;
  uint64_t scratch_size_ = 0;
  uint64_t block_scratch_size_ = 0;
  std::optional<Uniforms> uniforms_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Variant>> variants_;
  std::map<Block, uint32_t> registers_;
  std::atomic<const Variant*> newest_ = nullptr;
};

}  // namespace pk::vulkan

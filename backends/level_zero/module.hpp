// Modules, which the driver builds at first use, and their kernels.
#pragma once

#include "context.hpp"
#include "one_row.hpp"

namespace pk::level_zero {

class Module : public plugin::Module {
 public:
  Module(const Context& context, std::string_view code);

  std::vector<std::string> kernel_symbols() override;
  Variable find_variable(const char* symbol) override;
  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override;

  const Context& context() const { return context_; }

  // The module of a compiled kernel that uses subgroups, for blocks of that shape.
  Owned<ze_module_handle_t> build_as_one_row(const Block& block) const;

 private:
  void check_features(const std::string& user) const;
  // Validates it, once. Compiled code comes with a checksum instead.
  void treat_as_native();
  ze_module_handle_t built();
  Owned<ze_module_handle_t> build_or_load(std::string_view spirv, bool exports_variables) const;
  Owned<ze_module_handle_t> build(ze_module_format_t format, std::string_view code, const std::string& flags) const;

  const Context& context_;
  spirv::Binary binary_;
  std::mutex mutex_;
  bool is_native_ = false;
  Owned<ze_module_handle_t> handle_{nullptr, api.zeModuleDestroy};
};

class Kernel : public plugin::Kernel {
 public:
  Kernel(const Adapter& adapter, const Module& source, ze_module_handle_t module, const spirv::Binary& binary,
         const pk_plugin_kernel_desc& desc);

  void describe(pk_plugin_kernel_info& info) override;
  Suggestion suggest_size(uint32_t dynamic_shared_size) override;
  uint32_t cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) override;

  bool has_indirect_arguments() const { return (flags_ & PK_KERNEL_INDIRECT_ARGUMENTS) != 0; }
  // Such an atomic would not be one, on a device with PK_FEATURE_NO_PINNED_ATOMICS.
  void refuse_pinned_atomics(const Context& context, const pk_plugin_launch& launch) const;
  // `copy` holds the arguments, for a kernel that takes them so.
  void append_to(ze_command_list_handle_t list, const pk_plugin_launch& launch, const void* copy);

 private:
  struct OneRow {
    Owned<ze_module_handle_t> module;
    Owned<ze_kernel_handle_t> kernel;
  };

  ze_kernel_handle_t as_one_row(const Block& block);
  void set_sizes(ze_kernel_handle_t kernel, const Block& block, uint32_t dynamic_shared_size) const;
  void read_native_parameters(const spirv::Binary& binary, const pk_plugin_kernel_desc& desc);
  void note_atomic_targets(const spirv::Binary& binary);
  uint32_t max_block_threads() const;

  const Adapter& adapter_;
  const Module& source_;
  std::string symbol_;
  uint32_t flags_;
  uint32_t static_shared_size_;
  Owned<ze_kernel_handle_t> handle_;
  std::map<Block, OneRow> one_rows_;
  ze_kernel_properties_t properties_{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  std::vector<pk_plugin_parameter> parameters_;  // a native kernel's, without the local one
  std::optional<uint32_t> local_index_;
  std::vector<uint32_t> atomic_targets_;  // the offsets of their addresses in the arguments
  std::mutex mutex_;                      // the arguments are state of the driver's kernel until it is appended
};

}  // namespace pk::level_zero

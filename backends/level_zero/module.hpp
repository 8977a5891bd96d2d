// Modules, which the driver builds at first use, and their kernels.
#pragma once

#include "context.hpp"
#include "spirv/binary.hpp"

namespace pk::level_zero {

class Module : public plugin::Module {
 public:
  Module(const Context& context, std::string_view code);

  std::vector<std::string> kernel_symbols() override;
  Variable find_variable(const char* symbol) override;
  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override;

 private:
  void check_features(const std::string& user) const;
  // Validates it, once. Compiled code comes with a checksum instead.
  void treat_as_native();
  ze_module_handle_t built();
  void build(ze_module_format_t format, std::string_view code, const std::string& flags);

  const Context& context_;
  spirv::Binary binary_;
  std::mutex mutex_;
  bool is_native_ = false;
  Owned<ze_module_handle_t> handle_{nullptr, api.zeModuleDestroy};
};

class Kernel : public plugin::Kernel {
 public:
  Kernel(const Adapter& adapter, ze_module_handle_t module, const spirv::Binary& binary,
         const pk_plugin_kernel_desc& desc);

  void describe(pk_plugin_kernel_info& info) override;
  Suggestion suggest_size(uint32_t dynamic_shared_size) override;

  bool has_indirect_arguments() const { return (flags_ & PK_KERNEL_INDIRECT_ARGUMENTS) != 0; }
  // `copy` holds the arguments, for a kernel that takes them so.
  void append_to(ze_command_list_handle_t list, const pk_plugin_launch& launch, const void* copy);

 private:
  void read_native_parameters(const spirv::Binary& binary, const pk_plugin_kernel_desc& desc);
  uint32_t max_block_threads() const;

  const Adapter& adapter_;
  uint32_t flags_;
  uint32_t static_shared_size_;
  Owned<ze_kernel_handle_t> handle_{nullptr, api.zeKernelDestroy};
  ze_kernel_properties_t properties_{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  std::vector<pk_plugin_parameter> parameters_;  // a native kernel's, without the local one
  std::optional<uint32_t> local_index_;
  std::mutex mutex_;  // the arguments are state of the driver's kernel until it is appended
};

}  // namespace pk::level_zero

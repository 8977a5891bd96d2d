// Compiled kernels: each module is a private copy of a shared object.
#pragma once

#include <polykern/cpu_kernel.h>

#include <memory>
#include <polykern/plugin.hpp>
#include <string_view>

namespace pk::cpu {

inline constexpr uint32_t max_block_threads = 1024;

class Kernel final : public plugin::Kernel {
 public:
  Kernel(const pk_cpu_kernel& code, const pk_plugin_kernel_desc& desc)
      : code_(code), static_shared_size_(desc.static_shared_size), waits_((desc.flags & PK_KERNEL_WAITS) != 0) {}

  const pk_cpu_kernel& code() const { return code_; }
  bool waits() const { return waits_; }
  void describe(pk_plugin_kernel_info& info) override;
  Suggestion suggest_size(uint32_t dynamic_shared_size) override;
  uint32_t cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) override;

 private:
  pk_cpu_kernel code_;
  uint32_t static_shared_size_;
  bool waits_;
};

std::unique_ptr<plugin::Module> make_module(std::string_view code);

}  // namespace pk::cpu

// Modules and their kernels.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

class Kernel final : public plugin::Kernel {
 public:
  Kernel(const Context& context, const Program& program, const pk_plugin_kernel_desc& desc, uint32_t max_shared_size);

  Function function() const { return function_; }
  bool awaits_predecessor() const { return awaits_predecessor_; }

  // CUDA refuses a parameter buffer that is longer than the kernel's, so the padding at its end must go.
  size_t unpadded_size(const pk_plugin_launch& launch) const {
    if (parameters_) return parameters_end_;
    const size_t end = end_of({launch.parameters, launch.parameter_count});
    const bool has_launch_record = launch.argument_size >= end + sizeof(uint64_t);
    return has_launch_record ? launch.argument_size : end;
  }

  void describe(pk_plugin_kernel_info& info) override;
  Suggestion suggest_size(uint32_t dynamic_shared_size) override;
  void describe_resources(pk_kernel_resources& resources) override;
  uint32_t occupancy(uint32_t block_threads, uint32_t dynamic_shared_size) override;
  uint32_t cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) override;

 private:
  static size_t end_of(std::span<const pk_plugin_parameter> parameters) {
    size_t end = 0;
    for (const auto& parameter : parameters) end = std::max(end, size_t{parameter.offset} + parameter.size);
    return end;
  }

  const Context& context_;
  bool awaits_predecessor_;
  Function function_ = nullptr;
  std::optional<std::vector<pk_plugin_parameter>> parameters_;
  size_t parameters_end_ = 0;
  int max_block_threads_ = 0;
  int static_shared_size_ = 0;
};

// Holds what a KernelCall points to.
class DriverLaunch {
 public:
  explicit DriverLaunch(const pk_plugin_launch& launch)
      : launch_(launch),
        kernel_(plugin::kernel_of<Kernel>(launch)),
        size_(kernel_.unpadded_size(launch)),
        extra_(argument_list(const_cast<void*>(launch.arguments), &size_)) {
    check_grid(launch);
  }
  DriverLaunch(const DriverLaunch&) = delete;
  DriverLaunch& operator=(const DriverLaunch&) = delete;
  ~DriverLaunch() = default;

  KernelCall call() {
    return {launch_, kernel_.function(), size_ == 0 ? nullptr : extra_.data(), kernel_.awaits_predecessor()};
  }

 private:
  const pk_plugin_launch& launch_;
  const Kernel& kernel_;
  size_t size_;
  std::array<void*, 5> extra_;
};

class Module final : public plugin::Module {
 public:
  Module(const Context& context, std::string_view code, std::string_view target, uint32_t max_shared_size);
  ~Module() override;

  std::vector<std::string> kernel_symbols() override;
  Variable find_variable(const char* symbol) override;
  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override;

 private:
  const Context& context_;
  Program program_;
  uint32_t max_shared_size_;
};

}  // namespace pk::stream_driver

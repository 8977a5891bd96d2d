// A graph's step that outlives the call which passed it, for a plugin that builds or replays the graph later.
#pragma once

#include <cstring>
#include <polykern/plugin.hpp>
#include <variant>

namespace pk::plugin {

class StoredStep {
 public:
  explicit StoredStep(const pk_plugin_step& step) {
    if (step.launch != nullptr) set(*step.launch);
    if (step.copy != nullptr) work_ = *step.copy;
    if (step.fill != nullptr) work_ = *step.fill;
  }

  void set(const pk_plugin_launch& launch) {
    arguments_.resize(launch.argument_size / sizeof(std::max_align_t) + 1);
    if (launch.argument_size != 0) std::memcpy(arguments_.data(), launch.arguments, launch.argument_size);
    parameters_.assign(launch.parameters, launch.parameters + launch.parameter_count);
    work_ = launch;
  }

  // It points into this object.
  pk_plugin_step get() {
    auto* const launch = std::get_if<pk_plugin_launch>(&work_);
    if (launch != nullptr) {
      launch->arguments = arguments_.data();
      launch->parameters = parameters_.data();
    }
    return {launch, std::get_if<pk_plugin_copy>(&work_), std::get_if<pk_plugin_fill>(&work_)};
  }

 private:
  std::variant<pk_plugin_launch, pk_plugin_copy, pk_plugin_fill> work_;
  std::vector<std::max_align_t> arguments_;
  std::vector<pk_plugin_parameter> parameters_;
};

}  // namespace pk::plugin

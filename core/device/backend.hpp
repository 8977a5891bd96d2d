// Finds plugins, and loads and starts each one when it is first needed.
#pragma once

#include <polykern/plugin.h>

#include <memory>
#include <string>
#include <vector>

namespace pk::core {

// All but `name`, and `table` once it has started, are guarded by Lock::backends.
struct Backend {
  // Loads the plugin and starts its driver, once. False if it can't run, and `problem` says why.
  bool start();

  // The problem and its remedy, as one message.
  std::string describe_problem() const;

  // Throws what the plugin said on this thread about the failure that it just returned.
  [[noreturn]] void fail(pk_code code) const;

  std::string name;
  std::string path;  // empty if the plugin was not found
  std::string problem;
  std::string remedy;
  bool tried = false;
  pk_plugin table{};
  std::vector<pk_device_info> descriptions;
  uint32_t imported_count = 0;  // of the devices in callers' own contexts
};

// The built-in backends, with the GPUs' in order of preference, and then any others.
std::vector<Backend>& backends();

}  // namespace pk::core

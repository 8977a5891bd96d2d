// Finds plugins, and loads and starts each one when it is first needed.
#pragma once

#include <polykern/plugin.h>

#include <memory>
#include <string>
#include <vector>

namespace pk::core {

class Device;

// All but `name`, and `table` once it has started, are guarded by Lock::backends.
struct Backend {
  // Loads the plugin and starts its driver, once. False if it can't run, and `problem` says why.
  bool start();

  // The device of that index, which is opened once.
  Device& open(uint32_t index);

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
  std::vector<Device*> devices;   // null until opened
  std::vector<Device*> imported;  // in callers' own contexts
};

// The built-in backends, with the GPUs' in order of preference, and then any others.
std::vector<Backend>& backends();

}  // namespace pk::core

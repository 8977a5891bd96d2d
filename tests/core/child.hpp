// Tests of what a process does once: finding plugins, tracing, forking and exiting.
#pragma once

#include "conformance/runtime/common.hpp"
#include "disguised_plugin.hpp"
#include "support/process.hpp"

namespace pk::test {

using Settings = std::vector<std::string>;  // NAME=VALUE, and then any command that runs the rest

// Whether this process is one that run_child started.
bool is_child();

// Runs the current test case, alone, in a new process.
ProcessResult run_child(Settings settings, const std::string& directory = ".");

// True in the parent, once the current test case has passed in a child.
bool passed_in_child(const Settings& settings);

// The same, with the test plugin installed under each name in that disguise. Other plugins that
// might find a real GPU are hidden. The first name is the default device.
bool passed_with_plugins(const std::vector<std::pair<std::string, std::string>>& disguises, Settings settings = {});

// Whether `body` returns true in a forked child.
bool holds_after_fork(const std::function<bool()>& body);

// Null if that plugin is not loaded.
DisguisedState* state_of(const std::string& name);

Owned<pk_device> open_device(const char* selector);

// Sets an environment variable while it lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value);
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting();

 private:
  const char* name_;
  std::string previous_;
};

// A kernel that runs until it is opened, so that a test knows its queue to be busy.
class Gate {
 public:
  Gate();
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  // `held` counts as written by the kernel, or with `reads` as read.
  void close(pk_queue on, pk_buffer held, bool reads = false);
  void open() { flag_ = 1; }

 private:
  Module module_;
  std::atomic<uint32_t> flag_{0};
};

bool contains(std::string_view text, std::string_view part);

}  // namespace pk::test

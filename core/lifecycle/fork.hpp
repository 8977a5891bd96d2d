// What happens to open devices when the process forks or exits.
#pragma once

#include "system/threads.hpp"

namespace pk::core {

class Device;

class Lifecycle {
 public:
  // Call it under Lock::backends, once the device's driver has set up its own handlers: ours must
  // run before those.
  static void watch(Device& device);

 private:
  static void before_fork();
  static void unlock_after_fork();
  static void after_fork_in_child();
  static void at_exit();
  static void stop(Device& device, system::Clock::time_point deadline);
};

}  // namespace pk::core

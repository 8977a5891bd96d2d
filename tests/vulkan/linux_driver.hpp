// Makes lavapipe behave as a GPU under Mesa and Linux does. Its clock is simulated: a dispatch takes as
// many microseconds as its third word of push constants says, which is the `term` of step_shader().
//
// A submission of over 2 s resets the device. Its semaphore still advances, and only a wait tells.
#pragma once

#include <atomic>

namespace pk::test {

struct LinuxDriver {
  bool is_on = false;  // must be set before the backend starts
  std::atomic<bool> is_timing = false;
  std::atomic<bool> is_reset = false;
  std::atomic<bool> holds_submissions = false;
  std::atomic<int> submissions = 0;
};

__attribute__((visibility("default"))) LinuxDriver& linux_driver();

}  // namespace pk::test

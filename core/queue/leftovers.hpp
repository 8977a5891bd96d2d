// The output and the faults that a device's released queues had not delivered.
#pragma once

#include "core/device/device.hpp"
#include "core/queue/fault_report.hpp"

namespace pk::core {

// What kernels have printed, and where it goes.
struct Output {
  // Call it with no lock held.
  void deliver() const;

  std::string text;
  pk_output_callback callback = nullptr;  // null: standard output
  void* user_data = nullptr;
};

class Leftovers {
 public:
  explicit Leftovers(Device& device) : device_(device) {}

  void keep(Output output, OwedFaults& faults);

  // Call it with no lock held.
  void deliver_output() {
    if (has_output_.load(std::memory_order_acquire)) deliver_kept_output();
  }

  OwedFaults& faults() { return faults_; }

  // In a forked child: they are the parent's.
  void forget();

 private:
  void deliver_kept_output();

  Device& device_;
  std::atomic<bool> has_output_{false};
  std::vector<Output> outputs_;  // guarded by the device's lists_mutex()
  OwedFaults faults_;
};

}  // namespace pk::core

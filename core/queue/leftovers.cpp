#include "core/queue/leftovers.hpp"

#include <cstdio>

namespace pk::core {

void Output::deliver() const {
  if (text.empty()) return;
  if (callback != nullptr && !callbacks_are_stopped) {
    callback(user_data, text.c_str(), text.size());
  } else {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }
}

void Leftovers::keep(Output output, OwedFaults& faults) {
  faults_.take_over(faults);
  if (output.callback == nullptr || output.text.empty()) return output.deliver();
  const std::lock_guard lock(device_.lists_mutex());
  outputs_.push_back(std::move(output));
  has_output_ = true;
}

void Leftovers::deliver_kept_output() {
  std::vector<Output> outputs;
  {
    const std::lock_guard lock(device_.lists_mutex());
    outputs.swap(outputs_);
    has_output_ = false;
  }
  for (const Output& output : outputs) output.deliver();
}

void Leftovers::forget() {
  outputs_.clear();
  faults_.clear();
}

}  // namespace pk::core

#include "core/device/device.hpp"

#include <polykern/interop.h>

namespace pk::core {

Device::Device(const Opened& opened)
    : backend_(opened.backend),
      table_(backend_.table),
      info_(opened.info),
      label_(text("{}:{}", backend_.name, info_.index)),
      target_(opened.target),
      native_(opened.native) {}

pk_device_properties Device::properties() const {
  pk_device_properties properties{.struct_size = sizeof properties};
  if (table_.device_get_properties != nullptr) call(&pk_plugin::device_get_properties, native_, &properties);
  return properties;
}

void Device::require_streams() const {
  if (!has_streams()) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the backend has no streams to share; wait for one side's work on the host", label_);
  }
}

bool Device::names_stream(int64_t stream) const {
  if (stream < PK_STREAM_NONE) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "{} is not a stream", stream);
  if (stream == PK_STREAM_NONE || (stream == PK_STREAM_DEFAULT && !has_streams())) return false;
  require_streams();
  return true;
}

Device::Event Device::take_event(bool timed) {
  std::vector<pk_plugin_event>& spare = spare_events_.at(timed ? 1 : 0);
  pk_plugin_event event = nullptr;
  if (const std::lock_guard lock(lists_mutex_); !spare.empty()) {
    event = spare.back();
    spare.pop_back();
  }
  if (event == nullptr) call(&pk_plugin::event_create, native_, timed ? 1U : 0U, &event);
  return {event, {this, timed}};
}

void Device::RecycleEvent::operator()(pk_plugin_event event) const {
  constexpr size_t most_spare = 1024;
  if (!device->is_usable()) return;
  guard("an event's release", [&] {
    std::vector<pk_plugin_event>& spare = device->spare_events_.at(timed ? 1 : 0);
    if (const std::lock_guard lock(device->lists_mutex_); spare.size() < most_spare) {
      spare.push_back(event);
      return;
    }
    device->reaper_.retire({}, [owner = device, event] { owner->destroy(&pk_plugin::event_destroy, event); });
  });
}

// A plugin may hand the thread back now and then, which lets the exit keep it out of the driver.
void Device::wait_for(pk_plugin_event event) const {
  for (;;) {
    try {
      return call(&pk_plugin::event_wait, event);
    } catch (const Error& error) {
      if (error.code != PK_ERROR_TIMEOUT) throw;
    }
  }
}

Fence Device::everything() const {
  Fence fence;
  for (Timeline* queue = queues_; queue != nullptr; queue = queue->next) fence.add(queue->end());
  return fence;
}

void Device::add_barrier(const Fence& fence) {
  if (fence.points().empty()) return;
  {
    const std::lock_guard lock(lists_mutex_);
    barrier_.add(fence);
    ++barrier_version_;
  }
  if (!has_streams()) return;
  for (Timeline* queue = queues_; queue != nullptr; queue = queue->next) queue->hold_back_others(fence);
}

Fence Device::barrier() {
  const std::lock_guard lock(lists_mutex_);
  return barrier_;
}

}  // namespace pk::core

#include "core/device/device.hpp"

#include <polykern/interop.h>

#include "support/caller.hpp"
#include "core/lifecycle/fork.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {
namespace {

Device::Opened open_native(const Backend& backend, uint32_t index) {
  Device::Opened opened;
  if (const pk_code code = backend.table.device_open(index, &opened.native, &opened.target)) backend.fail(code);
  return opened;
}

}  // namespace

Device::Device(const Backend& backend, uint32_t index)
    : Device(backend, backend.descriptions[index], open_native(backend, index)) {}

Device::Device(const Backend& backend, pk_device_info info, Opened opened)
    : backend_(backend),
      table_(backend.table),
      info_(info),
      label_(text("{}:{}", backend.name, info.index)),
      target_(opened.target),
      native_(opened.native) {
  Lifecycle::watch(*this);
  log("{}: opened {}, with the target {}", label_, info_.name, target_);
}

pk_device Device::new_handle() {
  ++handle_count_;
  return make_handle(std::shared_ptr<Device>(this, [](Device* device) {
    if (--device->handle_count_ == 0) guard("pk_device_release", [&] { device->pool_.shed(); });
  }));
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

void Device::watch_all_streams() {
  if (all_streams_ != nullptr) return;
  require_usable();
  const std::lock_guard lock(creation_mutex_);
  if (all_streams_ != nullptr) return;
  auto* queue = new Queue(*this, nullptr);
  queue->share();
  all_streams_ = queue;
}

Device::Event Device::take_event(bool timed) {
  std::vector<pk_plugin_event>& spare = spare_events_.at(timed ? 1 : 0);
  pk_plugin_event event = nullptr;
  if (const std::lock_guard lock(mutex_); !spare.empty()) {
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
    if (const std::lock_guard lock(device->mutex_); spare.size() < most_spare) {
      spare.push_back(event);
      return;
    }
    device->reaper_.retire({}, [owner = device, event] { owner->destroy(&pk_plugin::event_destroy, event); });
  });
}

std::shared_ptr<Queue> Device::create_queue(const pk_queue_options& options, std::optional<int64_t> imported_stream) {
  require_usable();
  const std::lock_guard lock(creation_mutex_);
  Queue* queue = queues_;
  while (queue != nullptr && !queue->claim()) queue = queue->next();
  if (queue == nullptr) queues_ = queue = new Queue(*this, queues_);
  std::shared_ptr<Queue> owner(queue, [](Queue* dropped) { guard("pk_queue_release", [&] { dropped->retire(); }); });
  queue->open(options, imported_stream);
  return owner;
}

std::shared_ptr<Queue> Device::borrow_queue() {
  require_usable();
  std::shared_ptr<Queue> queue;
  if (const std::lock_guard lock(mutex_); !spare_queues_.empty()) {
    queue = std::move(spare_queues_.back());
    spare_queues_.pop_back();
  }
  if (queue == nullptr) queue = create_queue({});
  return {queue.get(), [this, queue](Queue*) {
            guard("a queue's return", [&] {
              const std::lock_guard lock(mutex_);
              spare_queues_.push_back(queue);
            });
          }};
}

void Device::keep_fault(const std::string& fault) {
  const std::lock_guard lock(mutex_);
  if (kept_fault_.empty()) kept_fault_ = fault;
}

void Device::report_kept_fault() {
  require_usable();
  const std::lock_guard lock(mutex_);
  if (!kept_fault_.empty()) throw Error(PK_ERROR_KERNEL_FAULT, std::exchange(kept_fault_, {}));
}

Fence Device::everything() const {
  Fence fence;
  for_each_queue([&](Queue& queue) { fence.add(queue.end()); });
  return fence;
}

void Device::add_barrier(const Fence& fence) {
  if (fence.points().empty()) return;
  {
    const std::lock_guard lock(mutex_);
    barrier_.add(fence);
    ++barrier_version_;
  }
  for_each_queue([&](Queue& queue) { queue.hold_back_others(fence); });
}

Fence Device::barrier() {
  const std::lock_guard lock(mutex_);
  return barrier_;
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_device_get_info(pk_device device, pk_device_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    output.set(device_of(device).info());
  });
}

pk_status pk_device_get_target(pk_device device, const char** target) {
  return guard(__func__, [&] {
    const char*& result = cleared(target, "target");
    result = device_of(device).target().c_str();
  });
}

pk_status pk_device_wait(pk_device device) {
  return guard(__func__, [&] {
    Device& opened = device_of(device);
    // All the work is done on return, even if a fault is reported. Other queues keep theirs.
    Fence work = opened.everything();
    if (Queue* borrowers = opened.all_streams()) work.add(borrowers->end());
    work.wait();
    opened.returner().settle();
    opened.for_each_queue([](Queue& queue) { queue.finish(); });
    opened.report_kept_fault();
  });
}

pk_status pk_device_release(pk_device device) { return release_handle<Device>(__func__, device); }

pk_status pk_device_get_pool_info(pk_device device, pk_pool_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    output.set(device_of(device).pool().info());
  });
}

pk_status pk_device_set_pool_limit(pk_device device, uint64_t idle_limit) {
  return guard(__func__, [&] { device_of(device).pool().set_limit(idle_limit); });
}

pk_status pk_device_trim_pool(pk_device device) {
  return guard(__func__, [&] { device_of(device).pool().trim(); });
}

#include "context.hpp"

#include <fmt/core.h>

#include <thread>

namespace pk::level_zero {
namespace {

constexpr uint32_t markers_per_pool = 64;
constexpr size_t address_alignment = 256;

}  // namespace

void HangWatch::look() {
  using namespace std::chrono;
  const auto now = steady_clock::now();
  // Each look asks the kernel about all of the device's engines.
  if (!is_lost_ && now >= next_look_.load()) {
    next_look_ = now + 100ms;
    const ze_result_t status = api.zeDeviceGetStatus(device_);
    lacks_status_ = status == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    if (status == ZE_RESULT_ERROR_DEVICE_LOST) is_lost_ = true;
  }
  if (is_lost_) fail(ZE_RESULT_ERROR_DEVICE_LOST, "the device's work");
}

void HangWatch::look_while_waiting(ze_event_handle_t event) {
  using namespace std::chrono;
  const auto now = steady_clock::now();
  // The driver spins meanwhile, so this is rare.
  if (lacks_status_ && !is_lost_ && now >= next_long_wait_.load()) {
    next_long_wait_ = now + 10s;
    if (api.zeEventHostSynchronize(event, nanoseconds(520ms).count()) == ZE_RESULT_ERROR_DEVICE_LOST) is_lost_ = true;
  }
  look();
}

bool Marker::reached() const {
  if (PK_ZE(zeEventQueryStatus, event.get())) return true;
  hang_watch.look();
  return false;
}

bool Marker::wait(std::chrono::nanoseconds patience) const {
  // Intel's driver spins while it waits, so long waits sleep here, for a sixteenth of the time so far.
  using namespace std::chrono;
  const auto start = steady_clock::now();
  while (!PK_ZE(zeEventHostSynchronize, event.get(), nanoseconds(5us).count())) {
    const nanoseconds so_far = steady_clock::now() - start;
    if (so_far > 100ms) hang_watch.look_while_waiting(event.get());
    if (so_far > patience) return false;
    std::this_thread::sleep_for(std::min<nanoseconds>(so_far / 16, 1ms));
  }
  return true;
}

Context::Context(const Adapter& adapter, ze_context_handle_t imported) : adapter(adapter) {
  const auto groups = enumerate<ze_command_queue_group_properties_t>(
      [&](uint32_t* count, auto* items) {
        PK_ZE(zeDeviceGetCommandQueueGroupProperties, adapter.device, count, items);
      },
      {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
  const auto group = std::ranges::find_if(groups, [](const auto& candidate) {
    constexpr uint32_t needed =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    return (candidate.flags & needed) == needed && candidate.maxMemoryFillPatternSize >= 4;
  });
  if (group == groups.end()) throw Error(PK_ERROR_UNAVAILABLE, "the device has no queue for both kernels and copies");
  queue_group_ = group - groups.begin();
  runs_cooperative_kernels_ = (group->flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS) != 0;
  if (imported != nullptr) {
    handle_ = {imported, [](ze_context_handle_t) { return ZE_RESULT_SUCCESS; }};
    return;
  }
  const ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t created = nullptr;
  PK_ZE(zeContextCreate, adapter.driver, &desc, &created);
  handle_.reset(created);
}

Allocation Context::allocate(pk_memory_kind kind, uint64_t size) const {
  const bool is_past_limit = size >= adapter.properties.maxMemAllocSize;
  if (size > INT64_MAX || (is_past_limit && !adapter.relaxes_allocation_limit)) {
    throw Error(PK_ERROR_OUT_OF_MEMORY,
                fmt::format("a buffer on this device holds under {} bytes", adapter.properties.maxMemAllocSize),
                "split the data over several buffers");
  }
  // Whole words, since kernels build narrow atomics from wide ones.
  size = round_up(size, 8);
  const ze_relaxed_allocation_limits_exp_desc_t relaxed{ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
                                                        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const void* next =
      adapter.relaxes_allocation_limit && size >= adapter.properties.maxMemAllocSize ? &relaxed : nullptr;
  const ze_device_mem_alloc_desc_t on_device{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, next};
  const ze_host_mem_alloc_desc_t on_host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, next};
  void* pointer = nullptr;
  if (kind == PK_MEMORY_DEVICE) {
    PK_ZE(zeMemAllocDevice, handle(), &on_device, size, address_alignment, adapter.device, &pointer);
  } else if (kind == PK_MEMORY_SHARED && !adapter.shares_host_memory()) {
    PK_ZE(zeMemAllocShared, handle(), &on_device, &on_host, size, address_alignment, adapter.device, &pointer);
  } else {
    PK_ZE(zeMemAllocHost, handle(), &on_host, size, address_alignment, &pointer);
  }
  Allocation allocation(pointer, {handle()});
  // The driver gives pages at first use. Asking now makes a full device fail here, not in a launch.
  // Launches make it resident anyway, so no other failure matters.
  if (kind == PK_MEMORY_DEVICE) {
    const ze_result_t result = api.zeContextMakeMemoryResident(handle(), adapter.device, pointer, size);
    if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) fail(result, "zeContextMakeMemoryResident");
  }
  return allocation;
}

Owned<ze_command_list_handle_t> Context::create_list() const {
  const ze_command_queue_desc_t desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .ordinal = queue_group_,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ze_command_list_handle_t list = nullptr;
  PK_ZE(zeCommandListCreateImmediate, handle(), adapter.device, &desc, &list);
  return {list, api.zeCommandListDestroy};
}

std::shared_ptr<const Marker> Context::take_marker() {
  std::unique_lock lock(mutex_);
  if (free_markers_.empty()) add_markers();
  const Marker* marker = free_markers_.back();
  free_markers_.pop_back();
  lock.unlock();
  std::shared_ptr<const Marker> taken(marker, [this](const Marker* released) {
    const std::scoped_lock guard(mutex_);
    free_markers_.push_back(released);
  });
  PK_ZE(zeEventHostReset, marker->event.get());
  return taken;
}

void Context::add_markers() {
  const ze_event_pool_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                  markers_per_pool};
  ze_device_handle_t device = adapter.device;
  ze_event_pool_handle_t pool = nullptr;
  PK_ZE(zeEventPoolCreate, handle(), &desc, 1, &device, &pool);
  pools_.emplace_back(pool, api.zeEventPoolDestroy);
  timestamps_.push_back(allocate(PK_MEMORY_PINNED, markers_per_pool * sizeof(uint64_t)));
  free_markers_.reserve(pools_.size() * markers_per_pool);  // so that giving back never allocates
  for (uint32_t index = 0; index < markers_per_pool; ++index) {
    const ze_event_desc_t slot{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, ZE_EVENT_SCOPE_FLAG_HOST,
                               ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t event = nullptr;
    PK_ZE(zeEventCreate, pool, &slot, &event);
    markers_.push_back(
        {{event, api.zeEventDestroy}, static_cast<uint64_t*>(timestamps_.back().get()) + index, hang_watch_});
    free_markers_.push_back(&markers_.back());
  }
}

}  // namespace pk::level_zero

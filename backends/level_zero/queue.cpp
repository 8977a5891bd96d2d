#include "queue.hpp"

#include "module.hpp"

namespace pk::level_zero {
namespace {

using plugin::BackgroundCall;
using spirv::max_transfer;

constexpr uint64_t chunk_size = 1 << 20;
constexpr size_t max_chunks = 16;

void* pointer_to(const pk_plugin_memory& memory, uint64_t offset) {
  return reinterpret_cast<void*>(memory.address + offset);
}

// In slices, so that an exit need not wait for the work. Each is long enough to notice a hang.
void wait_in_background(const Marker& marker) {
  for (bool is_reached = false; !is_reached;) {
    const BackgroundCall counted;
    is_reached = marker.wait(std::chrono::milliseconds(500));
  }
}

}  // namespace

double Event::seconds_since(plugin::Event& start) {
  return timer.seconds_between({start, *static_cast<Event&>(start).marker->timestamp}, {*this, *marker->timestamp});
}

Queue::~Queue() {
  // The work is done, but a barrier or a wait may still be in the list.
  try {
    if (!is_idle_) mark()->wait();
  } catch (const std::exception& error) {
    plugin::host->log(error.what());
  }
}

ze_command_list_handle_t Queue::after_earlier_work() {
  if (needs_barrier_) PK_ZE(zeCommandListAppendBarrier, list_.get(), nullptr, 0, nullptr);
  needs_barrier_ = true;
  is_idle_ = false;
  last_marker_.reset();
  return list_.get();
}

void Queue::launch(const pk_plugin_launch& launch) {
  auto& kernel = plugin::kernel_of<Kernel>(launch);
  kernel.refuse_pinned_atomics(context_, launch);
  const void* copy = kernel.has_indirect_arguments() ? stage(launch) : nullptr;
  kernel.append_to(after_earlier_work(), launch, copy);
}

void Queue::copy(const pk_plugin_copy& copy) {
  ze_command_list_handle_t list = after_earlier_work();
  for (uint64_t done = 0; done < copy.size; done += max_transfer) {
    PK_ZE(zeCommandListAppendMemoryCopy, list, pointer_to(copy.destination, done), pointer_to(copy.source, done),
          std::min(max_transfer, copy.size - done), nullptr, 0, nullptr);
  }
}

void Queue::fill(const pk_plugin_fill& fill) {
  ze_command_list_handle_t list = after_earlier_work();
  for (uint64_t done = 0; done < fill.size; done += max_transfer) {
    PK_ZE(zeCommandListAppendMemoryFill, list, pointer_to(fill.destination, done), &fill.pattern, fill.pattern_size,
          std::min(max_transfer, fill.size - done), nullptr, 0, nullptr);
  }
}

// A region's sizes have 32 bits, and so may the driver's offsets within it.
void Queue::copy_rows(const pk_plugin_rows& rows) {
  const uint64_t max_rows = max_transfer / std::max(rows.destination_pitch, rows.source_pitch);
  if (max_rows < 2) return plugin::for_each_row(rows, [this](const pk_plugin_copy& row) { copy(row); });
  ze_command_list_handle_t list = after_earlier_work();
  for (uint64_t row = 0; row < rows.count; row += max_rows) {
    const ze_copy_region_t region{.width = static_cast<uint32_t>(rows.first.size),
                                  .height = static_cast<uint32_t>(std::min(max_rows, rows.count - row))};
    PK_ZE(zeCommandListAppendMemoryCopyRegion, list, pointer_to(rows.first.destination, row * rows.destination_pitch),
          &region, rows.destination_pitch, 0, pointer_to(rows.first.source, row * rows.source_pitch), &region,
          rows.source_pitch, 0, nullptr, 0, nullptr);
  }
}

void Queue::call(pk_host_function function, void* user_data) {
  const std::shared_ptr<const Marker> before = mark();
  const std::shared_ptr<const Marker> gate = context_.take_marker();
  const auto open_gate = [gate] {
    const BackgroundCall counted;
    PK_ZE(zeEventHostSignal, gate->event.get());
  };
  try {
    wait_for(gate);
    calls_.add({[before] { wait_in_background(*before); }, function, user_data, open_gate});
  } catch (...) {
    open_gate();
    throw;
  }
}

bool Queue::idle() {
  if (!is_idle_ && mark()->reached()) {
    is_idle_ = true;
    checkpoints_.clear();
  }
  return is_idle_;
}

void Queue::record(plugin::Event& event) {
  auto& own = static_cast<Event&>(event);
  if (own.is_timed) own.timer.forget(own);
  own.marker = own.is_timed ? add_checkpoint(true) : mark();
  if (own.is_timed) own.timer.watch(own);
}

void Queue::wait_for(plugin::Event& event) { wait_for(static_cast<Event&>(event).marker); }

void Queue::wait_for(const std::shared_ptr<const Marker>& marker) {
  if (marker->reached()) return;
  awaited_.push_back(marker);
  is_idle_ = false;
  last_marker_.reset();
  ze_event_handle_t handle = marker->event.get();
  PK_ZE(zeCommandListAppendWaitOnEvents, list_.get(), 1, &handle);
  // Keeps the markers held few, also where nobody asks about this queue.
  if (awaited_.size() == 64) mark();
}

std::shared_ptr<const Marker> Queue::mark() { return last_marker_ ? last_marker_ : add_checkpoint(false); }

std::shared_ptr<const Marker> Queue::add_checkpoint(bool timed) {
  retire();
  auto marker = context_.take_marker();
  if (timed)
    PK_ZE(zeCommandListAppendWriteGlobalTimestamp, after_earlier_work(), marker->timestamp, nullptr, 0, nullptr);
  PK_ZE(zeCommandListAppendBarrier, list_.get(), marker->event.get(), 0, nullptr);
  needs_barrier_ = false;
  is_idle_ = false;
  checkpoints_.push_back({marker, std::exchange(awaited_, {})});
  return last_marker_ = marker;
}

void Queue::retire() {
  while (!checkpoints_.empty() && checkpoints_.front().marker->reached()) checkpoints_.pop_front();
}

const void* Queue::stage(const pk_plugin_launch& launch) {
  if (ring_.empty() || filled_ + launch.argument_size > chunk_size) {
    if (!ring_.empty()) ring_.back().read = mark();
    if (ring_.size() == max_chunks) ring_.front().read->wait();
    if (!ring_.empty() && ring_.front().read->reached()) {
      std::ranges::rotate(ring_, ring_.begin() + 1);
    } else {
      ring_.push_back({context_.allocate(PK_MEMORY_PINNED, chunk_size), nullptr});
    }
    filled_ = 0;
  }
  void* place = static_cast<std::byte*>(ring_.back().memory.get()) + filled_;
  // Whole cache lines, so that the device never holds one that the host has yet to write.
  filled_ += round_up(launch.argument_size, 64);
  return std::memcpy(place, launch.arguments, launch.argument_size);
}

}  // namespace pk::level_zero

// Immediate command lists and events. To show a missing dependency, a list holds its commands back
// for a while unless somebody waits for them, and runs those between two barriers last to first.
#include <algorithm>
#include <cstring>
#include <deque>
#include <set>
#include <thread>
#include <utility>

#include "driver.hpp"
#include "pocl.hpp"

namespace pk::rig {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds hold{5};

struct List;

struct EventPool : Object {
  std::shared_ptr<Context> context;
  ze_event_pool_desc_t desc{};
  std::set<uint32_t> taken;
};

struct Event : Object {
  ~Event() override { pool->taken.erase(index); }

  std::shared_ptr<EventPool> pool;
  uint32_t index = 0;
  bool reaches_host = false;
  bool is_signalled = false;
  List* signaller = nullptr;  // while a command that signals it is pending
  uint64_t signaller_number = 0;
};

struct Command {
  std::function<void()> action;  // empty for a barrier
  Uses uses;
  std::shared_ptr<Event> signal;
  std::vector<std::shared_ptr<Event>> waits;
  uint64_t number = 0;
  Clock::time_point release = Clock::now() + hold;
};

struct List : Object {
  std::shared_ptr<Context> context;
  std::shared_ptr<Device> device;
  std::deque<Command> commands;
  std::vector<std::shared_ptr<Event>> waits;  // since the last barrier
  uint64_t appended = 0;
  uint64_t demanded = 0;
  bool is_running = false;
  bool is_closed = false;
  std::thread thread;
};

// Whether it is signalled. If not, its list stops holding it back.
bool demand(const std::shared_ptr<Event>& event) {
  if (List* list = event->signaller; list != nullptr && list->demanded < event->signaller_number) {
    list->demanded = event->signaller_number;
    state().changed.notify_all();
  }
  return event->is_signalled;
}

// The last command before the first barrier that may start, or else that barrier.
std::deque<Command>::iterator choose(List& list) {
  const auto barrier = std::ranges::find_if(list.commands, [](const Command& command) { return !command.action; });
  for (auto candidate = barrier == list.commands.begin() ? barrier + 1 : barrier; candidate != list.commands.begin();) {
    if (std::ranges::all_of((--candidate)->waits, demand)) return candidate;
  }
  return list.commands.end();
}

void run(List& list) {
  std::unique_lock lock(state().mutex);
  while (!list.is_closed) {
    const bool is_stopped = list.commands.empty() || state().is_lost || state().is_exiting;
    if (!is_stopped && list.commands.front().number > list.demanded && Clock::now() < list.commands.front().release) {
      state().changed.wait_until(lock, Clock::time_point(list.commands.front().release));
      continue;
    }
    const auto chosen = is_stopped ? list.commands.end() : choose(list);
    if (chosen == list.commands.end()) {
      state().changed.wait(lock);
      continue;
    }
    const Command command = std::move(*chosen);
    list.commands.erase(chosen);
    if (command.action) {
      list.is_running = true;
      ++state().running_commands;
      start_using(command.uses);
      lock.unlock();
      command.action();
      lock.lock();
      stop_using(command.uses);
      --state().running_commands;
      list.is_running = false;
    }
    if (command.signal) {
      command.signal->is_signalled = true;
      command.signal->signaller = nullptr;
    }
    if (command.signal || state().is_exiting) state().changed.notify_all();
  }
}

// A real driver crashes if it shuts down under a call.
struct LingeringCalls {
  ~LingeringCalls() {
    if (count != 0) std::abort();
  }
  std::atomic<int> count;
} lingering_calls;

// Stays in the driver after a call's effect, as a thread does that loses its core.
void linger() {
  ++lingering_calls.count;
  state().mutex.unlock();
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  state().mutex.lock();
  --lingering_calls.count;
}

void refuse_if_lost() {
  if (state().is_loss_known) throw Outcome{ZE_RESULT_ERROR_DEVICE_LOST};
}

std::shared_ptr<Event> event_for(const List& list, ze_event_handle_t handle) {
  auto event = find<Event>(handle);
  require(event->pool->context == list.context, "an event is of another context than its list");
  return event;
}

void append(ze_command_list_handle_t handle, Command command, ze_event_handle_t signal, uint32_t wait_count) {
  refuse_if_lost();
  require(wait_count == 0, "this driver takes waits only on their own", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  const auto list = find<List>(handle);
  command.number = ++list->appended;
  command.waits = command.action ? list->waits : std::exchange(list->waits, {});
  if (signal != nullptr) {
    command.signal = event_for(*list, signal);
    require(!command.signal->is_signalled && command.signal->signaller == nullptr,
            "an event is reused without a reset");
    command.signal->signaller = list.get();
    command.signal->signaller_number = command.number;
  }
  move_to_device(command.uses);
  list->commands.push_back(std::move(command));
  if (list->commands.size() == 1) state().changed.notify_all();
}

std::shared_ptr<Object> use_range(ze_command_list_handle_t handle, const void* pointer, size_t size) {
  const auto list = find<List>(handle);
  auto allocation = allocation_at(pointer);
  if (!allocation && !list->device->is_modest) return nullptr;
  require(allocation && allocation->context == list->context && size != 0 &&
              static_cast<const std::byte*>(pointer) + size <= allocation->start + allocation->size,
          "a range is empty or not inside one of the context's allocations");
  return allocation;
}

void wait_on_host(ze_event_handle_t handle, uint64_t timeout) {
  const auto event = find<Event>(handle);
  require(event->reaches_host, "the host asks about an event that is not visible to it or does not flush for it");
  const auto is_over = [&] { return state().is_loss_known || demand(event); };
  // Like Intel's, it looks for a hang only each 500 ms of one call.
  constexpr uint64_t hang_period = 500'000'000;
  for (uint64_t step = 0; !is_over() && timeout != 0; timeout -= step) {
    step = std::min(timeout, hang_period);
    if (!state().changed.wait_for(state().mutex, std::chrono::nanoseconds(step), is_over) && step == hang_period) {
      state().is_loss_known = state().is_lost;
    }
  }
  refuse_if_lost();
  if (!event->is_signalled) throw Outcome{ZE_RESULT_NOT_READY};
}

uint64_t read_timer() {
  static const auto start = Clock::now();
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  // It wraps a twentieth of a second after its first use.
  const auto ticks = static_cast<uint64_t>(static_cast<int64_t>((seconds - 0.05) * Device::timer_frequency));
  return ticks % (uint64_t{1} << Device::timer_width());
}

}  // namespace

PK_RIG_TABLE(CommandList, ze_command_list_dditable_t) {
  set(table.pfnCreateImmediate, [](auto context, auto device, auto* desc, auto* handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    require(desc->ordinal == Device::compute_group && desc->index == 0 && desc->flags == 0 &&
                desc->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            "a list is not an asynchronous one of the compute group");
    auto list = std::make_shared<List>();
    list->context = find<Context>(context);
    list->device = device_in(context, device);
    list->thread = std::thread(run, std::ref(*list));
    publish(handle, list);
  });
  set(table.pfnDestroy, [](auto handle) {
    const auto list = find<List>(handle);
    require((list->commands.empty() && list->waits.empty() && !list->is_running) || state().is_lost,
            "a list is destroyed before its work is done", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
    state().objects.erase(handle);
    list->is_closed = true;
    state().changed.notify_all();
    state().mutex.unlock();
    list->thread.join();
    state().mutex.lock();
  });
  set(table.pfnAppendBarrier, [](auto list, auto signal, uint32_t waits, auto*) { append(list, {}, signal, waits); });
  set(table.pfnAppendWaitOnEvents, [](auto handle, uint32_t count, auto* events) {
    const auto list = find<List>(handle);
    for (uint32_t index = 0; index < count; ++index) list->waits.push_back(event_for(*list, events[index]));
  });
  set(table.pfnAppendMemoryCopy,
      [](auto list, void* to, const void* from, size_t size, auto signal, uint32_t waits, auto*) {
        const auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(to), reinterpret_cast<uintptr_t>(from)});
        require(high - low >= size, "a copy's ranges overlap", ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
        append(list, {[=] { std::memcpy(to, from, size); }, {use_range(list, to, size), use_range(list, from, size)}},
               signal, waits);
      });
  set(table.pfnAppendMemoryCopyRegion,
      [](auto list, void* to, auto* to_region, uint32_t to_pitch, uint32_t /*to_slice_pitch*/, const void* from,
         auto* from_region, uint32_t from_pitch, uint32_t /*from_slice_pitch*/, auto signal, uint32_t waits, auto*) {
        const ze_copy_region_t flat{.width = to_region->width, .height = to_region->height};
        require(std::memcmp(to_region, &flat, sizeof flat) == 0 && std::memcmp(from_region, &flat, sizeof flat) == 0,
                "this driver takes only equal regions of two dimensions at the origin");
        require(flat.height != 0 && flat.width <= std::min(to_pitch, from_pitch), "a region is wider than its pitch");
        const auto span = [&](size_t pitch) { return (flat.height - 1) * pitch + flat.width; };
        const auto copy = [=] {
          for (size_t row = 0; row < flat.height; ++row) {
            std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                        flat.width);
          }
        };
        append(list, {copy, {use_range(list, to, span(to_pitch)), use_range(list, from, span(from_pitch))}}, signal,
               waits);
      });
  set(table.pfnAppendMemoryFill, [](auto list, void* to, const void* pattern, size_t pattern_size, size_t size,
                                    auto signal, uint32_t waits, auto*) {
    require((pattern_size == 1 || pattern_size == 2 || pattern_size == 4) && size % pattern_size == 0,
            "a fill's pattern has a size that the queue group does not take");
    const auto fill = [=, bytes = std::string(static_cast<const char*>(pattern), pattern_size)] {
      std::memcpy(to, bytes.data(), bytes.size());
      for (size_t done = bytes.size(); done < size; done *= 2) {
        std::memcpy(static_cast<char*>(to) + done, to, std::min(done, size - done));
      }
    };
    append(list, {fill, {use_range(list, to, size)}}, signal, waits);
  });
  set(table.pfnAppendWriteGlobalTimestamp, [](auto list, uint64_t* to, auto signal, uint32_t waits, auto*) {
    require(reinterpret_cast<uintptr_t>(to) % 8 == 0, "a timestamp is misaligned");
    append(list, {[=] { *to = read_timer(); }, {use_range(list, to, 8)}}, signal, waits);
  });
  static constexpr auto launch = [](auto list, auto kernel, auto* grid, auto signal, uint32_t waits, auto*) {
    Command command;
    command.action = prepare_launch(kernel, *grid, *find<List>(list)->context, command.uses);
    append(list, std::move(command), signal, waits);
  };
  set(table.pfnAppendLaunchKernel, launch);
  set(table.pfnAppendLaunchCooperativeKernel, [](auto list, auto kernel, auto* grid, auto... events) {
    require(uint64_t{grid->groupCountX} * grid->groupCountY * grid->groupCountZ <= pocl::concurrent_groups(),
            "a cooperative launch has more groups than run at once");
    launch(list, kernel, grid, events...);
  });
}

PK_RIG_TABLE(EventPool, ze_event_pool_dditable_t) {
  set(table.pfnCreate, [](auto context, auto* desc, uint32_t device_count, auto* devices, auto* handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    for (uint32_t index = 0; index < device_count; ++index) device_in(context, devices[index]);
    auto pool = std::make_shared<EventPool>();
    pool->context = find<Context>(context);
    pool->desc = *desc;
    publish(handle, pool);
  });
  set(table.pfnDestroy, [](auto pool) { destroy<EventPool>(pool); });
}

PK_RIG_TABLE(Event, ze_event_dditable_t) {
  set(table.pfnCreate, [](auto pool_handle, auto* desc, auto* handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_EVENT_DESC);
    const auto pool = find<EventPool>(pool_handle);
    require(desc->index < pool->desc.count && pool->taken.insert(desc->index).second,
            "an event's place in its pool is taken or past the end");
    auto event = std::make_shared<Event>();
    event->pool = pool;
    event->index = desc->index;
    event->reaches_host =
        (pool->desc.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) && (desc->signal & ZE_EVENT_SCOPE_FLAG_HOST);
    publish(handle, event);
  });
  set(table.pfnDestroy, [](auto event) { destroy<Event>(event); });
  set(table.pfnHostReset, [](auto handle) {
    const auto event = find<Event>(handle);
    require(event.use_count() == 2 || state().is_lost, "an event is reset while it is to be signalled or waited for");
    event->is_signalled = false;
  });
  set(table.pfnHostSignal, [](auto handle) {
    const auto event = find<Event>(handle);
    require(event->reaches_host && !event->is_signalled && event->signaller == nullptr,
            "the host signals an event that is not visible to it, or not reset");
    event->is_signalled = true;
    state().changed.notify_all();
    if (std::getenv("POLYKERN_RIG_SLOW_SIGNAL") != nullptr) linger();
  });
  set(table.pfnQueryStatus, [](auto event) { wait_on_host(event, 0); });
  set(table.pfnHostSynchronize, [](auto event, uint64_t timeout) { wait_on_host(event, timeout); });
}

}  // namespace pk::rig

// The plugin contract as C++ classes. A plugin derives from them, reports failure by throwing
// pk::plugin::Error, and defines pk_plugin_get as `return pk::plugin::table<MyBackend>(host);`.
// plugin.h says what each call must do.
#pragma once

#include <polykern/interop.h>
#include <polykern/plugin.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pk::plugin {

struct Error : std::runtime_error {
  Error(pk_code code, const std::string& message, std::string remedy = {})
      : std::runtime_error(message), code(code), remedy(std::move(remedy)) {}
  pk_code code;
  std::string remedy;
};

inline const pk_plugin_host* host = nullptr;

inline std::optional<std::string> cache_load(std::string_view key) {
  std::optional<std::string> found;
  const auto keep = [](void* context, const void* data, uint64_t size) {
    static_cast<decltype(found)*>(context)->emplace(static_cast<const char*>(data), size);
  };
  host->cache_load(key.data(), key.size(), keep, &found);
  return found;
}

inline void cache_store(std::string_view key, std::string_view data) {
  host->cache_store(key.data(), key.size(), data.data(), data.size());
}

// Ranks a target of the form "backend[:trait,trait...]", which fits if the device has each trait.
inline uint32_t rank_by_traits(std::string_view target, std::string_view device_target) {
  const auto words = [](std::string_view text) {
    std::vector<std::string_view> result;
    for (size_t start = 0; start < text.size();) {
      const size_t end = std::min(text.find_first_of(":,", start), text.size());
      result.push_back(text.substr(start, end - start));
      start = end + 1;
    }
    return result;
  };
  const auto needed = words(target);
  const auto offered = words(device_target);
  const auto is_offered = [&](std::string_view word) { return std::ranges::count(offered, word) != 0; };
  return std::ranges::all_of(needed, is_offered) ? static_cast<uint32_t>(needed.size()) : 0;
}

// What an optional call does unless it is overridden. The core makes it only if the backend offers it.
[[noreturn]] inline void not_implemented() {
  throw Error(PK_ERROR_UNSUPPORTED, "the plugin offers a call that it does not implement");
}

struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

struct Event : Object {
  virtual bool reached() = 0;
  virtual void wait() = 0;
  virtual double seconds_since(Event& start) = 0;
};

struct Kernel : Object {
  struct Suggestion {
    uint32_t block_threads;
    uint32_t blocks;
  };
  virtual void describe(pk_plugin_kernel_info& info) = 0;
  virtual Suggestion suggest_size(uint32_t dynamic_shared_size) = 0;
  // Called only where the backend sets has_occupancy.
  virtual void describe_resources(pk_kernel_resources& /*resources*/) { not_implemented(); }
  virtual uint32_t occupancy(uint32_t /*block_threads*/, uint32_t /*dynamic_shared_size*/) { not_implemented(); }
  virtual uint32_t cooperative_blocks(uint32_t /*block_threads*/, uint32_t /*dynamic_shared_size*/) { return 1; }
};

struct Module : Object {
  struct Variable {
    pk_plugin_memory memory;
    uint64_t size;
  };
  virtual std::vector<std::string> kernel_symbols() = 0;
  virtual Variable find_variable(const char* symbol) = 0;
  virtual std::unique_ptr<Kernel> create_kernel(const pk_plugin_kernel_desc& desc) = 0;
};

struct Queue : Object {
  virtual void launch(const pk_plugin_launch& launch) = 0;
  virtual void copy(const pk_plugin_copy& copy) = 0;
  virtual void fill(const pk_plugin_fill& fill) = 0;
  virtual bool idle() = 0;
  virtual void record(Event& event) = 0;
  virtual void wait_for(Event& event) = 0;
  // Called only where the backend sets has_inline_writes.
  virtual void write(const pk_plugin_memory& /*destination*/, std::span<const std::byte> /*source*/) {
    not_implemented();
  }
  // Called only where it sets has_streams.
  virtual int64_t native_stream() { not_implemented(); }
  virtual void wait_for_stream(int64_t /*stream*/) { not_implemented(); }
  // Called only where it sets has_row_copies.
  virtual void copy_rows(const pk_plugin_rows& /*rows*/) { not_implemented(); }
  // Called only where it sets has_host_functions.
  virtual void call(pk_host_function /*function*/, void* /*user_data*/) { not_implemented(); }
};

struct Graph : Object {
  virtual void update(uint32_t step, const pk_plugin_launch& launch) = 0;
  virtual void launch(Queue& queue) = 0;
};

struct Device : Object {
  virtual const std::string& target() = 0;
  virtual uint32_t rank_target(std::string_view candidate) { return rank_by_traits(candidate, target()); }
  virtual pk_plugin_memory create_memory(pk_memory_kind kind, void* wrapped, uint64_t size) = 0;
  virtual void destroy_memory(pk_memory_kind kind, const pk_plugin_memory& memory) noexcept = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;
  virtual std::unique_ptr<Event> create_event(bool timed) = 0;
  virtual std::unique_ptr<Module> load_module(std::string_view code) = 0;
  // Called only where the backend sets has_graphs.
  virtual std::unique_ptr<Graph> create_graph(std::span<const pk_plugin_step> /*steps*/) { not_implemented(); }
  // Called only where it sets has_native_devices.
  virtual void describe_native(pk_native_device& /*native*/) { not_implemented(); }
  // Called only where it sets has_imports.
  virtual pk_plugin_memory import_memory(uint64_t /*address*/, uint64_t /*size*/) { not_implemented(); }
  // Called only where it sets has_streams.
  virtual std::unique_ptr<Queue> import_queue(int64_t /*stream*/) { not_implemented(); }
  virtual void make_stream_wait(int64_t /*stream*/, Event& /*event*/) { not_implemented(); }
  virtual void record_all(Event& /*event*/) { not_implemented(); }
  // Called only where it sets has_queue_flags.
  virtual std::unique_ptr<Queue> create_queue_with(uint64_t /*flags*/) { not_implemented(); }
  // Called only where it sets has_unified_allocations.
  virtual pk_plugin_memory create_unified_memory(uint64_t /*size*/) { not_implemented(); }
  // Called only where it sets has_ipc.
  virtual pk_plugin_memory create_ipc_memory(uint64_t /*size*/) { not_implemented(); }
  virtual void describe_ipc(const pk_plugin_memory& /*memory*/, pk_ipc_memory& /*described*/) { not_implemented(); }
  virtual pk_plugin_memory open_ipc(const pk_ipc_memory& /*described*/) { not_implemented(); }
  // These two give what the driver says, which may be nothing.
  virtual std::optional<uint64_t> free_memory_size() { return std::nullopt; }
  virtual void describe_properties(pk_device_properties& /*properties*/) {}
};

// Its constructor opens the driver. It is never destroyed: at exit the driver may be gone already.
struct Backend : Object {
  static constexpr bool has_graphs = false;
  static constexpr bool has_inline_writes = false;
  static constexpr bool has_native_devices = false;
  static constexpr bool has_imports = false;
  static constexpr bool has_streams = false;
  static constexpr bool has_row_copies = false;
  static constexpr bool has_host_functions = false;
  static constexpr bool has_queue_flags = false;
  static constexpr bool has_unified_allocations = false;
  static constexpr bool has_occupancy = false;
  static constexpr bool has_ipc = false;

  struct Import {
    uint32_t index;
    std::unique_ptr<Device> device;  // null where open(index) uses the same context
  };

  virtual uint32_t device_count() = 0;
  virtual void describe(uint32_t index, pk_device_info& info) = 0;
  virtual std::unique_ptr<Device> open(uint32_t index) = 0;
  // Called only where the backend sets has_imports.
  virtual Import import_device(const pk_native_device& /*native*/) { not_implemented(); }
};

// Calls `visit` with each row as a copy of its own.
template <class Visit>
void for_each_row(const pk_plugin_rows& rows, Visit visit) {
  const auto advance = [](pk_plugin_memory& memory, uint64_t distance) {
    memory.address += distance;
    if (memory.host != nullptr) memory.host = static_cast<std::byte*>(memory.host) + distance;
  };
  for (uint64_t row = 0; row < rows.count; ++row) {
    pk_plugin_copy copy = rows.first;
    advance(copy.destination, row * rows.destination_pitch);
    advance(copy.source, row * rows.source_pitch);
    visit(copy);
  }
}

// The kernel that a launch names, as the plugin's own class.
template <class Derived>
Derived& kernel_of(const pk_plugin_launch& launch) {
  return static_cast<Derived&>(*reinterpret_cast<Kernel*>(launch.kernel));
}

}  // namespace pk::plugin

#include <polykern/plugin_table.hpp>

// The C table over the classes of plugin.hpp, which includes this file behind them.
#pragma once

#include <cstring>
#include <new>

namespace pk::plugin {
namespace detail {

inline Backend* backend = nullptr;

inline Device& object(pk_plugin_device handle) { return *reinterpret_cast<Device*>(handle); }
inline Queue& object(pk_plugin_queue handle) { return *reinterpret_cast<Queue*>(handle); }
inline Event& object(pk_plugin_event handle) { return *reinterpret_cast<Event*>(handle); }
inline Module& object(pk_plugin_module handle) { return *reinterpret_cast<Module*>(handle); }
inline Kernel& object(pk_plugin_kernel handle) { return *reinterpret_cast<Kernel*>(handle); }
inline Graph& object(pk_plugin_graph handle) { return *reinterpret_cast<Graph*>(handle); }

template <class Handle, class Class>
void hand_over(Handle* handle, std::unique_ptr<Class> created) {
  *handle = reinterpret_cast<Handle>(created.release());
}

template <class Handle>
void destroy(Handle handle) {
  delete &object(handle);
}

// The core's struct may be shorter or longer than ours, so the classes see a copy of our own size.
template <class T>
size_t common_size(const T* theirs) {
  uint64_t size = 0;
  std::memcpy(&size, theirs, sizeof size);
  return std::min<uint64_t>(size, sizeof(T));
}

template <class T>
T read_sized(const T* theirs) {
  T ours{};
  std::memcpy(&ours, theirs, common_size(theirs));
  ours.struct_size = sizeof ours;
  return ours;
}

template <class T, class Fill>
void write_sized(T* theirs, Fill fill) {
  constexpr size_t head = sizeof(uint64_t);
  T ours = read_sized(theirs);
  fill(ours);
  std::memcpy(reinterpret_cast<char*>(theirs) + head, reinterpret_cast<char*>(&ours) + head,
              std::max(common_size(theirs), head) - head);
}

template <class Body, class... Arguments>
pk_code guarded(Arguments... arguments) {
  try {
    Body{}(arguments...);
    return PK_SUCCESS;
  } catch (const Error& error) {
    host->fail(error.what(), error.remedy.empty() ? nullptr : error.remedy.c_str());
    return error.code;
  } catch (const std::bad_alloc&) {
    host->fail("the host is out of memory", nullptr);
    return PK_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    host->fail(error.what(), nullptr);
    return PK_ERROR_INTERNAL;
  }
}

// Fills a slot from a lambda without captures, and turns what that throws into a code.
template <class Body, class... Arguments>
void set(pk_code (*&slot)(Arguments...), Body /*body*/) {
  slot = guarded<Body, Arguments...>;
}

inline void add_devices(pk_plugin& table) {
  set(table.device_describe,
      [](uint32_t index, auto info) { write_sized(info, [&](auto& ours) { backend->describe(index, ours); }); });
  set(table.device_open, [](uint32_t index, auto device, auto target) {
    auto opened = backend->open(index);
    *target = opened->target().c_str();
    hand_over(device, std::move(opened));
  });
  table.device_rank_target = [](auto device, auto target) { return object(device).rank_target(target); };
  set(table.memory_create, [](auto device, auto kind, void* wrapped, uint64_t size, auto memory) {
    *memory = object(device).create_memory(kind, wrapped, size);
  });
  table.memory_destroy = [](auto device, auto kind, auto memory) { object(device).destroy_memory(kind, *memory); };
  set(table.device_get_free_memory,
      [](auto device, uint64_t* size) { *size = object(device).free_memory_size().value_or(*size); });
  set(table.device_get_properties, [](auto device, auto properties) {
    write_sized(properties, [&](auto& ours) { object(device).describe_properties(ours); });
  });
}

inline void add_queues(pk_plugin& table) {
  set(table.queue_create, [](auto device, auto queue) { hand_over(queue, object(device).create_queue()); });
  table.queue_destroy = destroy;
  set(table.queue_launch, [](auto queue, auto launch) {
    if (common_size(launch) == sizeof *launch) return object(queue).launch(*launch);
    object(queue).launch(read_sized(launch));
  });
  set(table.queue_copy, [](auto queue, auto copy) { object(queue).copy(*copy); });
  set(table.queue_fill, [](auto queue, auto fill) { object(queue).fill(*fill); });
  set(table.queue_query, [](auto queue, auto idle) { *idle = object(queue).idle(); });
  set(table.queue_wait_event, [](auto queue, auto event) { object(queue).wait_for(object(event)); });
  set(table.event_create,
      [](auto device, uint32_t timed, auto event) { hand_over(event, object(device).create_event(timed != 0)); });
  table.event_destroy = destroy;
  set(table.event_record, [](auto queue, auto event) { object(queue).record(object(event)); });
  set(table.event_query, [](auto event, auto reached) { *reached = object(event).reached(); });
  set(table.event_wait, [](auto event) { object(event).wait(); });
  set(table.event_elapsed,
      [](auto start, auto end, double* seconds) { *seconds = object(end).seconds_since(object(start)); });
}

inline void add_modules(pk_plugin& table) {
  set(table.module_load, [](auto device, const void* code, uint64_t size, auto module) {
    hand_over(module, object(device).load_module({static_cast<const char*>(code), size}));
  });
  table.module_unload = destroy;
  set(table.module_list_kernels, [](auto module, pk_plugin_sink sink, void* context) {
    for (const std::string& symbol : object(module).kernel_symbols()) sink(context, symbol.data(), symbol.size());
  });
  set(table.module_find_variable, [](auto module, const char* symbol, auto memory, uint64_t* size) {
    const Module::Variable found = object(module).find_variable(symbol);
    *memory = found.memory;
    *size = found.size;
  });
  set(table.kernel_create, [](auto module, auto desc, auto kernel, auto info) {
    auto created = object(module).create_kernel(read_sized(desc));
    write_sized(info, [&](auto& ours) { created->describe(ours); });
    hand_over(kernel, std::move(created));
  });
  table.kernel_destroy = destroy;
  set(table.kernel_suggest_size, [](auto kernel, uint32_t shared, uint32_t* block_threads, uint32_t* blocks) {
    const Kernel::Suggestion suggestion = object(kernel).suggest_size(shared);
    *block_threads = suggestion.block_threads;
    *blocks = suggestion.blocks;
  });
}

inline void add_graphs(pk_plugin& table) {
  set(table.graph_create, [](auto device, const pk_plugin_step* steps, uint32_t count, auto graph) {
    std::vector<pk_plugin_step> ours(steps, steps + count);
    std::vector<pk_plugin_launch> launches;
    launches.reserve(count);
    for (pk_plugin_step& step : ours) {
      if (step.launch != nullptr) step.launch = &launches.emplace_back(read_sized(step.launch));
    }
    hand_over(graph, object(device).create_graph(ours));
  });
  table.graph_destroy = destroy;
  set(table.graph_update,
      [](auto graph, uint32_t step, auto launch) { object(graph).update(step, read_sized(launch)); });
  set(table.graph_launch, [](auto queue, auto graph) { object(graph).launch(object(queue)); });
}

inline void add_imports(pk_plugin& table) {
  set(table.device_import, [](auto native, uint32_t* index, auto device, auto target) {
    Backend::Import imported = backend->import_device(read_sized(native));
    *index = imported.index;
    if (imported.device != nullptr) *target = imported.device->target().c_str();
    hand_over(device, std::move(imported.device));
  });
  set(table.memory_import, [](auto device, uint64_t address, uint64_t size, auto memory) {
    *memory = object(device).import_memory(address, size);
  });
}

inline void add_streams(pk_plugin& table) {
  set(table.queue_get_stream, [](auto queue, int64_t* stream) { *stream = object(queue).native_stream(); });
  set(table.queue_import,
      [](auto device, int64_t stream, auto queue) { hand_over(queue, object(device).import_queue(stream)); });
  set(table.queue_wait_stream, [](auto queue, int64_t stream) { object(queue).wait_for_stream(stream); });
  set(table.stream_wait_event,
      [](auto device, int64_t stream, auto event) { object(device).make_stream_wait(stream, object(event)); });
  set(table.event_record_all, [](auto device, auto event) { object(device).record_all(object(event)); });
}

inline void add_ipc(pk_plugin& table) {
  set(table.memory_create_ipc,
      [](auto device, uint64_t size, auto memory) { *memory = object(device).create_ipc_memory(size); });
  set(table.memory_describe_ipc,
      [](auto device, auto memory, auto described) { object(device).describe_ipc(*memory, *described); });
  set(table.memory_open_ipc,
      [](auto device, auto described, auto memory) { *memory = object(device).open_ipc(*described); });
}

inline void add_occupancy(pk_plugin& table) {
  set(table.kernel_get_resources, [](auto kernel, auto resources) {
    write_sized(resources, [&](auto& ours) { object(kernel).describe_resources(ours); });
  });
  set(table.kernel_get_occupancy, [](auto kernel, uint32_t block_threads, uint32_t shared, uint32_t* blocks) {
    *blocks = object(kernel).occupancy(block_threads, shared);
  });
}

template <class Derived>
pk_plugin make_table() {
  pk_plugin table{};
  table.struct_size = sizeof table;
  table.version = PK_PLUGIN_VERSION;
  set(table.start, [](uint32_t* device_count) {
    if (backend == nullptr) backend = new Derived;
    *device_count = backend->device_count();
  });
  add_devices(table);
  add_queues(table);
  add_modules(table);
  if constexpr (Derived::has_graphs) add_graphs(table);
  if constexpr (Derived::has_inline_writes) {
    set(table.queue_write, [](auto queue, auto destination, const void* source, uint64_t size) {
      object(queue).write(*destination, {static_cast<const std::byte*>(source), size});
    });
  }
  if constexpr (Derived::has_native_devices) {
    set(table.device_get_native, [](auto device, auto native) {
      write_sized(native, [&](auto& ours) { object(device).describe_native(ours); });
    });
  }
  if constexpr (Derived::has_imports) add_imports(table);
  if constexpr (Derived::has_streams) add_streams(table);
  if constexpr (Derived::has_row_copies) {
    set(table.queue_copy_rows, [](auto queue, auto rows) { object(queue).copy_rows(*rows); });
  }
  if constexpr (Derived::has_host_functions) {
    set(table.queue_call, [](auto queue, auto function, void* user_data) { object(queue).call(function, user_data); });
  }
  if constexpr (Derived::has_queue_flags) {
    set(table.queue_create_with,
        [](auto device, uint64_t flags, auto queue) { hand_over(queue, object(device).create_queue_with(flags)); });
  }
  if constexpr (Derived::has_unified_allocations) {
    set(table.memory_create_unified,
        [](auto device, uint64_t size, auto memory) { *memory = object(device).create_unified_memory(size); });
  }
  if constexpr (Derived::has_occupancy) add_occupancy(table);
  if constexpr (Derived::has_ipc) add_ipc(table);
  set(table.kernel_get_cooperative_blocks, [](auto kernel, uint32_t block_threads, uint32_t shared, uint32_t* blocks) {
    *blocks = object(kernel).cooperative_blocks(block_threads, shared);
  });
  return table;
}

}  // namespace detail

template <class Derived>
const pk_plugin* table(const pk_plugin_host* core) {
  static pk_plugin_host ours;
  host = &(ours = detail::read_sized(core));
  static const pk_plugin instance = detail::make_table<Derived>();
  return &instance;
}

}  // namespace pk::plugin

// The devices, their memory, and the plugin's one exported function.
#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "stream_driver/module.hpp"
#include "stream_driver/queue.hpp"
#include "stream_driver/vendor.hpp"
#include "stream_driver/wrapping.hpp"

namespace pk::stream_driver {
namespace {

constexpr uint32_t max_grid_height = 65535;

pk_device_info query_device(uint32_t index) {
  const auto get = [index](Attribute which) { return attribute(index, which); };
  size_t memory_size = 0;
  driver->device_memory_size(&memory_size, device_handle(index));
  return {
      .struct_size = sizeof(pk_device_info),
      .kind = get(attributes::integrated) != 0 ? PK_DEVICE_INTEGRATED_GPU : PK_DEVICE_DISCRETE_GPU,
      .features = PK_FEATURE_FLOAT64 | PK_FEATURE_ATOMIC64 | PK_FEATURE_FLOAT32_DENORMALS |
                  PK_FEATURE_FLOAT64_DENORMALS | PK_FEATURE_RECURSION | PK_FEATURE_BLOCK_PROGRESS |
                  (host_memory_of(index).can_wrap ? uint64_t{PK_FEATURE_WRAP_HOST_MEMORY} : 0),
      .memory_size = memory_size,
      .compute_units = get(attributes::compute_units),
      .subgroup_size = get(attributes::subgroup_size),
      .max_block_threads = get(attributes::max_block_threads),
      .max_block = {get(attributes::max_block[0]), get(attributes::max_block[1]), get(attributes::max_block[2])},
      .max_grid = {get(attributes::max_grid[0]), std::min(get(attributes::max_grid[1]), max_grid_height),
                   std::min(get(attributes::max_grid[2]), max_grid_height)},
      .max_shared_size = get(attributes::max_shared_size),
      .max_argument_size = max_argument_size(),
  };
}

class Device final : public plugin::Device {
 public:
  explicit Device(std::shared_ptr<const Context> context)
      : context_(std::move(context)),
        info_(query_device(context_->index())),
        target_(device_target(context_->index())),
        host_memory_(host_memory_of(context_->index())) {}

  const std::string& target() override { return target_; }
  uint32_t rank_target(std::string_view candidate) override { return stream_driver::rank_target(candidate, target_); }

  pk_plugin_memory create_memory(pk_memory_kind kind, void* wrapped, uint64_t size) override {
    const Current current(*context_);
    if (kind == PK_MEMORY_WRAPPED) {
      auto wrapping = std::make_unique<Wrapping>(context_, wrapped, size);
      const uint64_t address = wrapping->address();
      return {.handle = wrapping.release(), .address = address, .host = wrapped};
    }
    if (is_pinned(kind)) {
      void* host = nullptr;
      driver->host_allocate(&host, size, host_memory_.pinned_flags);
      return {.address = pinned_address(host), .host = host};
    }
    Address address{};
    if (kind == PK_MEMORY_DEVICE) {
      driver->allocate(&address, size);
      return {.address = from_driver(address)};
    }
    // The driver grants managed memory of any size, and stalls the whole GPU once it is used.
    if (size > info_.memory_size) throw Error(PK_ERROR_OUT_OF_MEMORY, "it is larger than the device's memory");
    driver->allocate_managed(&address, size, managed_flags);
    return {.address = from_driver(address), .host = reinterpret_cast<void*>(from_driver(address))};
  }

  void destroy_memory(pk_memory_kind kind, const pk_plugin_memory& memory) noexcept override {
    if (kind == PK_MEMORY_WRAPPED) {
      delete static_cast<Wrapping*>(memory.handle);
    } else if (is_pinned(kind)) {
      release(*context_, driver->host_free, memory.host);
    } else if (memory.handle == this) {
      if constexpr (has_ipc) close_ipc(*context_, memory.address);
    } else {
      release(*context_, driver->free, to_driver(memory.address));
    }
  }

  pk_plugin_memory create_ipc_memory(uint64_t size) override { return create_memory(PK_MEMORY_DEVICE, nullptr, size); }

  void describe_ipc(const pk_plugin_memory& memory, pk_ipc_memory& described) override {
    const Current current(*context_);
    if constexpr (has_ipc) stream_driver::describe_ipc(memory.address, described);
  }

  // The handle tells it from memory of this process.
  pk_plugin_memory open_ipc(const pk_ipc_memory& described) override {
    const Current current(*context_);
    pk_plugin_memory memory{.handle = this};
    if constexpr (has_ipc) memory.address = stream_driver::open_ipc(described);
    return memory;
  }

  std::unique_ptr<plugin::Queue> create_queue() override { return std::make_unique<Queue>(*context_); }
  std::unique_ptr<plugin::Event> create_event(bool timed) override { return std::make_unique<Event>(*context_, timed); }

  std::unique_ptr<plugin::Module> load_module(std::string_view code) override {
    return std::make_unique<Module>(*context_, code, target_, info_.max_shared_size);
  }

  std::unique_ptr<plugin::Graph> create_graph(std::span<const pk_plugin_step> steps) override {
    return make_graph(*context_, steps);
  }

  std::unique_ptr<plugin::Queue> create_queue_with(uint64_t flags) override {
    return std::make_unique<Queue>(*context_, Queue::Flags{flags});
  }

  std::optional<uint64_t> free_memory_size() override {
    const Current current(*context_);
    size_t free_size = 0;
    size_t total_size = 0;
    driver->memory_sizes(&free_size, &total_size);
    return free_size;
  }

  void describe_properties(pk_device_properties& properties) override {
    for (const auto& [member, which] : attributes::properties) properties.*member = attribute(context_->index(), which);
    properties.cache_size = attribute(context_->index(), attributes::cache_size);
    Uuid uuid{};
    driver->device_uuid(&uuid, device_handle(context_->index()));
    std::ranges::copy(uuid.bytes, properties.uuid);
  }

  void describe_native(pk_native_device& native) override { context_->describe(native); }

  // The range may span several mappings, so only its ends are checked.
  pk_plugin_memory import_memory(uint64_t address, uint64_t size) override {
    const Current current(*context_);
    if (!is_reachable(*context_, address) || !is_reachable(*context_, address + size - 1)) {
      throw Error(PK_ERROR_INVALID_ARGUMENT, "the driver does not know the whole range as this device's memory",
                  "check the pointer, the size and the device, or set PK_SHARE_HOST for ordinary host memory");
    }
    return {.address = address};
  }

  std::unique_ptr<plugin::Queue> import_queue(int64_t stream) override {
    return std::make_unique<Queue>(*context_, stream);
  }

  void make_stream_wait(int64_t stream, plugin::Event& event) override {
    const Current current(*context_);
    driver->stream_wait_event(checked_stream(*context_, stream), static_cast<Event&>(event).handle(), 0);
  }

  void record_all(plugin::Event& event) override {
    const Current current(*context_);
    stream_driver::record_all(*context_, static_cast<Event&>(event).handle());
  }

 private:
  bool is_pinned(pk_memory_kind kind) const {
    return kind == PK_MEMORY_PINNED || (kind == PK_MEMORY_SHARED && !host_memory_.can_manage);
  }

  std::shared_ptr<const Context> context_;
  pk_device_info info_;
  std::string target_;
  HostMemory host_memory_;
};

class Backend final : public plugin::Backend {
 public:
  static constexpr bool has_graphs = true;
  static constexpr bool has_inline_writes = stream_driver::has_inline_writes;
  static constexpr bool has_native_devices = true;
  static constexpr bool has_imports = true;
  static constexpr bool has_streams = true;
  static constexpr bool has_row_copies = true;
  static constexpr bool has_host_functions = true;
  static constexpr bool has_queue_flags = true;
  static constexpr bool has_occupancy = true;
  static constexpr bool has_ipc = stream_driver::has_ipc;

  Backend() : names_(start_driver()), description_(driver_description()) {
    for (uint32_t index = 0; index < names_.size(); ++index) {
      driver->device_name(names_[index].data(), name_capacity, device_handle(index));
    }
  }

  uint32_t device_count() override { return static_cast<uint32_t>(names_.size()); }

  void describe(uint32_t index, pk_device_info& info) override {
    info = query_device(index);
    info.name = names_[index].data();
    info.driver = description_.c_str();
  }

  std::unique_ptr<plugin::Device> open(uint32_t index) override {
    return std::make_unique<Device>(std::make_shared<Context>(index));
  }

  Import import_device(const pk_native_device& native) override {
    const auto context = std::make_shared<const Context>(native);
    return {context->index(), context->is_primary() ? nullptr : std::make_unique<Device>(context)};
  }

 private:
  static constexpr int name_capacity = 256;
  std::vector<std::array<char, name_capacity + 1>> names_;
  std::string description_;
};

}  // namespace
}  // namespace pk::stream_driver

const pk_plugin* pk_plugin_get(uint32_t /*version*/, const pk_plugin_host* host) {
  return pk::plugin::table<pk::stream_driver::Backend>(host);
}

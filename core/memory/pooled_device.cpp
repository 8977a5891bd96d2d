#include "core/memory/pooled_device.hpp"

#include "support/caller.hpp"

namespace pk::core {

pk_device PooledDevice::new_handle() {
  ++handle_count_;
  return make_handle(std::shared_ptr<PooledDevice>(this, [](PooledDevice* device) {
    if (--device->handle_count_ == 0) guard("pk_device_release", [&] { device->pool_.shed(); });
  }));
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_device_get_info(pk_device device, pk_device_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    output.set(device_of(device).info());
  });
}

pk_status pk_device_get_properties(pk_device device, pk_device_properties* properties) {
  return guard(__func__, [&] {
    const SizedOutput output(properties, "properties");
    output.set(device_of(device).properties());
  });
}

pk_status pk_device_get_memory(pk_device device, uint64_t* free_size, uint64_t* total_size) {
  return guard(__func__, [&] {
    clear(free_size, total_size);
    required(free_size, "free_size");
    required(total_size, "total_size");
    PooledDevice& opened = device_of(device);
    const uint64_t total = opened.info().memory_size;
    const auto [used, idle] = opened.pool().device_memory();
    uint64_t unallocated = total - std::min(total, used + idle);
    if (opened.table().device_get_free_memory != nullptr) {
      opened.call(&pk_plugin::device_get_free_memory, opened.native(), &unallocated);
    }
    *free_size = std::min(unallocated + idle, total);
    *total_size = total;
  });
}

pk_status pk_device_get_target(pk_device device, const char** target) {
  return guard(__func__, [&] {
    const char*& result = cleared(target, "target");
    result = device_of(device).target().c_str();
  });
}

pk_status pk_device_release(pk_device device) { return release_handle<PooledDevice>(__func__, device); }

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
  return guard(__func__, [&] {
    PooledDevice& opened = device_of(device);
    opened.require_usable();
    opened.pool().shed();
    opened.reaper().drain_interruptibly();
    opened.pool().trim();
  });
}

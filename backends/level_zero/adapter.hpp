// A device of one driver: what it can do, known without opening it.
#pragma once

#include "api.hpp"

namespace pk::level_zero {

struct Adapter {
  Adapter(ze_driver_handle_t driver, ze_device_handle_t device);

  bool is_integrated() const { return (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0; }
  bool has(ze_device_module_flag_t flag) const { return (modules.flags & flag) != 0; }
  bool rounds_float_division() const { return (modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0; }
  bool has_pinned_atomics() const { return (access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC) != 0; }
  // Without it, the driver moves a whole shared allocation whenever either side touches it, and does
  // not wait for the kernels that use it.
  bool has_concurrent_access() const {
    return (access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0;
  }
  // Host memory is the better choice than allocations that move whole, if it has atomics.
  bool shares_host_memory() const { return !has_concurrent_access() && has_pinned_atomics(); }
  bool reaches_all_host_memory() const;
  void describe(pk_device_info& info) const;
  void describe(pk_device_properties& facts) const;
  std::string target() const;
  // Differs between any two drivers or devices that may build different code.
  std::string identity() const;

  ze_driver_handle_t driver;
  ze_device_handle_t device;
  std::string driver_name;
  bool relaxes_allocation_limit = false;
  uint32_t subgroup_size = 0;  // 0 where kernels emulate subgroups
  uint64_t memory_size = 0;
  double seconds_per_tick = 0;

  ze_driver_properties_t driver_properties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_compute_properties_t compute{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t modules{ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  ze_float_atomic_ext_properties_t float_atomics{ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES};
  ze_device_memory_access_properties_t access{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
};

}  // namespace pk::level_zero

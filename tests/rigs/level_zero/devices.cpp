// Two drivers: one with a modest GPU and a device that is no GPU, and one with a full GPU.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "driver.hpp"

namespace pk::rig {
namespace {

struct Driver : Object {
  std::vector<ze_device_handle_t> devices;
};

std::vector<ze_driver_handle_t> drivers;

void add_device(const char* name, ze_device_type_t type, bool is_modest) {
  auto device = std::make_shared<Device>();
  device->name = name;
  device->type = type;
  device->is_modest = is_modest;
  device->is_arc = !is_modest && std::getenv("POLYKERN_RIG_ARC") != nullptr;
  device->driver = drivers.back();
  publish(&find<Driver>(drivers.back())->devices.emplace_back(), device);
}

template <class Item>
void list(const std::vector<Item>& items, uint32_t* count, Item* output) {
  *count = *count == 0 ? items.size() : std::min<size_t>(*count, items.size());
  if (output == nullptr) return;
  for (uint32_t index = 0; index < *count; ++index) {
    if constexpr (requires { output->stype; }) require_type(output + index, items[index].stype);
    output[index] = items[index];
  }
}

void describe_modules(const Device& device, ze_device_module_properties_t& properties) {
  constexpr ze_device_fp_flags_t basic =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_FMA;
  constexpr ze_device_fp_flags_t exact = basic | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
  constexpr ze_device_module_flags_t wide = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  properties = {.stype = properties.stype,
                .pNext = properties.pNext,
                .spirvVersionSupported = ZE_MAKE_VERSION(1, 3),
                .flags = device.is_modest ? 0 : wide,
                .fp32flags = device.is_modest ? basic : exact,
                .fp64flags = device.is_modest ? 0 : exact,
                .maxArgumentsSize = Device::max_argument_size};
  if (auto* atomics = static_cast<ze_float_atomic_ext_properties_t*>(properties.pNext)) {
    require_type(atomics, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
    require(!device.is_modest, "a struct is chained whose extension the driver lacks");
    *atomics = {.stype = atomics->stype, .fp32Flags = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD};
  }
}

bool is_modest(ze_driver_handle_t driver) { return find<Device>(find<Driver>(driver)->devices.back())->is_modest; }

}  // namespace

std::shared_ptr<Device> device_in(ze_context_handle_t context, ze_device_handle_t device) {
  require(find<Context>(context)->driver == find<Device>(device)->driver, "a device is not of its context's driver");
  return find<Device>(device);
}

PK_RIG_TABLE(Global, ze_global_dditable_t) {
  set(table.pfnInit, [](ze_init_flags_t /*flags*/) {
    if (!drivers.empty()) return;
    publish(&drivers.emplace_back(), std::make_shared<Driver>());
    add_device("Test NPU", ZE_DEVICE_TYPE_VPU, true);
    add_device("Modest test GPU on PoCL", ZE_DEVICE_TYPE_GPU, true);
    publish(&drivers.emplace_back(), std::make_shared<Driver>());
    add_device("Test GPU on PoCL", ZE_DEVICE_TYPE_GPU, false);
  });
}

PK_RIG_TABLE(Driver, ze_driver_dditable_t) {
  set(table.pfnGet, [](uint32_t* count, auto* output) { list(drivers, count, output); });
  set(table.pfnGetApiVersion,
      [](auto driver, auto* version) { *version = is_modest(driver) ? ZE_API_VERSION_1_1 : ZE_API_VERSION_1_3; });
  set(table.pfnGetProperties, [](auto driver, auto* properties) {
    require_type(properties, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
    properties->driverVersion = is_modest(driver) ? 1 : 2;
  });
  set(table.pfnGetExtensionProperties, [](auto driver, uint32_t* count, auto* output) {
    std::vector<ze_driver_extension_properties_t> extensions{
        {ZE_FLOAT_ATOMICS_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_MAKE_VERSION(1, 0)}};
    if (is_modest(driver)) extensions.clear();
    list(extensions, count, output);
  });
}

PK_RIG_TABLE(Device, ze_device_dditable_t) {
  set(table.pfnGet,
      [](auto driver, uint32_t* count, auto* output) { list(find<Driver>(driver)->devices, count, output); });
  set(table.pfnGetStatus, [](auto device) {
    // Intel's driver 22.43 lacks it.
    if (find<Device>(device)->is_modest) throw Outcome{ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
    if (state().is_lost) throw Outcome{ZE_RESULT_ERROR_DEVICE_LOST};
  });
  set(table.pfnGetProperties, [](auto handle, auto* properties) {
    const auto device = find<Device>(handle);
    const bool gives_frequency = !device->is_modest && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if (!gives_frequency) require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    *properties = {
        .stype = properties->stype,
        .type = device->type,
        .flags = device->is_modest ? uint32_t{ZE_DEVICE_PROPERTY_FLAG_INTEGRATED} : 0,
        .maxMemAllocSize = Device::max_allocation,
        .numThreadsPerEU = 8,
        .numEUsPerSubslice = 64,
        .numSubslicesPerSlice = 2,
        .numSlices = 1,
        .timerResolution = gives_frequency ? Device::timer_frequency : 1'000'000'000 / Device::timer_frequency,
        .timestampValidBits = Device::timer_width()};
    device->name.copy(properties->name, sizeof properties->name - 1);
  });
  set(table.pfnGetComputeProperties, [](auto device, auto* properties) {
    require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    constexpr uint32_t group = Device::max_group_size;
    // PoCL's subgroups are not a GPU's, so they are on offer only to the tests that ask for an Arc.
    const uint32_t subgroup = find<Device>(device)->is_arc ? 32 : 1;
    *properties = {properties->stype,      nullptr, group,     group, group, group, UINT32_MAX, UINT32_MAX, UINT32_MAX,
                   Device::max_local_size, 1,       {subgroup}};
  });
  set(table.pfnGetModuleProperties, [](auto device, auto* properties) {
    require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
    describe_modules(*find<Device>(device), *properties);
  });
  set(table.pfnGetMemoryAccessProperties, [](auto device, auto* properties) {
    require_type(properties, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    constexpr uint32_t atomic = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    const uint32_t shared = find<Device>(device)->is_modest ? 0 : atomic | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
    *properties = {properties->stype, nullptr, atomic, atomic, atomic | shared, 0, shared};
    if (find<Device>(device)->is_arc)
      *properties = {properties->stype, nullptr, ZE_MEMORY_ACCESS_CAP_FLAG_RW, atomic, atomic};
  });
  set(table.pfnGetMemoryProperties, [](auto /*device*/, uint32_t* count, auto* output) {
    list({{.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, .totalSize = Device::memory_size}}, count, output);
  });
  set(table.pfnGetCommandQueueGroupProperties, [](auto /*device*/, uint32_t* count, auto* output) {
    constexpr auto type = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    constexpr uint32_t copy = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    constexpr uint32_t compute =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    list({{type, nullptr, copy, 1, 1}, {type, nullptr, copy | compute, 4, 1}}, count, output);
  });
}

PK_RIG_TABLE(Context, ze_context_dditable_t) {
  set(table.pfnCreate, [](auto driver, auto* desc, auto* handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    find<Driver>(driver);
    auto context = std::make_shared<Context>();
    context->driver = driver;
    publish(handle, context);
  });
  set(table.pfnDestroy, [](auto context) { destroy<Context>(context); });
  set(table.pfnMakeMemoryResident, [](auto context, auto device, void* pointer, size_t size) {
    device_in(context, device);
    const auto allocation = allocation_at(pointer);
    require(allocation && allocation->start == pointer && size <= allocation->size, "residency of no allocation");
  });
}

}  // namespace pk::rig

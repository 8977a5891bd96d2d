#include "quirks.hpp"

#include <dlfcn.h>

#include "wrap.hpp"

namespace pk::test {

Quirks& quirks() {
  static Quirks instance;
  return instance;
}

namespace {

void adjust(VkPhysicalDeviceProperties& properties) {
  if (quirks().is_old_lavapipe) properties.driverVersion = VK_MAKE_API_VERSION(0, 22, 3, 6);
  if (!quirks().is_modest) return;
  properties.limits.maxPushConstantsSize = 128;
  for (int axis = 0; axis < 3; ++axis) properties.limits.maxComputeWorkGroupCount[axis] = axis == 0 ? 128 : 2;
}

void adjust(VkPhysicalDeviceFeatures2& features) {
  if (quirks().is_modest) features.features.shaderFloat64 = VK_FALSE;
  if (!quirks().has_few_shared_atomics) return;
  for (auto* next = static_cast<VkBaseOutStructure*>(features.pNext); next != nullptr; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)
      reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(next)->shaderSharedInt64Atomics = VK_FALSE;
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT) {
      auto* floats = reinterpret_cast<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT*>(next);
      floats->shaderSharedFloat32AtomicAdd = floats->shaderSharedFloat64AtomicAdd = VK_FALSE;
    }
  }
}

}  // namespace

extern "C" __attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                                           const char* name) {
  static const auto forward =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(dlopen(POLYKERN_VULKAN_LOADER, RTLD_NOW), __func__));
  const PFN_vkVoidFunction found = under_linux_driver(name, forward(instance, name));
  PK_WRAP(vkGetPhysicalDeviceProperties2, [](auto real, auto device, auto* properties) {
    real(device, properties);
    adjust(properties->properties);
  });
  PK_WRAP(vkGetPhysicalDeviceFeatures2, [](auto real, auto device, auto* features) {
    real(device, features);
    adjust(*features);
  });
  PK_WRAP(vkQueueSubmit,
          [](auto real, auto... rest) { return quirks().is_lost ? VK_ERROR_DEVICE_LOST : real(rest...); });
  PK_WRAP(vkCreateComputePipelines, [](auto real, auto... rest) {
    ++quirks().pipelines;
    return quirks().rejects_pipelines ? VK_ERROR_UNKNOWN : real(rest...);
  });
  PK_WRAP(vkCreatePipelineCache, [](auto real, auto device, auto* info, auto... rest) {
    if (info->initialDataSize != 0) ++quirks().warm_pipeline_caches;
    VkPipelineCacheCreateInfo changed = *info;
    if (quirks().misuses_pipeline_cache) changed.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO;
    return real(device, &changed, rest...);
  });
  return found;
}

}  // namespace pk::test

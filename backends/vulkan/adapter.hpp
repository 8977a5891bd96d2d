// A physical device: what it can do, known without opening it.
#pragma once

#include <set>

#include "api.hpp"

namespace pk::vulkan {

// The atomics that a device may have in buffers, in shared memory or in both.
enum class Atomic : uint8_t { integer64, add32, add64 };

struct Adapter : plugin::Object {
  explicit Adapter(VkPhysicalDevice physical);

  // Why kernels can't run on it, if so.
  std::optional<Error> problem() const;
  uint32_t kind() const;
  uint64_t memory_size() const;
  void describe(pk_device_info& info) const;
  void describe(pk_device_properties& facts) const;
  std::optional<uint64_t> free_memory_size() const;
  // The traits of docs/kernel-abi.md that the driver states, each followed by a comma.
  std::string stated_traits() const;
  // Differs between any two drivers or devices that may build different code.
  std::string identity() const;
  // The Vulkan feature that a SPIR-V capability or extension needs, where the device lacks it.
  std::optional<std::string> missing_for_capability(uint32_t capability) const;
  std::optional<std::string> missing_for_extension(const std::string& extension) const;
  std::optional<std::string> missing_for_atomic(Atomic atomic, bool in_shared_memory) const;
  bool has_everywhere(Atomic atomic) const;

  bool has(const std::string& extension) const { return extensions.contains(extension); }
  const VkPhysicalDeviceLimits& limits() const { return properties.properties.limits; }
  bool is_nvidia() const { return properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY; }
  uint32_t push_size() const { return limits().maxPushConstantsSize >= 256 ? 256 : 128; }

  VkPhysicalDevice handle;
  std::string driver;
  std::set<std::string> extensions;  // those that we use and the device has
  uint32_t subgroup_size = 0;
  bool must_require_subgroup_size = false;
  uint32_t max_block_threads = 0;
  uint32_t compute_units = 0;
  uint32_t max_unit_threads = 0;
  uint64_t max_buffer_size = UINT64_MAX;
  uint64_t import_alignment = 0;  // 0 if host memory can't be wrapped

  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties properties11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties properties12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory{};
  VkPhysicalDevicePCIBusInfoPropertiesEXT bus{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};

  // One chain, of just the features that we enable.
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features features11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features features12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
  VkPhysicalDeviceSubgroupSizeControlFeatures size_control{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceMaintenance4Features maintenance4{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES};
  VkPhysicalDeviceShaderClockFeaturesKHR clock{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  ReconvergenceFeatures reconvergence;
  MatrixFeatures matrices;
  BfloatFeatures bfloat;

 private:
  void read_properties(const std::set<std::string>& offered);
  void read_features(const std::set<std::string>& offered);
  uint32_t main_heap() const;
};

}  // namespace pk::vulkan

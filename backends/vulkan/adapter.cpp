#include "adapter.hpp"

#include <fmt/core.h>

#include <map>
#include <spirv/unified1/spirv.hpp>
#include <thread>

#include "support/setting.hpp"

#include "support/cooperative_matrices.hpp"

namespace pk::vulkan {
namespace {

// Clears each feature but the named ones, since some of the rest, such as robust access, cost speed.
template <class Features, class... Members>
void keep_only(Features& features, Members... members) {
  Features kept{};
  ((kept.*members = features.*members), ...);
  features = kept;
}

// Lavapipe gives a block to each thread of its pool, which it sizes so.
uint32_t lavapipe_threads() {
  constexpr uint32_t most = 32;
  const support::NumberSetting setting{.name = "LP_NUM_THREADS", .usual = std::thread::hardware_concurrency()};
  return std::clamp(setting.read().value_or(1), 1U, most);
}

}  // namespace

Adapter::Adapter(VkPhysicalDevice physical) : handle(physical) {
  vkGetPhysicalDeviceProperties(handle, &properties.properties);
  if (properties.properties.apiVersion < VK_API_VERSION_1_2) return;
  std::set<std::string> offered;
  for (const auto& extension : enumerate<VkExtensionProperties>([&](uint32_t* count, auto* items) {
         check(vkEnumerateDeviceExtensionProperties(handle, nullptr, count, items), "listing extensions");
       })) {
    offered.insert(extension.extensionName);
  }
  read_features(offered);
  read_properties(offered);
  vkGetPhysicalDeviceMemoryProperties(handle, &memory);
}

void Adapter::read_features(const std::set<std::string>& offered) {
  const auto use = [&](const char* name, auto&... extension_features) {
    if (!offered.contains(name)) return;
    extensions.insert(name);
    (chain(features, extension_features), ...);
  };
  use("VK_EXT_external_memory_host");
  use("VK_EXT_memory_budget");
  use("VK_KHR_external_memory_fd");
  use("VK_KHR_portability_subset");
  use("VK_KHR_push_descriptor");
  use("VK_KHR_shader_non_semantic_info");
  use("VK_EXT_shader_atomic_float", float_atomics);
  use("VK_EXT_subgroup_size_control", size_control);
  use("VK_KHR_cooperative_matrix", matrices);
  use("VK_KHR_shader_bfloat16", bfloat);
  use("VK_KHR_maintenance4", maintenance4);
  use("VK_KHR_pipeline_executable_properties", statistics);
  use("VK_KHR_shader_clock", clock);
  use("VK_KHR_shader_maximal_reconvergence", reconvergence);
  use("VK_KHR_workgroup_memory_explicit_layout", explicit_layout);
  chain(features, features11);
  chain(features, features12);
  vkGetPhysicalDeviceFeatures2(handle, &features);

  matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
  using V10 = VkPhysicalDeviceFeatures;
  using V11 = VkPhysicalDeviceVulkan11Features;
  using V12 = VkPhysicalDeviceVulkan12Features;
  keep_only(features.features, &V10::shaderInt16, &V10::shaderInt64, &V10::shaderFloat64);
  keep_only(features11, &V11::sType, &V11::pNext, &V11::storageBuffer16BitAccess, &V11::storagePushConstant16,
            &V11::uniformAndStorageBuffer16BitAccess, &V11::variablePointers, &V11::variablePointersStorageBuffer);
  keep_only(features12, &V12::sType, &V12::pNext, &V12::storageBuffer8BitAccess, &V12::storagePushConstant8,
            &V12::uniformAndStorageBuffer8BitAccess, &V12::shaderBufferInt64Atomics, &V12::shaderSharedInt64Atomics,
            &V12::shaderFloat16, &V12::shaderInt8, &V12::scalarBlockLayout, &V12::uniformBufferStandardLayout,
            &V12::shaderSubgroupExtendedTypes, &V12::subgroupBroadcastDynamicId, &V12::timelineSemaphore,
            &V12::bufferDeviceAddress, &V12::vulkanMemoryModel, &V12::vulkanMemoryModelDeviceScope,
            &V12::vulkanMemoryModelAvailabilityVisibilityChains);
}

void Adapter::read_properties(const std::set<std::string>& offered) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceMaintenance4Properties buffers{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
                                                 .maxBufferSize = UINT64_MAX};
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT imports{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  chain(properties, properties11);
  chain(properties, properties12);
  if (offered.contains("VK_EXT_subgroup_size_control")) chain(properties, sizes);
  if (offered.contains("VK_KHR_maintenance4")) chain(properties, buffers);
  if (offered.contains("VK_EXT_external_memory_host")) chain(properties, imports);
  if (offered.contains("VK_NV_shader_sm_builtins")) chain(properties, nvidia);
  if (offered.contains("VK_AMD_shader_core_properties2")) chain(properties, amd);
  if (offered.contains("VK_EXT_pci_bus_info")) chain(properties, bus);
  vkGetPhysicalDeviceProperties2(handle, &properties);
  properties.pNext = nullptr;

  driver = fmt::format("{} {}", properties12.driverName, properties12.driverInfo);
  max_buffer_size = buffers.maxBufferSize;
  import_alignment = imports.minImportedHostPointerAlignment;
  compute_units = nvidia.shaderSMCount + amd.activeComputeUnitCount;
  if (properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) compute_units = lavapipe_threads();
  max_unit_threads = nvidia.shaderWarpsPerSM * properties11.subgroupSize;
  max_block_threads = std::min({1024U, limits().maxComputeWorkGroupInvocations, limits().maxComputeWorkGroupSize[0]});
  subgroup_size = properties11.subgroupSize;
  must_require_subgroup_size = size_control.subgroupSizeControl && sizes.minSubgroupSize != sizes.maxSubgroupSize &&
                               (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  if (must_require_subgroup_size) {
    subgroup_size = std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
    max_block_threads =
        std::min<uint64_t>(max_block_threads, uint64_t{subgroup_size} * sizes.maxComputeWorkgroupSubgroups);
  }
}

std::optional<Error> Adapter::problem() const {
  const auto refuse = [&](std::string_view cause, const char* remedy) {
    return Error(PK_ERROR_UNAVAILABLE, fmt::format("{} {}", properties.properties.deviceName, cause), remedy);
  };
  if (properties.properties.apiVersion < VK_API_VERSION_1_2) return refuse("lacks Vulkan 1.2", "update its driver");
  if (properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
      VK_API_VERSION_MAJOR(properties.properties.driverVersion) < 26) {
    return refuse(fmt::format("({}) is refused: old versions of lavapipe end long loops early and get some control "
                              "flow wrong",
                              properties12.driverInfo),
                  "install Mesa 26 or later, or set POLYKERN_BACKEND=cpu");
  }
  if (!features12.bufferDeviceAddress) return refuse("lacks the feature bufferDeviceAddress", "update its driver");
  if (!features.features.shaderInt64) return refuse("lacks the feature shaderInt64", "update its driver");
  return std::nullopt;
}

uint32_t Adapter::kind() const {
  const VkPhysicalDeviceType type = properties.properties.deviceType;
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return PK_DEVICE_SOFTWARE;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? PK_DEVICE_DISCRETE_GPU : PK_DEVICE_INTEGRATED_GPU;
}

uint64_t Adapter::memory_size() const { return memory.memoryHeaps[main_heap()].size; }

void Adapter::describe(pk_device_info& info) const {
  const auto flag = [](bool present, uint64_t feature) { return present ? feature : 0; };
  info.name = properties.properties.deviceName;
  info.driver = driver.c_str();
  info.kind = kind();
  info.features = flag(features.features.shaderFloat64, PK_FEATURE_FLOAT64) |
                  flag(features12.shaderBufferInt64Atomics, PK_FEATURE_ATOMIC64) |
                  flag(properties12.shaderDenormPreserveFloat32, PK_FEATURE_FLOAT32_DENORMALS) |
                  flag(properties12.shaderDenormPreserveFloat64, PK_FEATURE_FLOAT64_DENORMALS) |
                  flag(import_alignment != 0, PK_FEATURE_WRAP_HOST_MEMORY) |
                  flag(is_nvidia(), PK_FEATURE_BLOCK_PROGRESS);
  info.memory_size = memory_size();
  info.compute_units = compute_units;
  info.subgroup_size = subgroup_size;
  info.max_block_threads = max_block_threads;
  for (int axis = 0; axis < 3; ++axis) {
    info.max_block[axis] = std::min(max_block_threads, limits().maxComputeWorkGroupSize[axis]);
    info.max_grid[axis] = axis == 0 ? INT32_MAX : UINT16_MAX;
  }
  info.max_shared_size = limits().maxComputeSharedMemorySize;
  info.max_argument_size = 32768;
}

void Adapter::describe(pk_device_properties& facts) const {
  std::ranges::copy(properties11.deviceUUID, facts.uuid);
  facts.max_unit_threads = max_unit_threads;
  facts.pci_domain = bus.pciDomain;
  facts.pci_bus = bus.pciBus;
  facts.pci_device = bus.pciDevice;
}

std::optional<uint64_t> Adapter::free_memory_size() const {
  if (!has("VK_EXT_memory_budget")) return std::nullopt;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 now{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  vkGetPhysicalDeviceMemoryProperties2(handle, &now);
  const uint32_t heap = main_heap();
  return budget.heapBudget[heap] - std::min(budget.heapBudget[heap], budget.heapUsage[heap]);
}

// Every device has a local one.
uint32_t Adapter::main_heap() const {
  const std::span heaps(memory.memoryHeaps, memory.memoryHeapCount);
  const auto local_size = [](const VkMemoryHeap& heap) {
    return heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? heap.size : 0;
  };
  return std::ranges::max_element(heaps, {}, local_size) - heaps.begin();
}

std::optional<std::string> Adapter::missing_for_atomic(Atomic atomic, bool in_shared_memory) const {
  const auto need = [&](bool in_buffers, bool in_shared, const char* name) -> std::optional<std::string> {
    if (in_shared_memory ? in_shared : in_buffers) return std::nullopt;
    return fmt::format("shader{}{}", in_shared_memory ? "Shared" : "Buffer", name);
  };
  if (atomic == Atomic::integer64)
    return need(features12.shaderBufferInt64Atomics, features12.shaderSharedInt64Atomics, "Int64Atomics");
  if (atomic == Atomic::add32)
    return need(float_atomics.shaderBufferFloat32AtomicAdd, float_atomics.shaderSharedFloat32AtomicAdd,
                "Float32AtomicAdd");
  return need(float_atomics.shaderBufferFloat64AtomicAdd, float_atomics.shaderSharedFloat64AtomicAdd,
              "Float64AtomicAdd");
}

bool Adapter::has_everywhere(Atomic atomic) const {
  return !missing_for_atomic(atomic, false) && !missing_for_atomic(atomic, true);
}

std::string Adapter::stated_traits() const {
  std::string traits;
  const auto add = [&](bool present, const std::string& name) { traits += present ? name + "," : ""; };
  const auto& controls = properties12;
  add(subgroup_size >= 4 && subgroup_size <= 64 && !missing_for_capability(spv::CapabilityGroupNonUniformShuffle) &&
          !missing_for_capability(spv::CapabilityGroupNonUniformBallot),
      fmt::format("subgroup{}", subgroup_size));
  add(has_everywhere(Atomic::add32), "add32");
  add(has_everywhere(Atomic::add64), "add64");
  add(features12.shaderSharedInt64Atomics, "shared64");
  // Vulkan leaves a barrier undefined once a thread has returned. NVIDIA's hardware defines it, for CUDA.
  add(is_nvidia(), "exit");
  add(is_nvidia(), "tight");
  add(is_nvidia(), "progress");
  add(is_nvidia(), "access128");
  add(limits().maxComputeSharedMemorySize == 32 << 10, "shared32k");
  add(push_size() == 256, "push256");
  add(is_nvidia(), "ordered");
  add(features12.shaderInt8 && features.features.shaderInt16, "narrow");
  add(has("VK_KHR_push_descriptor") && features12.uniformBufferStandardLayout &&
          limits().maxUniformBufferRange >= 64 << 10,
      "uniforms");
  add(reconvergence.shaderMaximalReconvergence, "reconverge");
  add(controls.shaderSignedZeroInfNanPreserveFloat16, "special16");
  add(controls.shaderSignedZeroInfNanPreserveFloat32, "special32");
  add(controls.shaderSignedZeroInfNanPreserveFloat64, "special64");
  add(controls.shaderDenormPreserveFloat16, "denormal16");
  add(controls.shaderDenormPreserveFloat32, "denormal32");
  add(controls.shaderDenormPreserveFloat64, "denormal64");
  add(controls.shaderRoundingModeRTEFloat16 && controls.shaderRoundingModeRTEFloat32 &&
          controls.shaderRoundingModeRTEFloat64,
      "nearest");
  return traits;
}

std::string Adapter::identity() const {
  const VkPhysicalDeviceProperties& basic = properties.properties;
  return fmt::format("{} {} {} {} {} ", basic.vendorID, basic.deviceID, basic.driverVersion, basic.deviceName, driver)
      .append(std::begin(basic.pipelineCacheUUID), std::end(basic.pipelineCacheUUID));
}

std::optional<std::string> Adapter::missing_for_capability(uint32_t capability) const {
  const auto need = [](bool present, const char* name) {
    return present ? std::nullopt : std::optional<std::string>(name);
  };
#define PK_FEATURE(owner, name) need((owner).name, #name)
#define PK_SUBGROUP(name) need(properties11.subgroupSupportedOperations&(name), #name)
#define PK_FLOAT_CONTROL(name) \
  need(properties12.name##Float16 || properties12.name##Float32 || properties12.name##Float64, #name)
  // clang-format off
  switch (capability) {
    case spv::CapabilityMatrix:
    case spv::CapabilityShader:
    case spv::CapabilityPhysicalStorageBufferAddresses: return std::nullopt;
    case spv::CapabilityInt8: return PK_FEATURE(features12, shaderInt8);
    case spv::CapabilityInt16: return PK_FEATURE(features.features, shaderInt16);
    case spv::CapabilityInt64: return PK_FEATURE(features.features, shaderInt64);
    case spv::CapabilityFloat16: return PK_FEATURE(features12, shaderFloat16);
    case spv::CapabilityFloat64: return PK_FEATURE(features.features, shaderFloat64);
    case spv::CapabilityInt64Atomics: return need(features12.shaderBufferInt64Atomics || features12.shaderSharedInt64Atomics, "shaderBufferInt64Atomics");
    case spv::CapabilityAtomicFloat32AddEXT: return need(float_atomics.shaderBufferFloat32AtomicAdd || float_atomics.shaderSharedFloat32AtomicAdd, "shaderBufferFloat32AtomicAdd");
    case spv::CapabilityAtomicFloat64AddEXT: return need(float_atomics.shaderBufferFloat64AtomicAdd || float_atomics.shaderSharedFloat64AtomicAdd, "shaderBufferFloat64AtomicAdd");
    case spv::CapabilityStorageBuffer8BitAccess: return PK_FEATURE(features12, storageBuffer8BitAccess);
    case spv::CapabilityStorageBuffer16BitAccess: return PK_FEATURE(features11, storageBuffer16BitAccess);
    case spv::CapabilityUniformAndStorageBuffer8BitAccess: return PK_FEATURE(features12, uniformAndStorageBuffer8BitAccess);
    case spv::CapabilityUniformAndStorageBuffer16BitAccess: return PK_FEATURE(features11, uniformAndStorageBuffer16BitAccess);
    case spv::CapabilityStoragePushConstant8: return PK_FEATURE(features12, storagePushConstant8);
    case spv::CapabilityStoragePushConstant16: return PK_FEATURE(features11, storagePushConstant16);
    case spv::CapabilityVariablePointers: return PK_FEATURE(features11, variablePointers);
    case spv::CapabilityVariablePointersStorageBuffer: return PK_FEATURE(features11, variablePointersStorageBuffer);
    case spv::CapabilityVulkanMemoryModel: return PK_FEATURE(features12, vulkanMemoryModel);
    case spv::CapabilityVulkanMemoryModelDeviceScope: return PK_FEATURE(features12, vulkanMemoryModelDeviceScope);
    case spv::CapabilityWorkgroupMemoryExplicitLayoutKHR: return PK_FEATURE(explicit_layout, workgroupMemoryExplicitLayout);
    case spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR: return PK_FEATURE(explicit_layout, workgroupMemoryExplicitLayout8BitAccess);
    case spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR: return PK_FEATURE(explicit_layout, workgroupMemoryExplicitLayout16BitAccess);
    case spv::CapabilityShaderClockKHR: return PK_FEATURE(clock, shaderSubgroupClock);
    case spv::CapabilityGroupNonUniform: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_BASIC_BIT);
    case spv::CapabilityGroupNonUniformVote: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_VOTE_BIT);
    case spv::CapabilityGroupNonUniformArithmetic: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    case spv::CapabilityGroupNonUniformBallot: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_BALLOT_BIT);
    case spv::CapabilityGroupNonUniformShuffle: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    case spv::CapabilityGroupNonUniformShuffleRelative: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT);
    case spv::CapabilityGroupNonUniformClustered: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_CLUSTERED_BIT);
    case spv::CapabilityGroupNonUniformQuad: return PK_SUBGROUP(VK_SUBGROUP_FEATURE_QUAD_BIT);
    case spv::CapabilitySignedZeroInfNanPreserve: return PK_FLOAT_CONTROL(shaderSignedZeroInfNanPreserve);
    case spv::CapabilityDenormPreserve: return PK_FLOAT_CONTROL(shaderDenormPreserve);
    case spv::CapabilityDenormFlushToZero: return PK_FLOAT_CONTROL(shaderDenormFlushToZero);
    case spv::CapabilityRoundingModeRTE: return PK_FLOAT_CONTROL(shaderRoundingModeRTE);
    case spv::CapabilityRoundingModeRTZ: return PK_FLOAT_CONTROL(shaderRoundingModeRTZ);
    case support::cooperative::capability: return PK_FEATURE(matrices, cooperativeMatrix);
    case support::cooperative::bfloat_type_capability: return PK_FEATURE(bfloat, shaderBFloat16Type);
    case support::cooperative::bfloat_matrix_capability: return PK_FEATURE(bfloat, shaderBFloat16CooperativeMatrix);
    default: return fmt::format("SPIR-V capability {}", capability);
  }
    // clang-format on
#undef PK_FEATURE
#undef PK_SUBGROUP
#undef PK_FLOAT_CONTROL
}

std::optional<std::string> Adapter::missing_for_extension(const std::string& extension) const {
  // An empty name stands for Vulkan 1.2 itself.
  const std::map<std::string_view, std::string> providers{
      {"SPV_KHR_8bit_storage", ""},
      {"SPV_KHR_16bit_storage", ""},
      {"SPV_KHR_float_controls", ""},
      {"SPV_KHR_no_integer_wrap_decoration", ""},
      {"SPV_KHR_physical_storage_buffer", ""},
      {"SPV_KHR_storage_buffer_storage_class", ""},
      {"SPV_KHR_variable_pointers", ""},
      {"SPV_KHR_vulkan_memory_model", ""},
      {"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
      {support::cooperative::bfloat_extension, "VK_KHR_shader_bfloat16"},
      {support::cooperative::extension, "VK_KHR_cooperative_matrix"},
      {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
      {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"},
      {"SPV_KHR_shader_clock", "VK_KHR_shader_clock"},
      {"SPV_KHR_workgroup_memory_explicit_layout", "VK_KHR_workgroup_memory_explicit_layout"}};
  const auto found = providers.find(extension);
  if (found == providers.end()) return extension;
  if (found->second.empty() || has(found->second)) return std::nullopt;
  return found->second;
}

}  // namespace pk::vulkan

// The floor of a launch and wait on Vulkan: a command buffer recorded beforehand, and a polled fence.
#include <vulkan/vulkan_core.h>

#include <spirv/unified1/spirv.hpp>

#include "peers/library.hpp"
#include "peers/peers.hpp"

#define PK_VULKAN(function, ...) check(PK_LOADED(function)(__VA_ARGS__), #function)

namespace pk::bench {
namespace {

const Library& library() {
  static const Library opened{"libvulkan.so.1"};
  return opened;
}

void check(VkResult result, const char* call) {
  if (result < 0) throw std::runtime_error(std::string(call) + " failed with Vulkan error " + std::to_string(result));
}

std::vector<uint32_t> empty_shader() {
  enum Id : uint32_t { entry = 1, void_type, function_type, label, bound };
  constexpr uint32_t version_1_0 = 0x10000;
  constexpr uint32_t main_text = 0x6E69616D;
  std::vector<uint32_t> words{spv::MagicNumber, version_1_0, 0, bound, 0};
  const auto add = [&](spv::Op operation, std::initializer_list<uint32_t> operands) {
    words.push_back((operands.size() + 1) << spv::WordCountShift | operation);
    for (const uint32_t operand : operands) words.push_back(operand);
  };
  add(spv::OpCapability, {spv::CapabilityShader});
  add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  add(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, entry, main_text, 0});
  add(spv::OpExecutionMode, {entry, spv::ExecutionModeLocalSize, 1, 1, 1});
  add(spv::OpTypeVoid, {void_type});
  add(spv::OpTypeFunction, {function_type, void_type});
  add(spv::OpFunction, {void_type, entry, spv::FunctionControlMaskNone, function_type});
  add(spv::OpLabel, {label});
  add(spv::OpReturn, {});
  add(spv::OpFunctionEnd, {});
  return words;
}

VkPhysicalDevice find_device(const std::string& wanted) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  PK_VULKAN(vkCreateInstance, &info, nullptr, &instance);
  std::array<VkPhysicalDevice, 32> devices{};
  uint32_t count = devices.size();
  PK_VULKAN(vkEnumeratePhysicalDevices, instance, &count, devices.data());
  for (uint32_t index = 0; index < count; ++index) {
    VkPhysicalDeviceProperties properties{};
    PK_LOADED(vkGetPhysicalDeviceProperties)(devices[index], &properties);
    if (properties.deviceName == wanted) return devices[index];
  }
  throw std::runtime_error("Vulkan has no device named " + wanted);
}

uint32_t compute_family(VkPhysicalDevice device) {
  std::array<VkQueueFamilyProperties, 32> families{};
  uint32_t count = families.size();
  PK_LOADED(vkGetPhysicalDeviceQueueFamilyProperties)(device, &count, families.data());
  for (uint32_t index = 0; index < count; ++index) {
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return index;
  }
  throw std::runtime_error("the Vulkan device has no compute queue");
}

class Submission final : public Launch {
 public:
  Submission(VkQueue queue, VkCommandBuffer commands, VkFence fence)
      : queue_(queue), commands_(commands), fence_(fence) {}

  void enqueue() override {
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    PK_VULKAN(vkQueueSubmit, queue_, 1, &submit, fence_);
  }

 private:
  VkQueue queue_;
  VkCommandBuffer commands_;
  VkFence fence_;
};

// Its objects last as long as the process. Each wait follows exactly one launch.
class Vulkan final : public Runtime {
 public:
  explicit Vulkan(VkPhysicalDevice physical) : Runtime("Vulkan driver"), family_(compute_family(physical)) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = family_,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device{
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    PK_VULKAN(vkCreateDevice, physical, &device, nullptr, &device_);
    PK_VULKAN(vkCreateFence, device_, &fence, nullptr, &fence_);
    PK_LOADED(vkGetDeviceQueue)(device_, family_, 0, &queue_);
  }

  std::unique_ptr<Launch> bind(const Call& call) override {
    if (call.kernel != "empty") not_offered();
    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .queueFamilyIndex = family_};
    VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = nullptr;
    PK_VULKAN(vkCreateCommandPool, device_, &pool_info, nullptr, &allocation.commandPool);
    PK_VULKAN(vkAllocateCommandBuffers, device_, &allocation, &commands);
    PK_VULKAN(vkBeginCommandBuffer, commands, &begin);
    PK_LOADED(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, empty_pipeline());
    PK_LOADED(vkCmdDispatch)(commands, 1, 1, 1);
    PK_VULKAN(vkEndCommandBuffer, commands);
    return std::make_unique<Submission>(queue_, commands, fence_);
  }

  void wait() override {
    VkResult status = VK_NOT_READY;
    while (status == VK_NOT_READY) status = PK_LOADED(vkGetFenceStatus)(device_, fence_);
    check(status, "vkGetFenceStatus");
    PK_VULKAN(vkResetFences, device_, 1, &fence_);
  }

 private:
  VkPipeline empty_pipeline() {
    const std::vector<uint32_t> words = empty_shader();
    const VkShaderModuleCreateInfo shader{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = words.size() * sizeof(uint32_t),
                                          .pCode = words.data()};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .pName = "main"}};
    VkPipeline pipeline = nullptr;
    PK_VULKAN(vkCreateShaderModule, device_, &shader, nullptr, &info.stage.module);
    PK_VULKAN(vkCreatePipelineLayout, device_, &layout, nullptr, &info.layout);
    PK_VULKAN(vkCreateComputePipelines, device_, nullptr, 1, &info, nullptr, &pipeline);
    return pipeline;
  }

  uint32_t family_;
  VkDevice device_ = nullptr;
  VkQueue queue_ = nullptr;
  VkFence fence_ = nullptr;
};

}  // namespace

std::unique_ptr<Runtime> open_vulkan(const std::string& device_name) {
  return std::make_unique<Vulkan>(find_device(device_name));
}

}  // namespace pk::bench

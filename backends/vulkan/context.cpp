#include "context.hpp"

#include <fmt/core.h>

namespace pk::vulkan {
namespace {

// Each adds 22 ms to opening an H100. Two let a copy overlap a kernel.
constexpr uint32_t max_lanes = 2;
constexpr uint32_t timestamps_per_pool = 256;

}  // namespace

void fail(VkResult result, std::string_view call) {
  const auto error = [&](pk_code code, std::string_view name, const char* remedy = "") {
    return Error(code, fmt::format("{} failed with {}", call, name), remedy);
  };
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      throw error(PK_ERROR_OUT_OF_MEMORY, "VK_ERROR_OUT_OF_HOST_MEMORY");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      throw error(PK_ERROR_OUT_OF_MEMORY, "VK_ERROR_OUT_OF_DEVICE_MEMORY");
    case VK_ERROR_TOO_MANY_OBJECTS:
      throw error(PK_ERROR_OUT_OF_MEMORY, "VK_ERROR_TOO_MANY_OBJECTS");
    case VK_ERROR_DEVICE_LOST:
      throw error(PK_ERROR_DEVICE_LOST, "VK_ERROR_DEVICE_LOST",
                  "look for a wild pointer, or a kernel that outlasts the driver's watchdog");
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
      throw error(PK_ERROR_INVALID_ARGUMENT, "VK_ERROR_INVALID_EXTERNAL_HANDLE", "wrap ordinary, writable memory");
    case VK_ERROR_INITIALIZATION_FAILED:
      throw error(PK_ERROR_DRIVER, "VK_ERROR_INITIALIZATION_FAILED");
    case VK_ERROR_UNKNOWN:
      throw error(PK_ERROR_DRIVER, "VK_ERROR_UNKNOWN");
    default:
      throw error(PK_ERROR_DRIVER, fmt::format("VkResult {}", static_cast<int>(result)));
  }
}

Context::Context(const Adapter& adapter) : adapter(adapter) {
  const auto families = enumerate<VkQueueFamilyProperties>(
      [&](uint32_t* count, auto* items) { vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, count, items); });
  // A family without graphics does not compete with the desktop's drawing.
  const auto family = std::ranges::max_element(families, {}, [](const VkQueueFamilyProperties& candidate) {
    return std::tuple((candidate.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0, candidate.timestampValidBits != 0,
                      (candidate.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0);
  });
  if (family == families.end() || !(family->queueFlags & VK_QUEUE_COMPUTE_BIT)) {
    throw Error(PK_ERROR_UNAVAILABLE, "the device has no compute queue");
  }
  family_ = family - families.begin();
  if (family->timestampValidBits != 0)
    timer_.emplace(family->timestampValidBits, adapter.limits().timestampPeriod * 1e-9);

  const std::vector<float> priorities(std::min(max_lanes, family->queueCount), 0.5F);
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = family_,
                                       .queueCount = static_cast<uint32_t>(priorities.size()),
                                       .pQueuePriorities = priorities.data()};
  std::vector<const char*> extensions;
  extensions.reserve(adapter.extensions.size());
  for (const std::string& name : adapter.extensions) extensions.push_back(name.c_str());
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &adapter.features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice created = nullptr;
  check(vkCreateDevice(adapter.handle, &info, nullptr, &created), "vkCreateDevice");
  device_.reset(created);
  for (uint32_t index = 0; index < queues.queueCount; ++index) {
    vkGetDeviceQueue(created, family_, index, &lanes_.emplace_back(std::make_shared<Lane>())->queue);
  }

  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, adapter.push_size()};
  layout_ = create(created, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                    .pushConstantRangeCount = 1,
                    .pPushConstantRanges = &constants},
                   "vkCreatePipelineLayout");
}

Owned<VkCommandPool> Context::create_command_pool() const {
  return create(device(), vkCreateCommandPool, vkDestroyCommandPool,
                {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                 .queueFamilyIndex = family_},
                "vkCreateCommandPool");
}

std::shared_ptr<Context::Lane> Context::share_lane() {
  const std::scoped_lock lock(mutex_);
  return *std::ranges::min_element(lanes_, {}, [](const auto& lane) { return lane.use_count(); });
}

Context::Timestamp Context::take_timestamp() {
  if (!has_timestamps()) throw Error(PK_ERROR_UNSUPPORTED, "the device has no timestamps (timestampValidBits is 0)");
  const std::scoped_lock lock(mutex_);
  if (free_timestamps_.empty()) {
    query_pools_.push_back(create(device(), vkCreateQueryPool, vkDestroyQueryPool,
                                  {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = timestamps_per_pool},
                                  "vkCreateQueryPool"));
    free_timestamps_.reserve(query_pools_.size() * timestamps_per_pool);  // so that giving back never allocates
    for (uint32_t index = 0; index < timestamps_per_pool; ++index) {
      free_timestamps_.push_back({query_pools_.back().get(), index});
    }
  }
  const Timestamp taken = free_timestamps_.back();
  free_timestamps_.pop_back();
  return taken;
}

void Context::give_back(Timestamp timestamp) {
  const std::scoped_lock lock(mutex_);
  free_timestamps_.push_back(timestamp);
}

uint64_t Context::read(Timestamp timestamp) const {
  uint64_t ticks = 0;
  check(vkGetQueryPoolResults(device(), timestamp.pool, timestamp.index, 1, sizeof ticks, &ticks, sizeof ticks,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  return ticks;
}

}  // namespace pk::vulkan

#include "linux_driver.hpp"

#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "wrap.hpp"

namespace pk::test {
namespace {

constexpr uint64_t job_limit = 2'000'000;

using Query = std::pair<VkQueryPool, uint32_t>;

// Times are in microseconds.
struct Recording {
  uint32_t term = 0;
  uint64_t duration = 0;
  std::vector<std::pair<Query, uint64_t>> timestamps;
};

std::mutex mutex;
std::map<VkCommandBuffer, Recording> recordings;
std::map<Query, uint64_t> readings;
uint64_t now = 0;

Recording& recording_of(VkCommandBuffer buffer) {
  const std::scoped_lock lock(mutex);
  return recordings[buffer];
}

void run_job(const VkSubmitInfo& job) {
  const std::scoped_lock lock(mutex);
  const uint64_t start = now;
  for (VkCommandBuffer buffer : std::span(job.pCommandBuffers, job.commandBufferCount)) {
    for (const auto& [query, offset] : recordings[buffer].timestamps) readings[query] = now + offset;
    now += recordings[buffer].duration;
  }
  if (now - start > job_limit) linux_driver().is_reset = true;
  ++linux_driver().submissions;
}

}  // namespace

LinuxDriver& linux_driver() {
  static LinuxDriver instance;
  return instance;
}

PFN_vkVoidFunction under_linux_driver(const char* name, PFN_vkVoidFunction found) {
  if (!linux_driver().is_on) return found;
  PK_WRAP(vkGetPhysicalDeviceProperties2, [](auto real, auto device, auto* properties) {
    real(device, properties);
    properties->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    properties->properties.limits.timestampPeriod = 1000;
  });
  PK_WRAP(vkBeginCommandBuffer, [](auto real, auto buffer, auto* info) {
    recording_of(buffer) = {};
    return real(buffer, info);
  });
  PK_WRAP(vkCmdPushConstants,
          [](auto real, auto buffer, auto layout, auto stages, auto offset, auto size, auto* words) {
            recording_of(buffer).term = size >= 12 ? static_cast<const uint32_t*>(words)[2] : 0;
            real(buffer, layout, stages, offset, size, words);
          });
  PK_WRAP(vkCmdDispatch, [](auto real, auto buffer, auto... rest) {
    if (linux_driver().is_timing) recording_of(buffer).duration += recording_of(buffer).term;
    real(buffer, rest...);
  });
  PK_WRAP(vkCmdWriteTimestamp, [](auto real, auto buffer, auto stage, auto pool, auto index) {
    recording_of(buffer).timestamps.emplace_back(Query(pool, index), recording_of(buffer).duration);
    real(buffer, stage, pool, index);
  });
  PK_WRAP(vkQueueSubmit, [](auto real, auto queue, auto count, auto* jobs, auto fence) {
    while (linux_driver().holds_submissions) std::this_thread::yield();
    for (const VkSubmitInfo& job : std::span(jobs, count)) run_job(job);
    return real(queue, count, jobs, fence);
  });
  PK_WRAP(vkGetQueryPoolResults,
          [](auto real, auto device, auto pool, auto index, auto count, auto size, auto* ticks, auto... rest) {
            const VkResult result = real(device, pool, index, count, size, ticks, rest...);
            const std::scoped_lock lock(mutex);
            *static_cast<uint64_t*>(ticks) = readings.at({pool, index});
            return result;
          });
  PK_WRAP(vkWaitSemaphores, [](auto real, auto... rest) {
    const VkResult result = real(rest...);
    return linux_driver().is_reset ? VK_ERROR_DEVICE_LOST : result;
  });
  return found;
}

}  // namespace pk::test

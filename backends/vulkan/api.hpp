// Vulkan's own interface, with its failures as exceptions and its handles as owners.
#pragma once

#include <volk.h>

#include <polykern/plugin.hpp>

#include <type_traits>

namespace pk::vulkan {

using plugin::Error;

// VK_KHR_shader_maximal_reconvergence is newer than the oldest headers that we build with.
struct ReconvergenceFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000434000);
  void* pNext = nullptr;
  VkBool32 shaderMaximalReconvergence = VK_FALSE;
};
inline constexpr uint32_t maximally_reconverges_mode = 6023;

[[noreturn]] void fail(VkResult result, std::string_view call);

inline void check(VkResult result, std::string_view call) {
  if (result < VK_SUCCESS) fail(result, call);
}

template <class Handle>
struct Destroyer {
  VkDevice device = nullptr;
  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*) = nullptr;
  void operator()(Handle handle) const { destroy(device, handle, nullptr); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle>>;

template <class Handle, class Info>
Owned<Handle> create(VkDevice device, VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                     const std::type_identity_t<Info>& info, std::string_view call) {
  Handle handle = nullptr;
  check(make(device, &info, nullptr, &handle), call);
  return Owned<Handle>(handle, {device, destroy});
}

// Calls `query(&count, items)` twice, as Vulkan's lists need.
template <class Item, class Query>
std::vector<Item> enumerate(Query query) {
  uint32_t count = 0;
  query(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count);
  query(&count, items.data());
  items.resize(count);
  return items;
}

template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = const_cast<void*>(head.pNext);
  head.pNext = &link;
}

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace pk::vulkan

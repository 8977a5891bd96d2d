#include "memory.hpp"

#include <fmt/core.h>

#include "support/descriptor.hpp"

namespace pk::vulkan {
namespace {

constexpr uint64_t address_alignment = 256;
constexpr auto host_handle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

constexpr auto file_handle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkBufferUsageFlags buffer_usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                            VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

// Only the same driver can import a descriptor, for the same device and as the same type.
struct IpcKey {
  using Identity = std::array<std::array<uint8_t, VK_UUID_SIZE>, 2>;
  static Identity identity_of(const Adapter& adapter) {
    return {std::to_array(adapter.properties11.driverUUID), std::to_array(adapter.properties11.deviceUUID)};
  }

  Identity identity;
  uint32_t memory_type;
};

void require_ipc(const Adapter& adapter) {
  constexpr VkExternalMemoryFeatureFlags needed =
      VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT;
  const VkPhysicalDeviceExternalBufferInfo buffer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
                                                  .usage = buffer_usage,
                                                  .handleType = file_handle};
  VkExternalBufferProperties found{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  vkGetPhysicalDeviceExternalBufferProperties(adapter.handle, &buffer, &found);
  if (!adapter.has("VK_KHR_external_memory_fd") ||
      (found.externalMemoryProperties.externalMemoryFeatures & needed) != needed)
    throw Error(PK_ERROR_UNSUPPORTED, "sharing memory between processes needs VK_KHR_external_memory_fd");
}

// The memory types that can serve, best first.
std::vector<uint32_t> types_for(const VkPhysicalDeviceMemoryProperties& memory, pk_memory_kind kind, uint32_t allowed,
                                uint64_t size) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  constexpr VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkMemoryPropertyFlags required = kind == PK_MEMORY_DEVICE ? local : mapped;
  // The host reads uncached memory a hundred times more slowly.
  const VkMemoryPropertyFlags preferred = kind == upload_memory ? local : kind == PK_MEMORY_DEVICE ? 0 : cached;
  std::vector<uint32_t> types;
  for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
    const auto [flags, heap] = memory.memoryTypes[index];
    const bool is_ordinary = (flags & ~(local | cached | mapped)) == 0;
    if ((allowed >> index & 1) && is_ordinary && (flags & required) == required &&
        size <= memory.memoryHeaps[heap].size) {
      types.push_back(index);
    }
  }
  std::ranges::sort(types, {}, [&](uint32_t index) {
    return std::pair((memory.memoryTypes[index].propertyFlags & preferred) != preferred, index);
  });
  return types;
}

}  // namespace

Memory::Memory(const Context& context, pk_memory_kind kind, uint64_t size, void* wrapped) {
  if (kind != PK_MEMORY_WRAPPED) {
    allocate_aligned(context, kind, size, {});
    return;
  }
  const uint64_t page = context.adapter.import_alignment;
  if (page == 0) throw Error(PK_ERROR_UNSUPPORTED, "wrapping host memory needs VK_EXT_external_memory_host");
  start_ = reinterpret_cast<uintptr_t>(wrapped) % page;
  host_ = static_cast<std::byte*>(wrapped) - start_;
  VkMemoryHostPointerPropertiesEXT importable{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  check(vkGetMemoryHostPointerPropertiesEXT(context.device(), host_handle, host_, &importable),
        "importing host memory");
  const VkImportMemoryHostPointerInfoEXT pointer{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                 host_handle, host_};
  allocate(context, kind, round_up(start_ + size, page), {host_handle, &pointer, importable.memoryTypeBits});
}

Memory::Memory(const Context& context, uint64_t size) {
  require_ipc(context.adapter);
  const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr, file_handle};
  allocate_aligned(context, PK_MEMORY_DEVICE, size, {file_handle, &exported});
}

Memory::Memory(const Context& context, const pk_ipc_memory& described) {
  require_ipc(context.adapter);
  IpcKey key{};
  std::memcpy(&key, described.key, sizeof key);
  if (key.identity != IpcKey::identity_of(context.adapter) || key.memory_type >= VK_MAX_MEMORY_TYPES)
    throw Error(PK_ERROR_INVALID_ARGUMENT, "the memory is of another device or driver");
  support::Descriptor file = support::duplicate(described.descriptor);
  const VkImportMemoryFdInfoKHR imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, file_handle, file.get()};
  allocate(context, PK_MEMORY_DEVICE, described.allocation_size, {file_handle, &imported, 1U << key.memory_type});
  // The driver owns it now.
  file.release();
  list_as_device_buffer(context);
}

void Memory::describe(const Context& context, uint64_t address, pk_ipc_memory& described) const {
  const IpcKey key{IpcKey::identity_of(context.adapter), type_};
  std::memcpy(described.key, &key, sizeof key);
  described.offset = address - address_;
  described.allocation_size = size_;
  const VkMemoryGetFdInfoKHR wanted{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_.get(), file_handle};
  check(vkGetMemoryFdKHR(context.device(), &wanted, &described.descriptor), "vkGetMemoryFdKHR");
}

void Memory::allocate_aligned(const Context& context, pk_memory_kind kind, uint64_t size, const Outside& outside) {
  // Whole words, since kernels build narrow atomics from wide ones.
  size = round_up(size, 8);
  allocate(context, kind, size, outside);
  if (address_ % address_alignment != 0) {
    allocate(context, kind, size + address_alignment, outside);
    start_ = round_up(address_, address_alignment) - address_;
  }
  if (kind == PK_MEMORY_DEVICE) list_as_device_buffer(context);
}

void Memory::list_as_device_buffer(const Context& context) {
  map_ = &context.device_buffers;
  map_->add(address_, buffer_.get());
}

Memory::~Memory() {
  if (map_ != nullptr) map_->remove(address_);
}

// The driver chooses the address, so the pages are imported first and then mapped there too.
std::unique_ptr<Memory> Memory::unified(const Context& context, uint64_t size) {
  constexpr size_t max_tries = 8;
  constexpr const char* remedy = "use memory with two addresses, from pk_buffer_create, or another backend";
  const auto refuse = [&](const std::string& cause) {
    return Error(PK_ERROR_UNSUPPORTED, "the host and kernels can't share an address: " + cause, remedy);
  };
  const uint64_t page = context.adapter.import_alignment;
  if (page == 0) throw refuse("the driver lacks VK_EXT_external_memory_host");
  size = round_up(size, page);
  // Shared mappings are granted at any size, and importing one touches all of its pages.
  if (size / sysconf(_SC_PAGESIZE) > static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES))) {
    throw Error(PK_ERROR_OUT_OF_MEMORY, "it is larger than the host's memory");
  }
  auto pages = std::make_unique<SharedPages>(size);
  std::unique_ptr<Memory> memory;
  // A try that is kept makes the driver choose another address for the next.
  for (std::vector<std::unique_ptr<Memory>> tries; tries.size() < max_tries; tries.push_back(std::move(memory))) {
    try {
      memory = std::make_unique<Memory>(context, PK_MEMORY_WRAPPED, size, pages->data());
    } catch (const Error& error) {
      if (error.code == PK_ERROR_OUT_OF_MEMORY || error.code == PK_ERROR_DEVICE_LOST) throw;
      throw refuse(fmt::format("the driver does not import shared pages ({})", error.what()));
    }
    if (!pages->appear_at(memory->address_ + memory->start_)) continue;
    memory->host_ = reinterpret_cast<std::byte*>(memory->address_);
    memory->pages_ = std::move(pages);
    return memory;
  }
  throw refuse("the driver's addresses are taken or out of reach in this process");
}

void Memory::allocate(const Context& context, pk_memory_kind kind, uint64_t size, const Outside& outside) {
  if (size > context.adapter.max_buffer_size || size > INT64_MAX) {
    throw Error(
        PK_ERROR_OUT_OF_MEMORY,
        fmt::format("a buffer on this device holds at most {} bytes (maxBufferSize)", context.adapter.max_buffer_size),
        "split the data over several buffers");
  }
  VkDevice device = context.device();
  const VkExternalMemoryBufferCreateInfo external{.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                  .handleTypes = outside.type};
  buffer_ = create(device, vkCreateBuffer, vkDestroyBuffer,
                   {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                    .pNext = outside.type != 0 ? &external : nullptr,
                    .size = size,
                    .usage = buffer_usage},
                   "vkCreateBuffer");
  memory_.reset();
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer_.get(), &needs);
  VkMemoryAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = outside.info, .allocationSize = needs.size};
  VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                  .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  chain(info, flags);
  // Without this, scattered reads take twice as long on NVIDIA's driver, and some drivers can't share the memory.
  VkMemoryDedicatedAllocateInfo dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                          .buffer = buffer_.get()};
  if (kind == PK_MEMORY_DEVICE) chain(info, dedicated);
  needs.memoryTypeBits &= outside.memory_types;

  // maxMemoryAllocationSize is not checked: NVIDIA's driver states 4 GiB and gives more, and others fail cleanly.
  VkDeviceMemory allocated = nullptr;
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (const uint32_t type : types_for(context.adapter.memory, kind, needs.memoryTypeBits, needs.size)) {
    info.memoryTypeIndex = type;
    result = vkAllocateMemory(device, &info, nullptr, &allocated);
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY) break;
  }
  check(result, "vkAllocateMemory");
  memory_ = Owned<VkDeviceMemory>(allocated, {device, vkFreeMemory});
  check(vkBindBufferMemory(device, buffer_.get(), allocated, 0), "vkBindBufferMemory");
  const VkBufferDeviceAddressInfo where{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer_.get()};
  address_ = vkGetBufferDeviceAddress(device, &where);
  size_ = size;
  type_ = info.memoryTypeIndex;
  if (kind == PK_MEMORY_DEVICE || kind == PK_MEMORY_WRAPPED) return;
  void* host = nullptr;
  check(vkMapMemory(device, allocated, 0, VK_WHOLE_SIZE, 0, &host), "vkMapMemory");
  host_ = static_cast<std::byte*>(host);
}

pk_plugin_memory Memory::at(uint64_t offset) {
  return {this, address_ + start_ + offset, host_ != nullptr ? host_ + start_ + offset : nullptr};
}

Place Memory::place_of(const pk_plugin_memory& memory) {
  const auto& owner = *static_cast<const Memory*>(memory.handle);
  return {owner.buffer_.get(), memory.address - owner.address_};
}

}  // namespace pk::vulkan

// Every kind of memory is the host's, and ends as near to an unreadable page as its alignment lets it.
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "driver.hpp"
#include "spirv/host.hpp"

namespace pk::rig {
namespace {

using spirv::round_up;

constexpr size_t page = 4096;
constexpr size_t poisoned_size = 64 << 10;

uint64_t used_size = 0;

void* allocate(ze_context_handle_t context, ze_device_handle_t device, ze_kernel_indirect_access_flag_t kind,
               const void* next, size_t size, size_t alignment) {
  const auto* relaxed = static_cast<const ze_relaxed_allocation_limits_exp_desc_t*>(next);
  if (relaxed != nullptr) require_type(relaxed, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  const bool is_relaxed = relaxed != nullptr && relaxed->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
  require(size != 0 && (size < Device::max_allocation || is_relaxed), "an allocation is empty or past maxMemAllocSize",
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  require(std::has_single_bit(alignment) && alignment <= page, "an alignment is not a small power of two");
  const auto owner = find<Context>(context);
  if (size > Device::memory_size - used_size) throw Outcome{ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
  const size_t readable = round_up(size, page);
  void* pages =
      mmap(nullptr, readable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw Outcome{ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  mprotect(static_cast<std::byte*>(pages) + readable, page, PROT_NONE);

  auto allocation = std::make_shared<Allocation>();
  allocation->context = owner;
  allocation->kind = kind;
  allocation->start = static_cast<std::byte*>(pages) + readable - round_up(size, alignment);
  allocation->size = size;
  allocation->device = device;
  allocation->moves_whole = kind == ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED && find<Device>(device)->is_arc;
  used_size += size;
  std::fill_n(allocation->start, std::min(size, poisoned_size), std::byte{0xCD});
  state().allocations[reinterpret_cast<uintptr_t>(allocation->start)] = allocation;
  return allocation->start;
}

template <class Visit>
void for_each_that_moves(const Uses& uses, Visit visit) {
  for (const auto& use : uses) {
    auto* const allocation = dynamic_cast<Allocation*>(use.get());
    if (allocation != nullptr && allocation->moves_whole)
      visit(*allocation, std::span(allocation->start, allocation->size));
  }
}

}  // namespace

void move_to_device(const Uses& uses) {
  for_each_that_moves(uses, [](Allocation& allocation, auto bytes) {
    if (allocation.pending_commands++ == 0) allocation.device_copy.assign(bytes.begin(), bytes.end());
  });
}

// Intel's driver would have moved it back at the host's access, and so lost the command's writes.
void start_using(const Uses& uses) {
  for_each_that_moves(uses, [](Allocation& allocation, auto bytes) {
    if (allocation.running_commands++ == 0 &&
        std::memcmp(bytes.data(), allocation.device_copy.data(), bytes.size()) != 0) {
      complain("the host writes a shared allocation before the work that uses it is done");
    }
  });
}

void stop_using(const Uses& uses) {
  for_each_that_moves(uses, [](Allocation& allocation, auto bytes) {
    --allocation.pending_commands;
    if (--allocation.running_commands == 0) allocation.device_copy.assign(bytes.begin(), bytes.end());
  });
}

Allocation::~Allocation() {
  munmap(start - reinterpret_cast<uintptr_t>(start) % page, round_up(size, page) + page);
  used_size -= size;
}

std::shared_ptr<Allocation> allocation_at(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  auto found = state().allocations.upper_bound(address);
  if (found == state().allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second->size ? found->second : nullptr;
}

PK_RIG_TABLE(Mem, ze_mem_dditable_t) {
  set(table.pfnAllocDevice, [](auto context, auto* desc, size_t size, size_t alignment, auto device, void** pointer) {
    require_type(desc, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    device_in(context, device);
    *pointer = allocate(context, device, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, desc->pNext, size, alignment);
  });
  set(table.pfnAllocHost, [](auto context, auto* desc, size_t size, size_t alignment, void** pointer) {
    require_type(desc, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    *pointer = allocate(context, nullptr, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, desc->pNext, size, alignment);
  });
  set(table.pfnAllocShared,
      [](auto context, auto* desc, auto* host_desc, size_t size, size_t alignment, auto device, void** pointer) {
        require_type(desc, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
        require_type(host_desc, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        device_in(context, device);
        *pointer = allocate(context, device, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED, desc->pNext, size, alignment);
      });
  set(table.pfnGetAllocProperties, [](auto context, const void* pointer, auto* properties, auto* device) {
    require_type(properties, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    const auto allocation = allocation_at(pointer);
    const bool is_known = allocation && allocation->context == find<Context>(context);
    properties->type = !is_known                                                 ? ZE_MEMORY_TYPE_UNKNOWN
                       : allocation->kind == ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST ? ZE_MEMORY_TYPE_HOST
                                                                                 : ZE_MEMORY_TYPE_DEVICE;
    if (device != nullptr) *device = is_known ? allocation->device : nullptr;
  });
  set(table.pfnFree, [](auto context, void* pointer) {
    const auto allocation = allocation_at(pointer);
    require(allocation && allocation->start == pointer && allocation->context == find<Context>(context),
            "memory is freed that the context did not allocate");
    require(allocation.use_count() == 2 || state().is_lost, "memory is freed before the work that uses it is done");
    state().allocations.erase(reinterpret_cast<uintptr_t>(pointer));
  });
}

}  // namespace pk::rig

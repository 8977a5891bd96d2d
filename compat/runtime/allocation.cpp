#include "compat/runtime/allocation.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <map>

namespace pk::cudart {
namespace {

Located within(const AllocationRef& allocation, uint64_t offset) {
  return allocation != nullptr && offset < allocation->size ? Located{allocation, offset} : Located{};
}

class Ranges {
 public:
  bool add(uint64_t start, const AllocationRef& allocation) {
    const auto next = by_start_.lower_bound(start);
    const bool overlaps_next = next != by_start_.end() && next->first - start < allocation->size;
    if (overlaps_next || find(start).allocation != nullptr) return false;
    by_start_.emplace_hint(next, start, allocation);
    return true;
  }

  bool remove(uint64_t start, const Allocation& allocation) {
    const auto found = by_start_.find(start);
    if (found == by_start_.end() || found->second.get() != &allocation) return false;
    by_start_.erase(found);
    return true;
  }

  Located find(uint64_t address) const {
    auto entry = by_start_.upper_bound(address);
    if (entry == by_start_.begin()) return {};
    const auto& [start, allocation] = *--entry;
    return within(allocation, address - start);
  }

  const auto& entries() const { return by_start_; }

 private:
  std::map<uint64_t, AllocationRef> by_start_;
};

// Memory that dies leaves its entry behind, until other memory takes its place.
class GraphRanges {
 public:
  void add(const AllocationRef& allocation) {
    by_start_.erase(by_start_.lower_bound(allocation->address),
                    by_start_.lower_bound(allocation->address + allocation->size));
    by_start_.emplace(allocation->address, allocation);
  }

  Located find(uint64_t address) const {
    auto entry = by_start_.upper_bound(address);
    if (entry == by_start_.begin()) return {};
    const auto& [start, allocation] = *--entry;
    return within(allocation.lock(), address - start);
  }

 private:
  std::map<uint64_t, std::weak_ptr<Allocation>> by_start_;
};

// Stencils often load the row beyond their array's edge and discard it. Under NVIDIA's runtime that lands in a
// neighbour, since it places large allocations side by side. The CPU's plugin has margins of its own.
constexpr size_t margin = size_t{64} << 10;
constexpr size_t least_padded_size = size_t{4} << 20;
constexpr size_t most_padded_size = size_t{1} << 30;

constinit std::atomic<bool> shares_with_other_processes{false};

// On a device that can't share memory, only the call that tries to is an error.
pk_status create_on_device(const Device& device, size_t size, pk_buffer& buffer) {
  if (shares_with_other_processes.load(std::memory_order_relaxed)) {
    pk_status status = pk_buffer_create_ipc(device.handle, size, &buffer);
    if (pk_status_code(status) != PK_ERROR_UNSUPPORTED) return status;
  }
  const bool is_padded = size >= least_padded_size && size <= most_padded_size && device.info.kind != PK_DEVICE_CPU;
  if (!is_padded) return pk_buffer_create(device.handle, PK_MEMORY_DEVICE, size, &buffer);
  pk_buffer padded = nullptr;
  if (pk_status status = pk_buffer_create(device.handle, PK_MEMORY_DEVICE, margin + size + margin, &padded))
    return status;
  return pk_buffer_subrange(Owned<pk_buffer>(padded).get(), margin, size, &buffer);
}

struct Published {
  std::mutex mutex;
  Ranges on_host;
  std::array<Ranges, most_devices> on_device;
  std::array<GraphRanges, most_devices> of_graphs;
};

Located find_published(uint64_t address, Side side, const Device& preferred) {
  Published& published = the<Published>();
  const std::lock_guard lock(published.mutex);
  const Ranges* first = &published.on_device[preferred.ordinal];
  const Ranges* second = &published.on_host;
  if (side == Side::host) std::swap(first, second);
  for (const Ranges* ranges : {first, second}) {
    if (Located found = ranges->find(address); found.allocation != nullptr) return found;
  }
  for (const Ranges& ranges : published.on_device) {
    if (Located found = ranges.find(address); found.allocation != nullptr) return found;
  }
  return published.of_graphs[preferred.ordinal].find(address);
}

}  // namespace

Allocation::Allocation(Device& owner, pk_buffer memory, Origin from) : device(owner), buffer(memory), origin(from) {
  pk_buffer_info info{.struct_size = sizeof info};
  device.check(pk_buffer_get_info(memory, &info));
  device.check(pk_buffer_get_address(memory, &address));
  host = reinterpret_cast<uintptr_t>(info.host);
  size = info.size;
  if (info.kind != PK_MEMORY_DEVICE) type = info.kind == PK_MEMORY_SHARED ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
}

AllocationRef allocate(Device& device, cudaMemoryType type, size_t size, Allocation::Origin origin) {
  pk_buffer buffer = nullptr;
  const pk_memory_kind host_kind = type == cudaMemoryTypeHost ? PK_MEMORY_PINNED : PK_MEMORY_SHARED;
  const pk_status status = type == cudaMemoryTypeDevice
                               ? create_on_device(device, size, buffer)
                               : pk_buffer_create_unified(device.handle, host_kind, size, &buffer);
  if (status != PK_OK) {
    const pk_code code = pk_status_code(status);
    if (code == PK_ERROR_OUT_OF_RANGE) fail(cudaErrorMemoryAllocation, pk_status_message(status));
    if (code == PK_ERROR_UNSUPPORTED) fail_aloud(cudaErrorNotSupported, pk_status_message(status));
    device.check(status);
  }
  if (type == cudaMemoryTypeManaged) device.has_managed_memory = true;
  auto allocation = std::make_shared<Allocation>(device, buffer, origin);
  if (origin == Allocation::Origin::graph) {
    const std::lock_guard lock(the<Published>().mutex);
    the<Published>().of_graphs[device.ordinal].add(allocation);
  }
  return allocation;
}

void allocate_for_other_processes() { shares_with_other_processes = true; }

bool publish(const AllocationRef& allocation) {
  Published& published = the<Published>();
  const std::lock_guard lock(published.mutex);
  if (allocation->is_on_host() && !published.on_host.add(allocation->host, allocation)) return false;
  return published.on_device[allocation->device.ordinal].add(allocation->address, allocation);
}

bool withdraw(const Allocation& allocation) {
  Published& published = the<Published>();
  const std::lock_guard lock(published.mutex);
  if (allocation.is_on_host()) published.on_host.remove(allocation.host, allocation);
  return published.on_device[allocation.device.ordinal].remove(allocation.address, allocation);
}

void withdraw_all(const Device& device) {
  std::vector<AllocationRef> all;
  {
    Published& published = the<Published>();
    const std::lock_guard lock(published.mutex);
    for (const auto& [start, allocation] : published.on_device[device.ordinal].entries()) all.push_back(allocation);
  }
  for (const AllocationRef& allocation : all) {
    const bool is_kept =
        allocation->origin == Allocation::Origin::variable && allocation->type == cudaMemoryTypeManaged;
    if (!is_kept) withdraw(*allocation);
  }
}

Located locate(const void* pointer, Side side, const Device& preferred) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Located found = find_published(address, side, preferred);
  if (found.allocation != nullptr) {
    const bool is_coincidence = side == Side::host && found.allocation->host + found.offset != address &&
                                found.allocation->device.has_own_addresses && can_host_read(pointer);
    return is_coincidence ? Located{} : found;
  }
  pk_buffer buffer = nullptr;
  if (side == Side::host || pk_device_find_buffer(preferred.handle, address, &buffer, &found.offset) != PK_OK)
    return {};
  found.allocation =
      std::make_shared<Allocation>(device_at(preferred.ordinal), buffer, Allocation::Origin::other_library);
  return found;
}

bool can_host_read(const void* pointer) {
  char byte = 0;
  const iovec into{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  // A sandbox may forbid the call, which says nothing of the pointer.
  return process_vm_readv(getpid(), &into, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace pk::cudart

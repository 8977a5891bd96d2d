#include "compat/runtime/memory_pool.hpp"

#include <map>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/nvidia.hpp"

namespace pk::cudart {
namespace {

struct Pool {
  Device& device;
  uint64_t limit = UINT64_MAX;
  bool is_default = false;

  std::mutex mutex;
  uint64_t used = 0;
  std::map<cudaMemPoolAttr, uint64_t> attributes = {{cudaMemPoolReuseFollowEventDependencies, 1},
                                                    {cudaMemPoolReuseAllowOpportunistic, 1},
                                                    {cudaMemPoolReuseAllowInternalDependencies, 1},
                                                    {cudaMemPoolAttrReleaseThreshold, 0},
                                                    {cudaMemPoolAttrReservedMemHigh, 0},
                                                    {cudaMemPoolAttrUsedMemHigh, 0}};
};

using Pools = Registry<cudaMemPool_t, Pool, cudaErrorInvalidValue>;

struct DevicePools {
  cudaMemPool_t initial = nullptr;
  cudaMemPool_t current = nullptr;
  cudaMemPool_t of_graphs = nullptr;
};

struct Choices {
  std::mutex mutex;
  std::map<int, DevicePools> by_ordinal;
};

// Calls `use` under a lock.
template <class Use>
auto with_pools_of(Device& device, Use use) {
  const std::lock_guard lock(the<Choices>().mutex);
  DevicePools& pools = the<Choices>().by_ordinal[device.ordinal];
  if (pools.initial == nullptr) {
    const auto create = [&] { return the<Pools>().add(std::make_shared<Pool>(device, UINT64_MAX, true)); };
    pools.initial = pools.current = create();
    pools.of_graphs = create();
  }
  return use(pools);
}

cudaMemPool_t current_pool(Device& device) {
  return with_pools_of(device, [](const DevicePools& pools) { return pools.current; });
}

cudaMemPool_t graph_pool(Device& device) {
  return with_pools_of(device, [](const DevicePools& pools) { return pools.of_graphs; });
}

std::shared_ptr<void> charge(const std::shared_ptr<Pool>& pool, uint64_t size) {
  {
    const std::lock_guard lock(pool->mutex);
    require(size <= pool->limit - pool->used, "the pool has reached its largest size", cudaErrorMemoryAllocation);
    pool->used += size;
    for (const cudaMemPoolAttr peak : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemHigh}) {
      pool->attributes[peak] = std::max(pool->attributes[peak], pool->used);
    }
  }
  return {pool.get(), [pool, size](void*) {
            const std::lock_guard lock(pool->mutex);
            pool->used -= size;
          }};
}

AllocationRef take(const std::shared_ptr<Pool>& pool, size_t size, Allocation::Origin origin) {
  AllocationRef allocation = allocate(pool->device, cudaMemoryTypeDevice, size, origin);
  allocation->pool_charge = charge(pool, size);
  return allocation;
}

void allocate_from(cudaMemPool_t handle, void** pointer, size_t size, const StreamRef& stream) {
  required(pointer) = nullptr;
  const std::shared_ptr<Pool> pool = the<Pools>().get(handle);
  if (size == 0) return;
  const AllocationRef allocation =
      is_captured(*stream) ? allocate_for_graph(pool->device, size) : take(pool, size, Allocation::Origin::allocated);
  submit(stream, Allocate{allocation});
  *pointer = as_pointer(allocation->address);
}

cudaMemPoolAttr as_pool_attribute(cudaGraphMemAttributeType attribute) {
  switch (attribute) {
    case cudaGraphMemAttrUsedMemCurrent:
      return cudaMemPoolAttrUsedMemCurrent;
    case cudaGraphMemAttrUsedMemHigh:
      return cudaMemPoolAttrUsedMemHigh;
    case cudaGraphMemAttrReservedMemCurrent:
      return cudaMemPoolAttrReservedMemCurrent;
    case cudaGraphMemAttrReservedMemHigh:
      return cudaMemPoolAttrReservedMemHigh;
  }
  fail(cudaErrorInvalidValue, "there is no such attribute");
}

// All of a device's memory is alike, so a peer gets all of it.
void grant(Device& owner, const cudaMemAccessDesc& access) {
  require(access.location.type == cudaMemLocationTypeDevice, "only a device can be given access");
  const Device& peer = device_at(access.location.id);
  require(access.flags == cudaMemAccessFlagsProtReadWrite, "access can only be given, and for both reads and writes",
          cudaErrorNotSupported);
  if (&peer == &owner) return;
  require(owner.is_cuda, "the device can't reach that one's memory", cudaErrorInvalidDevice);
  peer.bind();
  const cudaError_t result = try_driver("cuCtxEnablePeerAccess", owner.native.context, 0U);
  current_device().bind();
  require(result == cudaSuccess || result == cudaErrorPeerAccessAlreadyEnabled,
          "the device can't reach that one's memory", cudaErrorInvalidDevice);
  owner.has_peers = true;
}

// The others are of 64 bits.
bool is_int(cudaMemPoolAttr attribute) {
  return attribute == cudaMemPoolReuseFollowEventDependencies || attribute == cudaMemPoolReuseAllowOpportunistic ||
         attribute == cudaMemPoolReuseAllowInternalDependencies;
}

}  // namespace

AllocationRef allocate_for_graph(Device& device, size_t size) {
  return take(the<Pools>().get(graph_pool(device)), size, Allocation::Origin::graph);
}

}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    allocate_from(current_pool(found->device), pointer, size, found);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return api([&] { allocate_from(pool, pointer, size, find_stream(stream)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    if (pointer == nullptr) return;
    const Located memory = locate(pointer, Side::device, found->device);
    require(memory.is_start() && memory.allocation->can_be_freed() && memory.allocation->type == cudaMemoryTypeDevice,
            "the pointer is not the start of live device memory");
    if (is_captured(*found)) {
      require(memory.allocation->origin == Allocation::Origin::graph, "a graph can free only what a graph allocates");
    } else if (&memory.allocation->device != &found->device) {
      // The core's pool knows only the work of the memory's own device.
      found->synchronize();
    }
    submit(found, Free{memory.allocation});
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api([&] {
    required(pool) = with_pools_of(device_at(device), [](const DevicePools& pools) { return pools.initial; });
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api([&] { required(pool) = current_pool(device_at(device)); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api([&] {
    require(&the<Pools>().get(pool)->device == &device_at(device), "the pool is of another device");
    with_pools_of(device_at(device), [&](DevicePools& pools) { pools.current = pool; });
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api([&] {
    required(pool) = nullptr;
    require(required(properties).allocType == cudaMemAllocationTypePinned, "there is no such type of allocation");
    require(properties->location.type == cudaMemLocationTypeDevice && properties->handleTypes == cudaMemHandleTypeNone,
            "a pool holds device memory for this process alone", cudaErrorNotSupported);
    const uint64_t limit = properties->maxSize != 0 ? properties->maxSize : UINT64_MAX;
    *pool = the<Pools>().add(std::make_shared<Pool>(device_at(properties->location.id), limit));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api([&] {
    require(!the<Pools>().get(pool)->is_default, "a device's default pool can't be destroyed");
    with_pools_of(the<Pools>().remove(pool)->device, [&](DevicePools& pools) {
      if (pools.current == pool) pools.current = pools.initial;
    });
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api([&] {
    const std::shared_ptr<Pool> found = the<Pools>().get(pool);
    const std::lock_guard lock(found->mutex);
    require(found->attributes.contains(attribute), "there is no such attribute, or it can't be set");
    uint64_t number = is_int(attribute) ? required(static_cast<int*>(value)) : required(static_cast<uint64_t*>(value));
    if (attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh) {
      require(number == 0, "a peak can only be set to 0");
      number = found->used;
    }
    found->attributes[attribute] = number;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api([&] {
    const std::shared_ptr<Pool> found = the<Pools>().get(pool);
    const std::lock_guard lock(found->mutex);
    const bool is_current =
        attribute == cudaMemPoolAttrReservedMemCurrent || attribute == cudaMemPoolAttrUsedMemCurrent;
    require(is_current || found->attributes.contains(attribute), "there is no such attribute");
    const uint64_t number = is_current ? found->used : found->attributes[attribute];
    if (is_int(attribute)) {
      required(static_cast<int*>(value)) = static_cast<int>(number);
    } else {
      required(static_cast<uint64_t*>(value)) = number;
    }
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t size_to_keep) {
  return api([&] {
    Device& device = the<Pools>().get(pool)->device;
    pk_pool_info info{.struct_size = sizeof info};
    device.check(pk_device_get_pool_info(device.handle, &info));
    if (info.idle_size > size_to_keep) device.check(pk_device_trim_pool(device.handle));
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* grants, size_t count) {
  return api([&] {
    Device& owner = the<Pools>().get(pool)->device;
    for (const cudaMemAccessDesc& access : required_array(grants, count)) grant(owner, access);
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return api(
      [&] { return cudaMemPoolGetAttribute(graph_pool(device_at(device)), as_pool_attribute(attribute), value); });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return api(
      [&] { return cudaMemPoolSetAttribute(graph_pool(device_at(device)), as_pool_attribute(attribute), value); });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return api([&] { return cudaMemPoolTrimTo(graph_pool(device_at(device)), 0); });
}

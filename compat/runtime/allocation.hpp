// The memory that the runtime has handed out, and the way back to it from a pointer.
#pragma once

#include "compat/runtime/device.hpp"

namespace pk::cudart {

struct Allocation {
  enum class Origin { allocated, graph, registered, variable, other_library, other_process };

  // Takes over `memory`.
  Allocation(Device& owner, pk_buffer memory, Origin from);

  bool is_on_host() const { return host != 0; }
  bool can_be_freed() const { return origin == Origin::allocated || origin == Origin::graph; }

  Device& device;
  const Owned<pk_buffer> buffer;
  const Origin origin;
  cudaMemoryType type = cudaMemoryTypeDevice;
  uint64_t address = 0;  // as kernels see it
  uint64_t host = 0;     // 0 for device memory
  uint64_t size = 0;
  unsigned flags = 0;                 // of cudaHostAlloc or cudaHostRegister
  std::shared_ptr<void> pool_charge;  // counts against a memory pool while it lives
};

using AllocationRef = std::shared_ptr<Allocation>;

inline void* as_pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

// No pointer leads to the result until it is published. But nodes may name a graph's memory in any order and between
// its launches, so that is found for as long as it lives.
AllocationRef allocate(Device& device, cudaMemoryType type, size_t size,
                       Allocation::Origin origin = Allocation::Origin::allocated);

// From now on, other processes can open what cudaMalloc gives.
void allocate_for_other_processes();

// False if it was published already, or if it is host memory that overlaps some that is.
bool publish(const AllocationRef& allocation);

// False if it was not published.
bool withdraw(const Allocation& allocation);

// All but managed variables, which the host goes on using.
void withdraw_all(const Device& device);

// What the caller says that a pointer points to.
enum class Side { host, device, unknown };

struct Located {
  AllocationRef allocation;  // null for pageable memory
  uint64_t offset = 0;

  bool is_start() const { return allocation != nullptr && offset == 0; }
};

// Where devices have the same address, `preferred` counts. It also finds the buffers of Polykern's other libraries.
Located locate(const void* pointer, Side side, const Device& preferred);

bool can_host_read(const void* pointer);

}  // namespace pk::cudart

// The devices that a program sees, each thread's current one, and their sticky errors.
#pragma once

#include <polykern/interop.h>
#include <polykern/runtime.h>

#include "compat/runtime/handles.hpp"

namespace pk::cudart {

constexpr int most_devices = 32;

// It stays open until the process ends.
class Device {
 public:
  Device(int number, pk_device opened);

  // As the free function, but a kernel's fault or the device's loss becomes its sticky error.
  void check(pk_status status) {
    if (status != PK_OK) fail_with(status);
  }

  void require_sound() const {
    const cudaError_t error = sticky_error.load(std::memory_order_relaxed);
    require(error == cudaSuccess, "a kernel has faulted on this device, which cudaDeviceReset makes usable again",
            error);
  }

  // Waits for all work, and drops its faults.
  void drain() const;

  // On cuda, makes its context the thread's, for the driver and for NVIDIA's libraries.
  void bind() const;

  bool has(uint64_t feature) const { return (info.features & feature) != 0; }

  const int ordinal;
  pk_device const handle;
  const pk_device_info info;
  const bool is_cuda;

  // Whether its addresses are apart from the host's, so that one number may be valid in both.
  const bool has_own_addresses;

  // Of the cuda backend alone.
  const pk_native_device native;

  std::atomic<cudaError_t> sticky_error{cudaSuccess};
  std::atomic<bool> has_peers{false};           // whose kernels may use its memory
  std::atomic<bool> has_managed_memory{false};  // or has had

  // Hints that are only read back.
  std::atomic<unsigned> flags{0};
  std::atomic<cudaFuncCache> cache_preference{cudaFuncCachePreferNone};

 private:
  [[noreturn]] void fail_with(pk_status status);
};

int device_count();
Device& device_at(int ordinal);

// Null where the device has not been opened.
Device* opened_device(int ordinal);

int current_ordinal();
void set_current_device(Device& device);

// It fails with the device's sticky error, if there is one.
Device& current_device();

// Stops the program if it links one of NVIDIA's libraries and a device of another backend is open.
void refuse_nvidia_libraries();

}  // namespace pk::cudart

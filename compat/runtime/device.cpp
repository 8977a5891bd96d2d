#include "compat/runtime/device.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "compat/runtime/nvidia.hpp"

namespace pk::cudart {
namespace {

constinit std::array<std::atomic<Device*>, most_devices> devices{};
constinit thread_local Device* current = nullptr;

pk_device_info info_of(pk_device device) {
  pk_device_info info{.struct_size = sizeof info};
  check(pk_device_get_info(device, &info));
  return info;
}

pk_native_device native_of(pk_device device) {
  pk_native_device native{.struct_size = sizeof native};
  check(pk_device_get_native(device, &native));
  return native;
}

const char* selector() {
  const char* value = std::getenv("POLYKERN_BACKEND");
  return value != nullptr ? value : "";
}

// Device 0 is the one that POLYKERN_BACKEND selects. The backend's other devices of that kind follow it, unless the
// selector picks a single one.
class DeviceList {
 public:
  int count() {
    const std::lock_guard lock(mutex_);
    return static_cast<int>(indices().size());
  }

  Device& open(int ordinal) {
    const std::lock_guard lock(mutex_);
    if (ordinal == 0) return first();
    require(ordinal > 0 && ordinal < std::ssize(indices()), "there is no such device", cudaErrorInvalidDevice);
    if (devices[ordinal] != nullptr) return *devices[ordinal];
    pk_device handle = nullptr;
    if (pk_status status = open_index(indices()[ordinal], &handle)) {
      fail_aloud(cudaErrorDevicesUnavailable, pk_status_message(status));
    }
    return add(ordinal, handle);
  }

 private:
  static Device& add(int ordinal, pk_device handle) {
    devices[ordinal] = new Device(ordinal, handle);
    watch_for_exit();
    refuse_nvidia_libraries();
    return *devices[ordinal];
  }

  Device& first() {
    if (devices[0] != nullptr) return *devices[0];
    if (problem_) fail(cudaErrorNoDevice, problem_->c_str());
    pk_device handle = nullptr;
    if (pk_status status = pk_device_open(nullptr, &handle)) {
      fail_aloud(cudaErrorNoDevice, problem_.emplace(pk_status_message(status)));
    }
    return add(0, handle);
  }

  pk_status open_index(uint32_t index, pk_device* handle) {
    return pk_device_open((first().info.backend + (":" + std::to_string(index))).c_str(), handle);
  }

  const std::vector<uint32_t>& indices() {
    if (!indices_.empty()) return indices_;
    const Device& chosen = first();
    std::vector<uint32_t> found{chosen.info.index};
    const bool is_single = std::strchr(selector(), ':') != nullptr || strcasestr(selector(), "local") != nullptr;
    // A CUDA context takes much time and memory, so those devices are counted without being opened.
    int limit = most_devices;
    if (chosen.is_cuda) call_driver("cuDeviceGetCount", &limit);
    for (uint32_t index = 0; !is_single && static_cast<int>(index) < std::min(limit, most_devices); ++index) {
      if (index == chosen.info.index) continue;
      if (!chosen.is_cuda) {
        pk_device handle = nullptr;
        if (open_index(index, &handle) != PK_OK) break;
        if (info_of(Owned<pk_device>(handle).get()).kind != chosen.info.kind) continue;
      }
      found.push_back(index);
    }
    return indices_ = std::move(found);
  }

  std::mutex mutex_;
  std::vector<uint32_t> indices_;  // in the backend, by ordinal
  std::optional<std::string> problem_;
};

// A program's first call may be to cuBLAS, whose own error would not say what is wrong. Where cuda can be the backend,
// the device is left closed, since `main` may still fork or choose which GPUs are visible.
[[gnu::constructor]] void check_libraries_at_start() {
  if (linked_nvidia_library().empty()) return;
  const bool is_selected = *selector() == '\0' || strcasestr(selector(), "cuda") != nullptr;
  if (!is_selected || find_in_driver("cuInit") == nullptr) api([] { device_at(0); });
}

}  // namespace

Device::Device(int number, pk_device opened)
    : ordinal(number),
      handle(opened),
      info(info_of(opened)),
      is_cuda(std::strcmp(info.backend, "cuda") == 0),
      has_own_addresses(std::strcmp(info.backend, "vulkan") == 0 && info.kind != PK_DEVICE_SOFTWARE),
      native(is_cuda ? native_of(opened) : pk_native_device{}) {}

void Device::fail_with(pk_status status) {
  const pk_code code = pk_status_code(status);
  if (code != PK_ERROR_KERNEL_FAULT && code != PK_ERROR_DEVICE_LOST) fail(status);
  const std::string message = pk_status_message(status);
  cudaError_t earlier = cudaSuccess;
  if (!sticky_error.compare_exchange_strong(earlier, code_of(status))) fail(earlier, message.c_str());
  // On a CUDA device the later kernels would not have run, so their faults are not worth a report at the exit.
  drain();
  fail_aloud(code_of(status), message);
}

void Device::drain() const {
  while (pk_status_code(pk_device_wait(handle)) == PK_ERROR_KERNEL_FAULT) {
  }
}

void Device::bind() const {
  if (!is_cuda) return;
  static auto* const set_context = reinterpret_cast<int (*)(uint64_t)>(find_in_driver("cuCtxSetCurrent"));
  set_context(native.context);
}

int device_count() { return the<DeviceList>().count(); }

Device* opened_device(int ordinal) {
  return ordinal >= 0 && ordinal < most_devices ? devices[ordinal].load(std::memory_order_acquire) : nullptr;
}

Device& device_at(int ordinal) {
  Device* device = opened_device(ordinal);
  return device != nullptr ? *device : the<DeviceList>().open(ordinal);
}

int current_ordinal() { return current != nullptr ? current->ordinal : 0; }

void set_current_device(Device& device) {
  device.bind();
  current = &device;
}

Device& current_device() {
  if (current == nullptr) set_current_device(device_at(0));
  current->require_sound();
  return *current;
}

void refuse_nvidia_libraries() {
  const Device* device = opened_device(0);
  if (device == nullptr || device->is_cuda) return;
  const std::string library = linked_nvidia_library();
  if (library.empty()) return;
  stop_program("this program uses NVIDIA's " + library + ", which can't work on the " + device->info.backend +
               " backend; run it on an NVIDIA GPU with POLYKERN_BACKEND=cuda");
}

}  // namespace pk::cudart

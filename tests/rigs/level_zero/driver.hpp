// A Level Zero driver for tests, which runs kernels on PoCL. It is as strict as the specification
// allows: a call that breaks a rule fails, and is written to the file POLYKERN_RIG_COMPLAINTS names.
#pragma once

#include <level_zero/ze_ddi.h>

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#define PK_RIG_EXPORT extern "C" __attribute__((visibility("default")))

// Defines the function through which the loader asks for one table of entries.
#define PK_RIG_TABLE(Name, type)                                                                        \
  static void fill(type& table);                                                                        \
  PK_RIG_EXPORT ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t /*version*/, type* pDdiTable) { \
    fill(*pDdiTable);                                                                                   \
    return ZE_RESULT_SUCCESS;                                                                           \
  }                                                                                                     \
  static void fill(type& table)

namespace pk::rig {

// What an entry throws to return `result`. It is a complaint if it has a `rule`.
struct Outcome {
  ze_result_t result;
  std::string rule;
};

void complain(const std::string& rule);
void require(bool condition, const char* rule, ze_result_t result = ZE_RESULT_ERROR_INVALID_ARGUMENT);

template <class Struct>
void require_type(const Struct* value, ze_structure_type_t type) {
  require(value != nullptr && value->stype == type, "a struct is missing or has the wrong stype");
}

// An object that is destroyed while another, or unfinished work, shares it is a complaint.
struct Object {
  virtual ~Object() = default;
};
using Uses = std::vector<std::shared_ptr<Object>>;

struct Allocation;

// One lock guards it all. Entries hold it, and lists release it while they run a command.
struct State {
  std::mutex mutex;
  std::condition_variable_any changed;
  std::map<const void*, std::shared_ptr<Object>> objects;
  std::map<uintptr_t, std::shared_ptr<Allocation>> allocations;
  uintptr_t last_handle = 0;
  uint32_t running_commands = 0;
  uint32_t spirv_builds = 0;
  bool is_lost = false;        // no command runs from then on
  bool is_loss_known = false;  // to calls other than zeDeviceGetStatus and a long wait
  bool is_exiting = false;
};
State& state();

// Handles are never reused, so a stale one is always seen.
template <class Handle>
void publish(Handle* handle, std::shared_ptr<Object> object) {
  *handle = reinterpret_cast<Handle>(state().last_handle += 16);
  state().objects[*handle] = std::move(object);
}

template <class Class>
std::shared_ptr<Class> find(const void* handle) {
  const auto found = state().objects.find(handle);
  auto object = found != state().objects.end() ? std::dynamic_pointer_cast<Class>(found->second) : nullptr;
  require(object != nullptr, "a handle is null, destroyed or of another kind", ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return object;
}

template <class Class, class Handle>
void destroy(Handle handle) {
  require(find<Class>(handle).use_count() == 2 || state().is_lost,
          "an object is destroyed before its children or the work that uses it", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  state().objects.erase(handle);
}

ze_result_t guard(const std::function<void()>& body);

// Fills a slot from a lambda without captures.
template <class Body, class... Arguments>
void set(ze_result_t (*&slot)(Arguments...), Body /*body*/) {
  slot = [](Arguments... arguments) { return guard([&] { Body{}(arguments...); }); };
}

struct Device : Object {
  std::string name;
  ze_device_type_t type = ZE_DEVICE_TYPE_GPU;
  // The modest device is integrated, and lacks doubles, 64-bit atomics and access to ordinary host memory.
  bool is_modest = false;
  // Under POLYKERN_RIG_ARC, the full GPU is like an Arc A-series one with a driver from 2023: it has
  // subgroups of 32 and no atomics on host memory, and its shared allocations move whole.
  bool is_arc = false;
  const void* driver = nullptr;

  static constexpr uint64_t memory_size = uint64_t{12} << 30;
  static constexpr uint64_t max_allocation = uint64_t{1} << 30;
  static constexpr uint32_t max_group_size = 1024;
  static constexpr uint32_t max_local_size = 64 << 10;
  static constexpr uint32_t max_argument_size = 2048;
  static constexpr uint32_t compute_group = 1;  // group 0 only copies
  static constexpr uint32_t timer_frequency = 19'200'000;
  // POLYKERN_RIG_SHORT_TIMER makes its period 1.7 s.
  static uint32_t timer_width() { return std::getenv("POLYKERN_RIG_SHORT_TIMER") != nullptr ? 25 : 32; }
};

struct Context : Object {
  const void* driver = nullptr;
};

// The device, checked to be of the context's driver.
std::shared_ptr<Device> device_in(ze_context_handle_t context, ze_device_handle_t device);

struct Allocation : Object {
  ~Allocation() override;

  std::shared_ptr<Context> context;
  ze_kernel_indirect_access_flag_t kind{};
  std::byte* start = nullptr;
  size_t size = 0;
  ze_device_handle_t device = nullptr;

  // One that moves whole is on the device while commands that use it are pending.
  bool moves_whole = false;
  uint32_t pending_commands = 0;
  uint32_t running_commands = 0;
  std::vector<std::byte> device_copy;
};

// A command's steps, which complain if the host has written an allocation that is on the device.
void move_to_device(const Uses& uses);
void start_using(const Uses& uses);
void stop_using(const Uses& uses);

// The allocation that holds `pointer`, or null.
std::shared_ptr<Allocation> allocation_at(const void* pointer);

// A launch of the kernel as its arguments are now. It adds what the launch needs to `uses`.
std::function<void()> prepare_launch(ze_kernel_handle_t kernel, const ze_group_count_t& grid, const Context& context,
                                     Uses& uses);

}  // namespace pk::rig

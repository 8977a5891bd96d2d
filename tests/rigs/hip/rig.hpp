// A stand-in for libamdhip64. It holds callers to HIP's rules, including those that AMD's runtime
// assumes without checking, and has another Polykern plugin, the executor, do the work.
#pragma once

#include <hip/hip_runtime_api.h>
#include <polykern/plugin.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <source_location>
#include <string>

namespace pk::hip_rig {

// One of each wave size, and one on a link without PCIe atomics. All are the executor's first device.
inline constexpr std::array architectures{"gfx1100", "gfx90a:sramecc+:xnack-", "gfx908:sramecc+:xnack-"};
inline constexpr int device_without_atomics = 2;
inline constexpr unsigned shared_size = 64 * 1024;
inline constexpr int unit_threads = 2048;

// An error that a correct program may meet too.
struct Refusal {
  hipError_t code;
};

// Complains of misuse, which fails the rig's command, and fails the call.
void require(bool condition, const std::string& rule);

// Turns the executor's failure into a Refusal.
void check(pk_code code);

struct Executor {
  const pk_plugin* table = nullptr;
  pk_plugin_device device = nullptr;
  pk_device_info info{.struct_size = sizeof info};
};

const Executor& executor();

// Runs the body of a HIP function, under the one lock.
hipError_t call(const std::function<void()>& body, std::source_location function = std::source_location::current());

// The calling thread's.
int& current_device();
hipError_t& last_error();

// What HIP hands out. It belongs to the device that was current when it was made.
struct Object {
  Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  int device = current_device();
};

// Null unless `handle` is alive.
Object* find_object(const void* handle);

template <class Class>
Class& use(const void* handle) {
  auto* const object = dynamic_cast<Class*>(find_object(handle));
  require(object != nullptr, "a handle must be alive and of the right kind");
  require(object->device == current_device(), "a handle's device must be current");
  return *object;
}

template <class Handle>
Handle handle_of(Object* object) {
  return reinterpret_cast<Handle>(object);
}

// The memory that transfers may use.
inline constexpr pk_memory_kind variable_memory = UINT32_MAX;
void remember_memory(pk_memory_kind kind, const pk_plugin_memory& memory, size_t size);
void forget_memory(uint64_t address);
bool is_fine_grained(uint64_t address);

// Work whose arguments were checked and captured, for a stream or a graph.
using Command = std::function<void(pk_plugin_queue)>;

Command launch_command(const hipKernelNodeParams& launch);
Command copy_command(void* destination, const void* source, size_t size, hipMemcpyKind kind);
Command fill_command(void* destination, uint32_t pattern, uint32_t pattern_size, size_t count);
void enqueue(hipStream_t stream, const Command& command);

// Waits for the work so far on all streams, as HIP's releases do. Other threads may call meanwhile.
void wait_for_device();
void let_others_call();

}  // namespace pk::hip_rig

#include "rig.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <fstream>
#include <thread>

namespace pk::hip_rig {
namespace {

// Never destroyed, since callers may release things from their own static destructors.
std::mutex& mutex = *new std::mutex;
std::set<const void*>& objects = *new std::set<const void*>;

thread_local const char* running_function = "";

Executor open_executor() {
  const char* const path = std::getenv("HIP_RIG_PLUGIN");
  require(path != nullptr, "the stand-in runs under tools/with-rig");
  // A private copy, since the core may use the same plugin.
  const std::string copy = "/proc/self/fd/" + std::to_string(memfd_create("executor", MFD_CLOEXEC));
  std::ofstream(copy) << std::ifstream(path).rdbuf();
  void* const library = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
  require(library != nullptr, std::string(path) + " must load");

  static const pk_plugin_host host{.struct_size = sizeof host,
                                   .fail = [](const char*, const char*) {},
                                   .log = [](const char*) {},
                                   .cache_load = [](const void*, uint64_t, pk_plugin_sink, void*) {},
                                   .cache_store = [](const void*, uint64_t, const void*, uint64_t) {}};
  Executor opened;
  opened.table = reinterpret_cast<decltype(&pk_plugin_get)>(dlsym(library, "pk_plugin_get"))(PK_PLUGIN_VERSION, &host);
  uint32_t count = 0;
  const char* target = nullptr;
  check(opened.table->start(&count));
  check(opened.table->device_describe(0, &opened.info));
  check(opened.table->device_open(0, &opened.device, &target));
  return opened;
}

}  // namespace

void require(bool condition, const std::string& rule) {
  if (condition) return;
  const char* const complaints = std::getenv("HIP_RIG_COMPLAINTS");
  std::ofstream(complaints != nullptr ? complaints : "/dev/stderr", std::ios::app)
      << running_function << ": " << rule << '\n';
  throw Refusal{hipErrorInvalidValue};
}

void check(pk_code code) {
  switch (code) {
    case PK_SUCCESS:
      return;
    case PK_ERROR_OUT_OF_MEMORY:
      throw Refusal{hipErrorOutOfMemory};
    case PK_ERROR_NOT_FOUND:
      throw Refusal{hipErrorNotFound};
    case PK_ERROR_INVALID_IMAGE:
      throw Refusal{hipErrorInvalidImage};
    case PK_ERROR_DEVICE_LOST:
      throw Refusal{hipErrorIllegalAddress};
    case PK_ERROR_UNAVAILABLE:
      throw Refusal{hipErrorNoDevice};
    default:
      throw Refusal{hipErrorUnknown};
  }
}

const Executor& executor() {
  static const Executor opened = open_executor();
  return opened;
}

hipError_t call(const std::function<void()>& body, std::source_location function) {
  const std::scoped_lock lock(mutex);
  running_function = function.function_name();
  try {
    body();
    return hipSuccess;
  } catch (const Refusal& refusal) {
    if (refusal.code != hipErrorNotReady) last_error() = refusal.code;
    return refusal.code;
  }
}

void let_others_call() {
  mutex.unlock();
  std::this_thread::sleep_for(std::chrono::microseconds(50));
  mutex.lock();
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

hipError_t& last_error() {
  thread_local hipError_t error = hipSuccess;
  return error;
}

Object::Object() { objects.insert(this); }
Object::~Object() { objects.erase(this); }

Object* find_object(const void* handle) {
  return objects.contains(handle) ? static_cast<Object*>(const_cast<void*>(handle)) : nullptr;
}

}  // namespace pk::hip_rig

// What another library does with the driver, unseen by Polykern.
#pragma once

#include <dlfcn.h>
#include <polykern/interop.h>

#include <future>

#include "conformance/runtime/common.hpp"

namespace pk::test::interop {

using namespace runtime;

inline bool has_streams() { return backend_is("cuda") || backend_is("hip"); }
inline bool is_host() { return device_info().kind == PK_DEVICE_CPU; }
void* driver_function(const char* name);
pk_native_device native_of(pk_device of);
pk_stream stream_of(pk_queue queue);

// Calls a function of the backend's driver, with the device current.
template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  REQUIRE_MESSAGE(reinterpret_cast<int (*)(Arguments...)>(driver_function(name))(arguments...) == 0, std::string(name));
}

// A stream that does not wait for the default one.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  pk_stream get() const { return stream_; }

 private:
  pk_stream stream_ = 0;
};

// Memory for the device's kernels: of CUDA, of HIP, or the host's.
class Memory {
 public:
  explicit Memory(uint64_t size);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  uint64_t address() const { return address_; }

 private:
  uint64_t address_ = 0;
  Words on_host_;
};

// Kernels that Polykern and the other library both run.
const Module& shared_kernels();

// The other library launches one of those, in blocks of one thread.
void launch_on(pk_stream stream, const char* name, uint32_t blocks, std::vector<uint64_t> arguments);

// Work that lasts until the gate opens, and then writes a word.
class Gate {
 public:
  Gate();
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  void set_on(pk_queue queue, pk_buffer buffer, uint32_t value) const;
  void set_on(pk_stream stream, uint64_t address, uint32_t value) const;
  void open() const { *flag_ = 1; }

  // Late enough that work which is not ordered after the gate overtakes it.
  void open_soon();

 private:
  Owned<pk_buffer> buffer_;
  std::atomic<uint32_t>* flag_;
  std::future<void> opener_;
};

// Counts the calls of a release callback.
struct Returns {
  static void count(void* self) { ++static_cast<Returns*>(self)->calls; }
  std::atomic<int> calls{0};
};

Owned<pk_buffer> borrow(uint64_t address, uint64_t size, uint64_t flags, Returns& returns, pk_queue on = queue());

// Gives the library's threads the time to do what they should not.
void linger();

}  // namespace pk::test::interop

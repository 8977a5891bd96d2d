// One side of a comparison: Polykern or a peer, with one queue. Each row is written once against
// this interface, so that all sides do the same job.
#pragma once

#include <polykern/polykern.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace pk::bench {

// A failure after which this process can't use the device.
struct DeviceLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The runtime's own handle of an allocation.
using Memory = std::shared_ptr<void>;

// Memory for a pointer or a slice, or else a value.
struct Argument {
  Memory memory;
  pk_arg value{};

  const void* bytes() const { return value.kind == PK_ARG_BYTES ? reinterpret_cast<void*>(value.value) : &value.value; }
};

struct Shape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
};

struct Call {
  std::string file;  // in kernels/, without its extension
  std::string kernel;
  Shape shape;
  std::vector<Argument> arguments;
};

using Action = std::function<void()>;

// What a peer leaves out is not asked of it.
[[noreturn]] inline void not_offered() { throw std::logic_error("a row asked a peer for what it does not offer"); }

// A kernel with its shape and arguments.
class Launch {
 public:
  virtual ~Launch() = default;
  virtual void enqueue() = 0;
  virtual uint32_t suggest_block_size() { not_offered(); }
  // Records `count` launches in a graph, and returns what enqueues it.
  virtual Action record(uint32_t /*count*/) { not_offered(); }
};

class Runtime {
 public:
  explicit Runtime(std::string name) : name_(std::move(name)) {}
  virtual ~Runtime() = default;

  const std::string& name() const { return name_; }

  virtual std::unique_ptr<Launch> bind(const Call& call) = 0;
  virtual void wait() = 0;

  virtual Memory allocate(uint64_t /*size*/) { not_offered(); }
  virtual void write(const Memory& /*memory*/, const void* /*source*/, uint64_t /*size*/) { not_offered(); }
  virtual void read(const Memory& /*memory*/, uint64_t /*offset*/, void* /*destination*/, uint64_t /*size*/) {
    not_offered();
  }
  // From the start of `source`.
  virtual void copy(const Memory& /*destination*/, uint64_t /*offset*/, const Memory& /*source*/, uint64_t /*size*/) {
    not_offered();
  }
  virtual uint64_t address(const Memory& /*memory*/) { not_offered(); }
  virtual void allocate_and_free(uint64_t /*size*/) { not_offered(); }
  virtual uint64_t device_memory_in_use() { not_offered(); }

  virtual void wait_for_device() { not_offered(); }
  virtual bool is_idle() { not_offered(); }
  // Has another thread call `action`, which outlives that call, once the work so far is done.
  virtual void notify(Action& /*action*/) { not_offered(); }

  // Compiles `source` and loads its kernel.
  virtual void compile(const std::string& /*source*/, const std::string& /*kernel*/) { not_offered(); }
  virtual std::unique_ptr<Runtime> with_another_queue() { not_offered(); }
  // Comes before a new thread's first call.
  virtual void enter_thread() {}

 private:
  std::string name_;
};

// The text of a file in kernels/, such as "saxpy.cu".
std::string kernel_source(std::string_view file);
std::vector<std::string> kernel_files();

}  // namespace pk::bench

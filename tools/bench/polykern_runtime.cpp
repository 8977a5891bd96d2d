#include "polykern_runtime.hpp"

#include <map>

namespace pk::bench {
namespace {

template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Calls a function whose last parameter receives a new handle.
template <class Handle, class Create, class... Arguments>
Shared<Handle> own(pk_status (*release)(Handle), Create create, Arguments... arguments) {
  Handle handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, release};
}

pk_buffer buffer_of(const Memory& memory) { return static_cast<pk_buffer>(memory.get()); }

class PolykernLaunch final : public Launch {
 public:
  PolykernLaunch(pk_device device, pk_queue queue, pk_module module, const Call& call)
      : device_(device),
        queue_(queue),
        kernel_(own(pk_kernel_release, pk_module_get_kernel, module, call.kernel.c_str())),
        config_{.struct_size = sizeof config_,
                .grid = {call.shape.grid[0], call.shape.grid[1], call.shape.grid[2]},
                .block = {call.shape.block[0], call.shape.block[1], call.shape.block[2]}} {
    for (const Argument& argument : call.arguments) {
      arguments_.push_back(argument.memory ? pk_arg_buffer(buffer_of(argument.memory)) : argument.value);
    }
  }

  void enqueue() override { check(pk_launch(queue_, kernel_.get(), &config_, arguments_.data(), arguments_.size())); }

  uint32_t suggest_block_size() override {
    uint32_t block_threads = 0;
    uint32_t blocks = 0;
    check(pk_kernel_suggest_size(kernel_.get(), 0, &block_threads, &blocks));
    return block_threads;
  }

  Action record(uint32_t count) override {
    const auto graph = own(pk_graph_release, pk_graph_create, device_);
    for (uint32_t step = 0; step < count; ++step) {
      check(pk_graph_add_launch(graph.get(), kernel_.get(), &config_, arguments_.data(), arguments_.size(), nullptr));
    }
    return [graph, queue = queue_] { check(pk_graph_launch(queue, graph.get())); };
  }

 private:
  pk_device device_;
  pk_queue queue_;
  Shared<pk_kernel> kernel_;
  pk_launch_config config_;
  std::vector<pk_arg> arguments_;
};

class Polykern final : public Runtime {
 public:
  Polykern(Shared<pk_device> device, std::string name)
      : Runtime(std::move(name)),
        device_(std::move(device)),
        queue_(own(pk_queue_release, pk_queue_create, device_.get())) {}

  std::unique_ptr<Launch> bind(const Call& call) override {
    Shared<pk_module>& module = modules_[call.file];
    if (!module) module = load(kernel_source(call.file + ".cu"));
    return std::make_unique<PolykernLaunch>(device_.get(), queue_.get(), module.get(), call);
  }

  void wait() override { check(pk_queue_wait(queue_.get())); }

  Memory allocate(uint64_t size) override {
    return own(pk_buffer_release, pk_buffer_create, device_.get(), PK_MEMORY_DEVICE, size);
  }

  void write(const Memory& memory, const void* source, uint64_t size) override {
    check(pk_buffer_write(queue_.get(), buffer_of(memory), 0, source, size));
  }

  void read(const Memory& memory, uint64_t offset, void* destination, uint64_t size) override {
    check(pk_buffer_read(queue_.get(), buffer_of(memory), offset, destination, size));
  }

  void copy(const Memory& destination, uint64_t offset, const Memory& source, uint64_t size) override {
    check(pk_buffer_copy(queue_.get(), buffer_of(destination), offset, buffer_of(source), 0, size));
  }

  uint64_t address(const Memory& memory) override {
    uint64_t result = 0;
    check(pk_buffer_get_address(buffer_of(memory), &result));
    return result;
  }

  void allocate_and_free(uint64_t size) override {
    pk_buffer buffer = nullptr;
    check(pk_buffer_create(device_.get(), PK_MEMORY_DEVICE, size, &buffer));
    check(pk_buffer_release(buffer));
  }

  uint64_t device_memory_in_use() override {
    pk_pool_info pool{.struct_size = sizeof pool};
    check(pk_device_get_pool_info(device_.get(), &pool));
    return pool.used_size + pool.idle_size;
  }

  void wait_for_device() override { check(pk_device_wait(device_.get())); }

  bool is_idle() override {
    uint32_t done = 0;
    check(pk_queue_query(queue_.get(), &done));
    return done != 0;
  }

  void notify(Action& action) override {
    const auto call = [](void* context, pk_status /*status*/) { (*static_cast<Action*>(context))(); };
    check(pk_queue_notify(queue_.get(), call, &action));
  }

  void compile(const std::string& source, const std::string& kernel) override {
    const auto module = load(source);
    compiled_.push_back(own(pk_kernel_release, pk_module_get_kernel, module.get(), kernel.c_str()));
  }

  std::unique_ptr<Runtime> with_another_queue() override { return std::make_unique<Polykern>(device_, name()); }

 private:
  Shared<pk_module> load(const std::string& source) {
    return own(pk_module_release, pk_module_from_source, device_.get(), source.c_str(), nullptr);
  }

  Shared<pk_device> device_;
  Shared<pk_queue> queue_;
  std::map<std::string, Shared<pk_module>> modules_;
  std::vector<Shared<pk_kernel>> compiled_;  // so that unloading is not timed
};

}  // namespace

void check(pk_status status) {
  if (status == PK_OK) return;
  if (pk_status_code(status) == PK_ERROR_DEVICE_LOST) throw DeviceLost(pk_status_message(status));
  throw std::runtime_error(pk_status_message(status));
}

pk_device_info describe_device(const char* selector) {
  pk_device_info info{.struct_size = sizeof info};
  check(pk_device_get_info(own(pk_device_release, pk_device_open, selector).get(), &info));
  return info;
}

std::unique_ptr<Runtime> open_polykern(const char* selector, std::string name) {
  return std::make_unique<Polykern>(own(pk_device_release, pk_device_open, selector), std::move(name));
}

std::string native_code(const std::string& source, const std::string& target) {
  const pk_source file{.name = "kernel.cu", .text = source.c_str()};
  const char* const target_name = target.c_str();
  const auto blob = own(pk_blob_release, pk_compile, &file, 1, nullptr, &target_name, 1, PK_FORMAT_NATIVE);
  const void* data = nullptr;
  uint64_t size = 0;
  check(pk_blob_get_data(blob.get(), &data, &size));
  return {static_cast<const char*>(data), size};
}

}  // namespace pk::bench

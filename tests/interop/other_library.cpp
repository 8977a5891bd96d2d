#include "other_library.hpp"

#include <thread>

namespace pk::test::interop {
namespace {

const char* either(const char* cuda, const char* hip) { return backend_is("cuda") ? cuda : hip; }

void make_current() {
  const pk_native_device native = native_of(device());
  call(either("cuCtxSetCurrent", "hipSetDevice"), backend_is("cuda") ? native.context : native.device);
}

constexpr const char* source = R"(
extern "C" __global__ void gated_set(volatile unsigned* flag, unsigned* out, unsigned long long value) {
  for (unsigned long long round = 0; round < MOST_ROUNDS && *flag == 0; ++round) {}
  *out = value;
}
extern "C" __global__ void copy_word(unsigned* out, const unsigned* in) { *out = *in; }
extern "C" __global__ void mirror(unsigned* out, const unsigned* in) {
  out[blockIdx.x] = in[gridDim.x - 1 - blockIdx.x] * 3 + 1;
})";

void* load_foreign_module() {
  pk_blob code = nullptr;
  void* module = nullptr;
  ok(pk_module_get_code(shared_kernels().get(), PK_FORMAT_NATIVE, &code));
  static const std::string kept = take_blob(code);
  call(either("cuModuleLoadData", "hipModuleLoadData"), &module, kept.c_str());
  return module;
}

void* foreign_kernel(const char* name) {
  make_current();
  static void* const module = load_foreign_module();
  void* function = nullptr;
  call(either("cuModuleGetFunction", "hipModuleGetFunction"), &function, module, name);
  return function;
}

}  // namespace

void* driver_function(const char* name) {
  for (const char* library : {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6", "libze_loader.so.1"}) {
    void* loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    if (void* function = loaded != nullptr ? dlsym(loaded, name) : nullptr) return function;
  }
  throw std::runtime_error(std::string("no loaded driver has ") + name);
}

pk_native_device native_of(pk_device of) {
  pk_native_device native{.struct_size = sizeof native};
  ok(pk_device_get_native(of, &native));
  return native;
}

pk_stream stream_of(pk_queue queue) {
  pk_stream stream = 0;
  ok(pk_queue_get_stream(queue, &stream));
  return stream;
}

Stream::Stream() {
  constexpr unsigned non_blocking = 1;
  make_current();
  call(either("cuStreamCreate", "hipStreamCreateWithFlags"), &stream_, non_blocking);
}

Stream::~Stream() {
  reinterpret_cast<int (*)(pk_stream)>(driver_function(either("cuStreamDestroy_v2", "hipStreamDestroy")))(stream_);
}

Memory::Memory(uint64_t size) {
  if (has_streams()) {
    make_current();
    call(either("cuMemAlloc_v2", "hipMalloc"), &address_, size);
  } else {
    on_host_.resize(size / sizeof(uint32_t));
    address_ = reinterpret_cast<uintptr_t>(on_host_.data());
  }
}

Memory::~Memory() {
  pk_device_wait(device());
  if (on_host_.empty())
    reinterpret_cast<int (*)(uint64_t)>(driver_function(either("cuMemFree_v2", "hipFree")))(address_);
}

// Vulkan does not promise that a running kernel sees the host's writes, and NVIDIA's doesn't. There the gate opens by
// itself, after the better part of a second.
const Module& shared_kernels() {
  const bool is_blind = backend_is("vulkan") && device_info().kind != PK_DEVICE_SOFTWARE;
  static const Module module(source, {.defines = {is_blind ? "MOST_ROUNDS=(1 << 22)" : "MOST_ROUNDS=~0ull"}});
  return module;
}

void launch_on(pk_stream stream, const char* name, uint32_t blocks, std::vector<uint64_t> arguments) {
  size_t size = arguments.size() * sizeof(uint64_t);
  // Both drivers take packed arguments as a list of tags and values, which they end differently.
  const std::array<uintptr_t, 5> extra{1, reinterpret_cast<uintptr_t>(arguments.data()), 2,
                                       reinterpret_cast<uintptr_t>(&size), backend_is("cuda") ? 0U : 3U};
  call(either("cuLaunchKernel", "hipModuleLaunchKernel"), foreign_kernel(name), blocks, 1U, 1U, 1U, 1U, 1U, 0U, stream,
       nullptr, extra.data());
}

// A driver may wait for the device when it loads a kernel, so that happens before the gate closes.
Gate::Gate() : buffer_(make_buffer(sizeof(uint32_t), PK_MEMORY_PINNED)) {
  for (const char* name : {"gated_set", "copy_word"}) {
    shared_kernels().kernel(name);
    if (has_streams()) foreign_kernel(name);
  }
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer_.get(), &info));
  flag_ = new (info.host) std::atomic<uint32_t>(0);
}

Gate::~Gate() {
  if (opener_.valid()) opener_.wait();
  open();
  pk_device_wait(device());
}

void Gate::set_on(pk_queue queue, pk_buffer buffer, uint32_t value) const {
  enqueue(queue, shared_kernels().kernel("gated_set").get(), {1, 1}, pk_arg_address(address_of(buffer_.get())), buffer,
          uint64_t{value});
}

void Gate::set_on(pk_stream stream, uint64_t address, uint32_t value) const {
  launch_on(stream, "gated_set", 1, {address_of(buffer_.get()), address, value});
}

void Gate::open_soon() {
  opener_ = std::async(std::launch::async, [this] {
    linger();
    open();
  });
}

Owned<pk_buffer> borrow(uint64_t address, uint64_t size, uint64_t flags, Returns& returns, pk_queue on) {
  const pk_borrowed_memory memory{sizeof memory, flags, address, size, Returns::count, &returns};
  pk_buffer buffer = nullptr;
  ok(pk_buffer_import(on, &memory, &buffer));
  return {buffer, pk_buffer_release};
}

void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

}  // namespace pk::test::interop

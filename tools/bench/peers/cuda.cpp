// The CUDA driver, used as directly as it can be.
#include <cuda.h>

#include <map>

#include "peers/library.hpp"
#include "peers/peers.hpp"

#define PK_CUDA(function, ...) check(PK_LOADED(function)(__VA_ARGS__), #function)

namespace pk::bench {
namespace {

const Library& library() {
  static const Library opened{"libcuda.so.1"};
  return opened;
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  throw DeviceLost(std::string(call) + " failed with CUDA error " + std::to_string(result));
}

CUdeviceptr address_of(const Memory& memory) { return reinterpret_cast<CUdeviceptr>(memory.get()); }

CUdevice find_device(const std::string& wanted) {
  PK_CUDA(cuInit, 0);
  int count = 0;
  PK_CUDA(cuDeviceGetCount, &count);
  for (int index = 0; index < count; ++index) {
    CUdevice device = 0;
    std::array<char, 256> name{};
    PK_CUDA(cuDeviceGet, &device, index);
    PK_CUDA(cuDeviceGetName, name.data(), name.size(), device);
    if (name.data() == wanted) return device;
  }
  throw std::runtime_error("CUDA has no device named " + wanted);
}

class CudaLaunch final : public Launch {
 public:
  CudaLaunch(CUstream stream, CUfunction function, const Call& call)
      : stream_(stream), function_(function), shape_(call.shape), arguments_(call.arguments) {
    for (Argument& argument : arguments_) {
      if (argument.memory) argument.value.value = address_of(argument.memory);
      pointers_.push_back(const_cast<void*>(argument.bytes()));
    }
  }

  void enqueue() override {
    PK_CUDA(cuLaunchKernel, function_, shape_.grid[0], shape_.grid[1], shape_.grid[2], shape_.block[0], shape_.block[1],
            shape_.block[2], 0, stream_, pointers_.data(), nullptr);
  }

  uint32_t suggest_block_size() override {
    int blocks = 0;
    int block_threads = 0;
    PK_CUDA(cuOccupancyMaxPotentialBlockSize, &blocks, &block_threads, function_, nullptr, 0, 0);
    return block_threads;
  }

  Action record(uint32_t count) override {
    CUgraph graph = nullptr;
    CUgraphExec instance = nullptr;
    PK_CUDA(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    for (uint32_t step = 0; step < count; ++step) enqueue();
    PK_CUDA(cuStreamEndCapture, stream_, &graph);
    PK_CUDA(cuGraphInstantiateWithFlags, &instance, graph, 0);
    PK_CUDA(cuGraphDestroy, graph);
    const std::shared_ptr<CUgraphExec_st> owner(instance, PK_LOADED(cuGraphExecDestroy));
    return [owner, stream = stream_] { PK_CUDA(cuGraphLaunch, owner.get(), stream); };
  }

 private:
  CUstream stream_;
  CUfunction function_;
  Shape shape_;
  std::vector<Argument> arguments_;
  std::vector<void*> pointers_;
};

// Its context and modules last as long as the process.
class Cuda final : public Runtime {
 public:
  Cuda(CUdevice device, std::string name, CudaCompiler compiler)
      : Runtime(std::move(name)), device_(device), compiler_(std::move(compiler)) {
    PK_CUDA(cuDevicePrimaryCtxRetain, &context_, device);
    PK_CUDA(cuCtxSetCurrent, context_);
    PK_CUDA(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  }
  Cuda(const Cuda&) = delete;
  Cuda& operator=(const Cuda&) = delete;
  ~Cuda() override { PK_LOADED(cuStreamDestroy)(stream_); }

  std::unique_ptr<Launch> bind(const Call& call) override {
    CUmodule& module = modules_[call.file];
    if (module == nullptr) module = load(kernel_source(call.file + ".cu"));
    return std::make_unique<CudaLaunch>(stream_, find_kernel(module, call.kernel), call);
  }

  void wait() override { PK_CUDA(cuStreamSynchronize, stream_); }

  Memory allocate(uint64_t size) override {
    const auto free = [stream = stream_](void* address) {
      PK_LOADED(cuMemFreeAsync)(reinterpret_cast<CUdeviceptr>(address), stream);
    };
    return {reinterpret_cast<void*>(take_from_pool(size)), free};
  }

  void write(const Memory& memory, const void* source, uint64_t size) override {
    PK_CUDA(cuMemcpyHtoDAsync, address_of(memory), source, size, stream_);
  }

  // A copy to pageable memory returns only once it is done.
  void read(const Memory& memory, uint64_t offset, void* destination, uint64_t size) override {
    PK_CUDA(cuMemcpyDtoHAsync, destination, address_of(memory) + offset, size, stream_);
  }

  void copy(const Memory& destination, uint64_t offset, const Memory& source, uint64_t size) override {
    PK_CUDA(cuMemcpyDtoDAsync, address_of(destination) + offset, address_of(source), size, stream_);
  }

  uint64_t address(const Memory& memory) override { return address_of(memory); }
  void allocate_and_free(uint64_t size) override { PK_CUDA(cuMemFreeAsync, take_from_pool(size), stream_); }

  uint64_t device_memory_in_use() override {
    size_t free = 0;
    size_t total = 0;
    PK_CUDA(cuMemGetInfo, &free, &total);
    return total - free;
  }

  void wait_for_device() override { check(PK_LOADED(cuCtxSynchronize)(), "cuCtxSynchronize"); }
  bool is_idle() override { return PK_LOADED(cuStreamQuery)(stream_) == CUDA_SUCCESS; }

  void notify(Action& action) override {
    const auto call = [](void* context) { (*static_cast<Action*>(context))(); };
    PK_CUDA(cuLaunchHostFunc, stream_, call, &action);
  }

  void compile(const std::string& source, const std::string& kernel) override { find_kernel(load(source), kernel); }
  std::unique_ptr<Runtime> with_another_queue() override { return std::make_unique<Cuda>(device_, name(), compiler_); }
  void enter_thread() override { PK_CUDA(cuCtxSetCurrent, context_); }

 private:
  CUdeviceptr take_from_pool(uint64_t size) {
    // By default each wait empties the pool, which would make this side look slow.
    if (!keeps_pool_) {
      CUmemoryPool pool = nullptr;
      uint64_t threshold = UINT64_MAX;
      PK_CUDA(cuDeviceGetDefaultMemPool, &pool, device_);
      PK_CUDA(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
      keeps_pool_ = true;
    }
    CUdeviceptr address = 0;
    PK_CUDA(cuMemAllocAsync, &address, size, stream_);
    return address;
  }

  CUmodule load(const std::string& source) {
    int major = 0;
    int minor = 0;
    PK_CUDA(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    PK_CUDA(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_);
    CUmodule module = nullptr;
    PK_CUDA(cuModuleLoadData, &module, compiler_(source, "sm_" + std::to_string(major * 10 + minor)).c_str());
    return module;
  }

  static CUfunction find_kernel(CUmodule module, const std::string& kernel) {
    CUfunction function = nullptr;
    PK_CUDA(cuModuleGetFunction, &function, module, kernel.c_str());
    return function;
  }

  CUdevice device_;
  CudaCompiler compiler_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  bool keeps_pool_ = false;
  std::map<std::string, CUmodule> modules_;
};

}  // namespace

std::unique_ptr<Runtime> open_cuda(const std::string& device_name, std::string name, CudaCompiler compiler) {
  return std::make_unique<Cuda>(find_device(device_name), std::move(name), std::move(compiler));
}

}  // namespace pk::bench

// Launches, and the attributes and occupancy of kernels.
#include <array>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/properties.hpp"

using namespace pk::cudart;

namespace {

struct Configuration {
  dim3 grid, block;
  size_t shared_size;
  cudaStream_t stream;
};

// A kernel's arguments are evaluated after its <<< >>>, and may launch others.
struct PendingLaunches {
  std::array<Configuration, 32> stack;
  size_t depth;
};

constinit thread_local PendingLaunches pending{};

std::shared_ptr<Kernel> kernel_here(const void* stub) { return find_kernel(stub, current_device()); }

bool changes_only_speed(cudaLaunchAttributeID id) {
  return id == cudaLaunchAttributeIgnore || id == cudaLaunchAttributePriority ||
         id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributeProgrammaticStreamSerialization;
}

uint32_t resident_blocks(const Kernel& kernel, int block_threads, size_t shared_size) {
  require(block_threads > 0, "a block needs threads");
  uint32_t blocks = 0;
  if (shared_size > kernel.dynamic_shared_limit) return blocks;
  kernel.device.check(pk_kernel_get_occupancy(kernel.handle.get(), block_threads, shared_size, &blocks));
  return blocks;
}

void launch_kernel(const void* kernel, const Configuration& given, void** arguments, bool is_cooperative) {
  const StreamRef runner = find_stream(given.stream);
  require(runner->device.ordinal == current_ordinal(), "the stream is not of the current device",
          cudaErrorInvalidResourceHandle);
  const std::shared_ptr<Kernel> found = find_kernel(kernel, runner->device);
  pk_launch_config config = configure(*found, given.grid, given.block, given.shared_size);
  set_cooperative(*found, config, is_cooperative);
  if (is_captured(*runner)) return submit(runner, Launch(found, config, arguments));
  launch(*runner, *found, config, arguments);
}

}  // namespace

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream) {
  return api([&] {
    require(pending.depth < pending.stack.size(), "launches are nested too deeply in each other's arguments");
    pending.stack[pending.depth++] = {grid, block, shared_size, stream};
  });
}

// A kernel that is called without <<< >>> gets an empty grid, which its launch refuses.
extern "C" PK_API cudaError_t pk___cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_size,
                                                            cudaStream_t* stream) {
  const Configuration top = pending.depth != 0 ? pending.stack[--pending.depth] : Configuration{.grid = 0};
  *grid = top.grid;
  *block = top.block;
  *shared_size = top.shared_size;
  *stream = top.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_size,
                             cudaStream_t stream) {
  return api([&] { launch_kernel(kernel, {grid, block, shared_size, stream}, arguments, false); });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_size,
                                        cudaStream_t stream) {
  return api([&] { launch_kernel(kernel, {grid, block, shared_size, stream}, arguments, true); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return api([&] {
    const auto& [grid, block, shared_size, stream, attributes, count] = required(config);
    bool is_cooperative = false;
    for (const cudaLaunchAttribute& attribute : required_array(attributes, count)) {
      if (attribute.id == cudaLaunchAttributeCooperative) {
        is_cooperative = attribute.val.cooperative != 0;
      } else {
        require(changes_only_speed(attribute.id), "the launch attribute is not supported", cudaErrorNotSupported);
      }
    }
    launch_kernel(kernel, {grid, block, shared_size, stream}, arguments, is_cooperative);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api([&] {
    const std::shared_ptr<Kernel> found = kernel_here(kernel);
    pk_kernel_resources resources{.struct_size = sizeof resources};
    found->device.check(pk_kernel_get_resources(found->handle.get(), &resources));
    required(attributes) = {.sharedSizeBytes = found->info.static_shared_size,
                            .constSizeBytes = resources.constant_size,
                            .localSizeBytes = resources.local_size,
                            .maxThreadsPerBlock = static_cast<int>(found->info.max_block_threads),
                            .numRegs = static_cast<int>(resources.registers),
                            .ptxVersion = found->architecture,
                            .binaryVersion = architecture_of(found->device),
                            .maxDynamicSharedSizeBytes = static_cast<int>(found->dynamic_shared_limit),
                            .preferredShmemCarveout = found->carveout};
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api([&] {
    const std::shared_ptr<Kernel> found = kernel_here(kernel);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(static_cast<uint32_t>(value) <= found->info.max_dynamic_shared_size, "the device has less shared memory");
      found->dynamic_shared_limit = value;
    } else {
      require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout, "there is no such attribute");
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
              "it is not a percentage");
      found->carveout = value;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return api([&] {
    kernel_here(kernel);
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual, "there is no such preference");
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig banks) {
  const cudaError_t error = api([&] { kernel_here(kernel); });
  return error != cudaSuccess ? error : cudaDeviceSetSharedMemConfig(banks);
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return api([&] { required(name) = kernel_here(kernel)->symbol; });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block_threads,
                                                          size_t shared_size) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_threads, shared_size, 0);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int block_threads,
                                                                   size_t shared_size, unsigned flags) {
  return api([&] {
    require(flags <= cudaOccupancyDisableCachingOverride, "there is no such flag");
    required(blocks) = resident_blocks(*kernel_here(kernel), block_threads, shared_size);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_size, const void* kernel, int blocks,
                                                      int block_threads) {
  return api([&] {
    const std::shared_ptr<Kernel> found = kernel_here(kernel);
    const auto fits = [&](size_t size) {
      return static_cast<int>(resident_blocks(*found, block_threads, size)) >= blocks;
    };
    require(blocks > 0 && fits(0), "a multiprocessor can't run that many blocks");
    size_t size = 0;
    for (size_t step = size_t{1} << 30; step != 0; step /= 2) {
      if (fits(size + step)) size += step;
    }
    required(shared_size) = size;
  });
}

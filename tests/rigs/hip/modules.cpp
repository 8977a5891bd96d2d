// Modules, functions and launches.
#include <elf.h>
#include <polykern/detail/messages.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "rig.hpp"
#include "twin.hpp"

using namespace pk::hip_rig;

namespace {

struct Function : Object {
  Function(pk_plugin_module module, const Twin& image, const pk::format::Kernel& source)
      : padded_size(source.argument_size),
        twin_fields(source.launch_fields),
        fields(image.originals.at(&source - image.kernels.data()).launch_fields) {
    const pk_plugin_kernel_desc desc{.struct_size = sizeof desc,
                                     .symbol = source.symbol.c_str(),
                                     .name = source.symbol.c_str(),
                                     .flags = source.flags,
                                     .argument_size = source.argument_size,
                                     .static_shared_size = source.static_shared_size};
    check(executor().table->kernel_create(module, &desc, &kernel, &info));
    if (source.max_block_threads != 0)
      info.max_block_threads = std::min(info.max_block_threads, source.max_block_threads);
    for (const auto& parameter : source.parameters) {
      parameters.push_back(
          {static_cast<uint32_t>(parameter.offset), static_cast<uint32_t>(image.types[parameter.type].size)});
      size = parameters.back().offset + parameters.back().size;
    }
    for (const uint32_t offset : fields) {
      if (offset != pk::format::none) size = std::max(size, offset + sizeof(uint64_t));
    }
  }
  ~Function() override { executor().table->kernel_destroy(kernel); }

  pk_plugin_kernel kernel = nullptr;
  pk_plugin_kernel_info info{.struct_size = sizeof info};
  std::vector<pk_plugin_parameter> parameters;
  size_t size = 0;
  uint32_t padded_size;
  std::vector<uint32_t> twin_fields;
  std::vector<uint32_t> fields;
};

struct Module : Object {
  explicit Module(Twin image) : twin(std::move(image)) {
    check(executor().table->module_load(executor().device, twin.codes[0].c_str(), twin.codes[0].size(), &module));
  }
  ~Module() override {
    functions.clear();
    for (const uint64_t address : variables) forget_memory(address);
    executor().table->module_unload(module);
  }

  Twin twin;
  pk_plugin_module module = nullptr;
  std::map<std::string, Function> functions;
  std::set<uint64_t> variables;
};

void require_valid_shape(const hipKernelNodeParams& launch, const Function& function) {
  const auto [x, y, z] = launch.gridDim;
  const uint64_t threads = uint64_t{launch.blockDim.x} * launch.blockDim.y * launch.blockDim.z;
  require(x != 0 && y != 0 && z != 0 && threads != 0, "a launch must not be empty");
  require(x <= INT32_MAX && y <= 65536 && z <= 65536 && uint64_t{x} * launch.blockDim.x <= UINT32_MAX,
          "a grid must fit a dispatch packet");
  require(threads <= function.info.max_block_threads, "a block must fit the kernel's bounds");
  require(uint64_t{launch.sharedMemBytes} + function.info.static_shared_size <= shared_size, "shared memory must fit");
}

// Only the CPU's code checks its stack. Where AMD's has no fault record, the twin gets one that is taken.
std::vector<std::max_align_t> for_twin(const Function& function, const std::vector<std::max_align_t>& given) {
  static pk::detail::FaultRecord taken{.claimed = 1};
  std::vector<std::max_align_t> moved = given;
  for (size_t field = 0; field < function.twin_fields.size(); ++field) {
    auto value = reinterpret_cast<uint64_t>(&taken);
    if (const uint32_t offset = function.fields[field]; offset != pk::format::none)
      std::memcpy(&value, reinterpret_cast<const std::byte*>(given.data()) + offset, sizeof value);
    if (const uint32_t offset = function.twin_fields[field]; offset != pk::format::none)
      std::memcpy(reinterpret_cast<std::byte*>(moved.data()) + offset, &value, sizeof value);
  }
  return moved;
}

// AMD's runtime reads every parameter, whatever size it is given.
std::vector<std::max_align_t> capture_arguments(const hipKernelNodeParams& launch, const Function& function) {
  std::vector<std::max_align_t> arguments(
      std::max<size_t>(function.size, function.padded_size) / sizeof(std::max_align_t) + 1);
  require(launch.kernelParams == nullptr, "the stand-in knows only packed arguments");
  if (function.size == 0) return arguments;
  void** const extra = launch.extra;
  require(extra != nullptr && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
              extra[4] == HIP_LAUNCH_PARAM_END,
          "`extra` must hold the buffer, its size and the end, in that order");
  require(*static_cast<size_t*>(extra[3]) >= function.size, "the buffer must hold every parameter");
  std::memcpy(arguments.data(), extra[1], function.size);
  return arguments;
}

// The stand-in can't tell which accesses are atomic, so it takes each for one.
void require_working_atomics(std::span<const std::byte> arguments) {
  if (current_device() != device_without_atomics) return;
  for (; arguments.size() >= sizeof(uint64_t); arguments = arguments.subspan(sizeof(uint64_t))) {
    uint64_t word = 0;
    std::memcpy(&word, arguments.data(), sizeof word);
    require(!is_fine_grained(word), "without PCIe atomics, a kernel's atomics on fine-grained memory do nothing");
  }
}

}  // namespace

Command pk::hip_rig::launch_command(const hipKernelNodeParams& launch) {
  require_valid_shape(launch, use<Function>(launch.func));
  return [launch, arguments = capture_arguments(launch, use<Function>(launch.func))](pk_plugin_queue queue) {
    const auto& function = use<Function>(launch.func);
    require_working_atomics(std::as_bytes(std::span(arguments)).first(function.size));
    const std::vector<std::max_align_t> moved = for_twin(function, arguments);
    const pk_plugin_launch forwarded{.struct_size = sizeof forwarded,
                                     .kernel = function.kernel,
                                     .grid = {launch.gridDim.x, launch.gridDim.y, launch.gridDim.z},
                                     .block = {launch.blockDim.x, launch.blockDim.y, launch.blockDim.z},
                                     .dynamic_shared_size = launch.sharedMemBytes,
                                     .argument_size = function.padded_size,
                                     .arguments = moved.data(),
                                     .parameters = function.parameters.data(),
                                     .parameter_count = static_cast<uint32_t>(function.parameters.size())};
    check(executor().table->queue_launch(queue, &forwarded));
  };
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call([&] {
    require(std::memcmp(image, ELFMAG, SELFMAG) == 0, "the stand-in knows only bare code objects");
    auto twin = find_twin(image);
    if (!twin) throw Refusal{hipErrorInvalidImage};
    *module = handle_of<hipModule_t>(new Module(*std::move(twin)));
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return call([&] {
    wait_for_device();
    delete &use<Module>(module);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call([&] {
    auto& owner = use<Module>(module);
    const auto source = std::ranges::find(owner.twin.kernels, name, &pk::format::Kernel::symbol);
    if (source == owner.twin.kernels.end()) throw Refusal{hipErrorNotFound};
    *function =
        handle_of<hipFunction_t>(&owner.functions.try_emplace(name, owner.module, owner.twin, *source).first->second);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module, const char* name) {
  return call([&] {
    pk_plugin_memory memory{};
    check(executor().table->module_find_variable(use<Module>(module).module, name, &memory, size));
    remember_memory(variable_memory, memory, *size);
    use<Module>(module).variables.insert(memory.address);
    *address = reinterpret_cast<hipDeviceptr_t>(memory.address);
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return call([&] {
    const pk_plugin_kernel_info& info = use<Function>(function).info;
    const std::map<hipFunction_attribute, uint32_t> known{
        {HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, info.max_block_threads},
        {HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, info.static_shared_size},
        {HIP_FUNC_ATTRIBUTE_NUM_REGS, 0},
        {HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0},
        {HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 0}};
    require(known.contains(attribute), "the stand-in must know the attribute");
    *value = static_cast<int>(known.at(attribute));
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block_threads,
                                                              size_t dynamic_shared_size) {
  return call([&] {
    require(block_threads > 0, "a block must have threads");
    const size_t shared = std::max<size_t>(use<Function>(function).info.static_shared_size + dynamic_shared_size, 1);
    // Each thread of the CPU's holds one block.
    *blocks = std::min({unit_threads / block_threads, static_cast<int>(shared_size / shared), 1});
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* block_threads, hipFunction_t function,
                                                   size_t /*dynamic_shared_size*/, int limit) {
  return call([&] {
    use<Function>(function);
    // Like AMD's, it ignores the kernel's own bound, and rounds the limit up to whole waves.
    constexpr int wave = 64;
    *block_threads = limit <= 0 ? 1024 : (limit + wave - 1) / wave * wave;
    *blocks = static_cast<int>(executor().info.compute_units);
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                 hipStream_t stream, void** parameters, void** extra) {
  return call([&] {
    enqueue(stream, launch_command(
                        {{block_x, block_y, block_z}, extra, function, {grid_x, grid_y, grid_z}, parameters, shared}));
  });
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                            hipStream_t stream, void** parameters) {
  return call([&] {
    if (uint64_t{grid_x} * grid_y * grid_z > executor().info.compute_units)
      throw Refusal{hipErrorCooperativeLaunchTooLarge};
    const auto& function = use<Function>(handle);
    size_t size = function.size;
    std::vector<std::byte> packed(size);
    for (const auto [offset, length] : function.parameters) std::memcpy(&packed[offset], *parameters++, length);
    for (const uint32_t offset : function.fields) {
      if (offset != pk::format::none) std::memcpy(&packed[offset], *parameters++, sizeof(uint64_t));
    }
    std::array<void*, 5> extra{HIP_LAUNCH_PARAM_BUFFER_POINTER, packed.data(), HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                               HIP_LAUNCH_PARAM_END};
    enqueue(
        stream,
        launch_command({{block_x, block_y, block_z}, extra.data(), handle, {grid_x, grid_y, grid_z}, nullptr, shared}));
  });
}

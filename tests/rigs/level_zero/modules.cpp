// Modules and kernels. A native binary is the SPIR-V behind a tag.
#include <cstring>

#include "driver.hpp"
#include "level_zero/signature.hpp"
#include "pocl.hpp"
#include "spirv/validate.hpp"

namespace pk::rig {
namespace {

constexpr std::string_view native_tag = "test binary ";

struct Module : Object {
  explicit Module(std::string_view code) : binary(code, spv::ExecutionModelKernel, "kernel") {}

  spirv::Binary binary;
  std::shared_ptr<Context> context;
  bool adds_atomically_on_arc = false;
  bool reaches_large_buffers = false;
  pocl::Program program;
};

struct BuildLog : Object {
  std::string text;
};

struct Kernel : Object {
  std::shared_ptr<Module> module;
  pocl::Kernel compiled;
  std::vector<level_zero::Parameter> parameters;
  std::vector<pocl::Argument> arguments;
  uint32_t static_local_size = 0;
  std::array<size_t, 3> block{};
  ze_kernel_indirect_access_flags_t indirect = 0;
};

std::shared_ptr<Module> build(const Device& device, const ze_module_desc_t& desc) {
  std::string_view code(reinterpret_cast<const char*>(desc.pInputModule), desc.inputSize);
  if (desc.format == ZE_MODULE_FORMAT_NATIVE) {
    if (!code.starts_with(native_tag)) throw Outcome{ZE_RESULT_ERROR_INVALID_NATIVE_BINARY};
    code.remove_prefix(native_tag.size());
  } else {
    ++state().spirv_builds;
  }
  auto module = std::make_shared<Module>(code);
  spirv::validate(module->binary.words, SPV_ENV_UNIVERSAL_1_3);
  const auto& needs = module->binary.capabilities;
  require(!device.is_modest || !(needs.contains(spv::CapabilityFloat64) || needs.contains(spv::CapabilityInt64Atomics)),
          "a module needs what its device lacks", ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  const std::string_view flags = desc.pBuildFlags != nullptr ? desc.pBuildFlags : "";
  module->reaches_large_buffers = flags.find("-ze-opt-greater-than-4GB-buffer-required") != std::string_view::npos;
  if (device.is_arc) {
    module->binary.for_each(
        [&](const spirv::Instruction& in) { module->adds_atomically_on_arc |= in.opcode == spv::OpAtomicIAdd; });
  }
  return module;
}

bool is_simple(const spirv::Binary& binary) {
  std::map<spv::Op, size_t> counts;
  binary.for_each([&](const spirv::Instruction& instruction) { ++counts[instruction.opcode]; });
  return counts[spv::OpControlBarrier] <= 1 && counts[spv::OpBranchConditional] <= 8;
}

template <class Byte>
void give_bytes(std::string_view bytes, size_t* size, Byte* output) {
  require(output == nullptr || *size >= bytes.size(), "there is too little room for the answer");
  *size = bytes.size();
  if (output != nullptr) std::memcpy(output, bytes.data(), bytes.size());
}

// Takes each word of an argument that is an address in an allocation for a use of it.
void add_uses(const Kernel& kernel, const pocl::Argument& argument, Uses& uses) {
  for (size_t offset = 0; offset + 8 <= argument.bytes.size(); offset += 8) {
    const void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), &argument.bytes[offset], sizeof address);
    const auto allocation = allocation_at(address);
    if (!allocation) continue;
    require(argument.kind == pocl::Argument::Kind::pointer || (kernel.indirect & allocation->kind) != 0,
            "a kernel is given an address inside a value, without indirect access to its kind of memory");
    require(allocation->size <= UINT32_MAX || kernel.module->reaches_large_buffers,
            "a kernel is given a buffer over 4 GiB, and was not built for that");
    uses.push_back(allocation);
  }
}

}  // namespace

std::function<void()> prepare_launch(ze_kernel_handle_t handle, const ze_group_count_t& grid, const Context& context,
                                     Uses& uses) {
  const auto kernel = find<Kernel>(handle);
  require(kernel->module->context.get() == &context, "a kernel is of another context than its list");
  require(kernel->block[0] != 0, "a kernel is launched without a group size");
  require(grid.groupCountX != 0 && grid.groupCountY != 0 && grid.groupCountZ != 0, "a grid is empty");
  // Intel's hardware walks first along the axes whose sizes are powers of two, and its compiler may choose an order
  // too.
  require(!kernel->module->binary.capabilities.contains(spv::CapabilitySubgroupDispatch) ||
              kernel->block[1] * kernel->block[2] == 1,
          "a kernel that uses subgroups has a group of several rows, whose subgroups may hold any of its threads");
  size_t local_size = kernel->static_local_size;
  size_t argument_size = 0;
  for (const pocl::Argument& argument : kernel->arguments) {
    require(!argument.bytes.empty(), "a kernel is launched before all its arguments are set");
    const bool is_local = argument.kind == pocl::Argument::Kind::local;
    (is_local ? local_size : argument_size) += argument.bytes.size();
    if (!is_local) add_uses(*kernel, argument, uses);
  }
  require(local_size <= Device::max_local_size, "a launch is past maxSharedLocalMemory");
  require(argument_size <= Device::max_argument_size, "a launch is past maxArgumentsSize");
  const auto is_of_host = [](const auto& use) {
    return dynamic_cast<const Allocation&>(*use).kind == ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
  };
  require(!kernel->module->adds_atomically_on_arc || uses.empty() || !std::ranges::all_of(uses, is_of_host),
          "a kernel with atomics is given nothing but host allocations, on which the device has none");
  uses.push_back(kernel);
  return [compiled = kernel->compiled, arguments = kernel->arguments, block = kernel->block, grid] {
    try {
      pocl::run(compiled, arguments, {grid.groupCountX, grid.groupCountY, grid.groupCountZ}, block);
    } catch (const std::exception& error) {
      complain(error.what());
    }
  };
}

PK_RIG_TABLE(Module, ze_module_dditable_t) {
  set(table.pfnCreate, [](auto context, auto device, auto* desc, auto* handle, auto* log_handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_MODULE_DESC);
    auto log = std::make_shared<BuildLog>();
    if (log_handle != nullptr) publish(log_handle, log);
    const auto module = build(*device_in(context, device), *desc);
    module->context = find<Context>(context);
    try {
      module->program = pocl::build(module->binary.bytes(), is_simple(module->binary));
    } catch (const std::runtime_error& error) {
      log->text = error.what();
      throw Outcome{ZE_RESULT_ERROR_MODULE_BUILD_FAILURE};
    }
    publish(handle, module);
  });
  set(table.pfnDestroy, [](auto module) { destroy<Module>(module); });
  set(table.pfnGetNativeBinary, [](auto module, size_t* size, uint8_t* output) {
    give_bytes(std::string(native_tag).append(find<Module>(module)->binary.bytes()), size, output);
  });
  // OpenCL has no way to ask for a variable's address.
  set(table.pfnGetGlobalPointer, [](auto...) { throw Outcome{ZE_RESULT_ERROR_INVALID_GLOBAL_NAME}; });
}

PK_RIG_TABLE(ModuleBuildLog, ze_module_build_log_dditable_t) {
  set(table.pfnDestroy, [](auto log) { destroy<BuildLog>(log); });
  set(table.pfnGetString,
      [](auto log, size_t* size, char* output) { give_bytes(find<BuildLog>(log)->text + '\0', size, output); });
}

PK_RIG_TABLE(Kernel, ze_kernel_dditable_t) {
  set(table.pfnCreate, [](auto module, auto* desc, auto* handle) {
    require_type(desc, ZE_STRUCTURE_TYPE_KERNEL_DESC);
    auto kernel = std::make_shared<Kernel>();
    kernel->module = find<Module>(module);
    kernel->parameters = level_zero::read_signature(kernel->module->binary, desc->pKernelName);
    kernel->arguments.resize(kernel->parameters.size());
    kernel->compiled = pocl::create_kernel(kernel->module->program, desc->pKernelName);
    kernel->static_local_size = pocl::local_size_of(kernel->compiled);
    publish(handle, kernel);
  });
  set(table.pfnDestroy, [](auto kernel) { destroy<Kernel>(kernel); });
  set(table.pfnGetProperties, [](auto handle, auto* properties) {
    require_type(properties, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
    const auto kernel = find<Kernel>(handle);
    *properties = {.stype = properties->stype,
                   .numKernelArgs = static_cast<uint32_t>(kernel->parameters.size()),
                   .maxSubgroupSize = 1,
                   .maxNumSubgroups = Device::max_group_size,
                   .localMemSize = kernel->static_local_size};
  });
  set(table.pfnSetIndirectAccess, [](auto kernel, auto flags) { find<Kernel>(kernel)->indirect = flags; });
  set(table.pfnSetGroupSize, [](auto kernel, size_t x, size_t y, size_t z) {
    require(x * y * z != 0 && x * y * z <= Device::max_group_size, "a group is empty or past maxTotalGroupSize",
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    find<Kernel>(kernel)->block = {x, y, z};
  });
  set(table.pfnSuggestMaxCooperativeGroupCount, [](auto kernel, uint32_t* count) {
    require(find<Kernel>(kernel)->block[0] != 0, "Intel's driver aborts if the kernel has no group size yet");
    *count = pocl::concurrent_groups();
  });
  set(table.pfnSetArgumentValue, [](auto handle, uint32_t index, size_t size, const void* value) {
    using Kind = pocl::Argument::Kind;
    const auto kernel = find<Kernel>(handle);
    require(index < kernel->parameters.size(), "an argument is past the kernel's last",
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
    const level_zero::Parameter& parameter = kernel->parameters[index];
    require(parameter.is_local() ? value == nullptr && size != 0 : value != nullptr && size == parameter.size,
            "an argument has not its parameter's size", ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
    const Kind kind = parameter.storage == spv::StorageClassMax ? Kind::value : Kind::pointer;
    kernel->arguments[index] = parameter.is_local() ? pocl::Argument{Kind::local, std::string(size, '\0')}
                                                    : pocl::Argument{kind, {static_cast<const char*>(value), size}};
  });
}

}  // namespace pk::rig

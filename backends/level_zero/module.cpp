#include "module.hpp"

#include <fmt/core.h>

#include "atomic_targets.hpp"
#include "signature.hpp"
#include "spirv/validate.hpp"

namespace pk::level_zero {
namespace {

Owned<ze_kernel_handle_t> kernel_in(ze_module_handle_t module, const std::string& symbol) {
  const ze_kernel_desc_t named{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = symbol.c_str()};
  ze_kernel_handle_t created = nullptr;
  PK_ZE(zeKernelCreate, module, &named, &created);
  Owned<ze_kernel_handle_t> kernel(created, api.zeKernelDestroy);
  PK_ZE(zeKernelSetIndirectAccess, created,
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
            ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  return kernel;
}

}  // namespace

Module::Module(const Context& context, std::string_view code)
    : context_(context), binary_(code, spv::ExecutionModelKernel, "kernel") {}

std::vector<std::string> Module::kernel_symbols() {
  treat_as_native();
  return binary_.symbols();
}

plugin::Module::Variable Module::find_variable(const char* symbol) {
  treat_as_native();
  check_features(fmt::format("the module of {}", symbol));
  size_t size = 0;
  void* pointer = nullptr;
  const ze_result_t result = api.zeModuleGetGlobalPointer(built(), symbol, &size, &pointer);
  // Older versions of Intel's driver give the second.
  if (result == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME || result == ZE_RESULT_ERROR_INVALID_ARGUMENT) {
    throw Error(PK_ERROR_NOT_FOUND, fmt::format("the module exports no variable {}", symbol));
  }
  check(result, "zeModuleGetGlobalPointer");
  return {{.address = reinterpret_cast<uintptr_t>(pointer)}, size};
}

std::unique_ptr<plugin::Kernel> Module::create_kernel(const pk_plugin_kernel_desc& desc) {
  binary_.find(desc.symbol);
  check_features(fmt::format("kernel {}", desc.name));
  if (!(desc.flags & PK_KERNEL_COMPILED)) treat_as_native();
  return std::make_unique<Kernel>(context_.adapter, *this, built(), binary_, desc);
}

void Module::check_features(const std::string& user) const {
  const auto need = [&](spv::Capability capability, ze_device_module_flag_t flag, const char* name) {
    if (!binary_.capabilities.contains(capability) || context_.adapter.has(flag)) return;
    throw Error(PK_ERROR_UNSUPPORTED,
                fmt::format("{} needs {}, which {} lacks", user, name, context_.adapter.properties.name),
                "use a narrower type, or another device or backend");
  };
  need(spv::CapabilityFloat64, ZE_DEVICE_MODULE_FLAG_FP64, "double precision");
  need(spv::CapabilityInt64Atomics, ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS, "64-bit atomics");
}

void Module::treat_as_native() {
  const std::scoped_lock lock(mutex_);
  // Intel's extensions are often newer than the validator, which would take them for damage.
  const auto is_intel = [](const std::string& extension) { return extension.starts_with("SPV_INTEL_"); };
  if (!is_native_ && std::ranges::none_of(binary_.extensions, is_intel)) {
    spirv::validate(binary_.words, SPV_ENV_UNIVERSAL_1_6);
  }
  is_native_ = true;
}

ze_module_handle_t Module::built() {
  const std::scoped_lock lock(mutex_);
  if (!handle_) handle_ = build_or_load(binary_.bytes(), is_native_);
  return handle_.get();
}

Owned<ze_module_handle_t> Module::build_as_one_row(const Block& block) const {
  return build_or_load(as_one_row(binary_, block), false);
}

Owned<ze_module_handle_t> Module::build_or_load(std::string_view spirv, bool exports_variables) const {
  // Without the first, the driver may address a buffer with 32-bit offsets.
  std::string flags = "-ze-opt-greater-than-4GB-buffer-required";
  if (context_.adapter.rounds_float_division()) flags += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (exports_variables) flags += " -ze-take-global-address";
  const std::string key = fmt::format("level_zero module {} {} {}", context_.adapter.identity(), flags, spirv);
  if (const auto stored = plugin::cache_load(key)) {
    try {
      return build(ZE_MODULE_FORMAT_NATIVE, *stored, flags);
    } catch (const Error& error) {
      plugin::host->log(fmt::format("rebuilding a cached module: {}", error.what()).c_str());
    }
  }
  auto module = build(ZE_MODULE_FORMAT_IL_SPIRV, spirv, flags);
  size_t size = 0;
  PK_ZE(zeModuleGetNativeBinary, module.get(), &size, nullptr);
  std::string native(size, '\0');
  PK_ZE(zeModuleGetNativeBinary, module.get(), &size, reinterpret_cast<uint8_t*>(native.data()));
  plugin::cache_store(key, native);
  return module;
}

Owned<ze_module_handle_t> Module::build(ze_module_format_t format, std::string_view code,
                                        const std::string& flags) const {
  const ze_module_desc_t desc{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                              .format = format,
                              .inputSize = code.size(),
                              .pInputModule = reinterpret_cast<const uint8_t*>(code.data()),
                              .pBuildFlags = flags.c_str()};
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t result = api.zeModuleCreate(context_.handle(), context_.adapter.device, &desc, &module, &log);
  const Owned<ze_module_build_log_handle_t> owned_log(log, api.zeModuleBuildLogDestroy);
  if (result == ZE_RESULT_SUCCESS) return {module, api.zeModuleDestroy};
  size_t size = 0;
  if (log != nullptr) api.zeModuleBuildLogGetString(log, &size, nullptr);
  std::vector<char> text(size + 1);
  if (size != 0) api.zeModuleBuildLogGetString(log, &size, text.data());
  fail(result, "zeModuleCreate", text.data());
}

Kernel::Kernel(const Adapter& adapter, const Module& source, ze_module_handle_t module, const spirv::Binary& binary,
               const pk_plugin_kernel_desc& desc)
    : adapter_(adapter),
      source_(source),
      symbol_(desc.symbol),
      flags_(desc.flags),
      static_shared_size_(desc.static_shared_size),
      handle_(kernel_in(module, symbol_)) {
  PK_ZE(zeKernelGetProperties, handle_.get(), &properties_);
  if (flags_ & PK_KERNEL_COMPILED) {
    local_index_ = 1;
  } else {
    read_native_parameters(binary, desc);
  }
  if (!adapter.has_pinned_atomics()) note_atomic_targets(binary);
}

void Kernel::note_atomic_targets(const spirv::Binary& binary) {
  const bool is_compiled = (flags_ & PK_KERNEL_COMPILED) != 0;
  for (const auto [parameter, offset] : find_atomic_targets(binary, symbol_, is_compiled)) {
    if (parameter == local_index_) continue;
    const uint32_t index = parameter - (local_index_ && parameter > *local_index_ ? 1 : 0);
    atomic_targets_.push_back(offset + (is_compiled ? 0 : parameters_.at(index).offset));
  }
}

void Kernel::refuse_pinned_atomics(const Context& context, const pk_plugin_launch& launch) const {
  for (const uint32_t offset : atomic_targets_) {
    void* address = nullptr;
    if (offset + sizeof address > launch.argument_size) continue;
    std::memcpy(static_cast<void*>(&address), static_cast<const std::byte*>(launch.arguments) + offset, sizeof address);
    if (address == nullptr) continue;
    ze_memory_allocation_properties_t memory{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    PK_ZE(zeMemGetAllocProperties, context.handle(), address, &memory, nullptr);
    if (memory.type != ZE_MEMORY_TYPE_HOST) continue;
    const std::span parameters(launch.parameters, launch.parameter_count);
    const auto later = std::ranges::upper_bound(parameters, offset, {}, &pk_plugin_parameter::offset);
    throw Error(PK_ERROR_UNSUPPORTED,
                fmt::format("argument {} is pinned memory that the kernel updates with atomics, which {} can't do",
                            later - parameters.begin() - 1, adapter_.properties.name),
                "pass device or shared memory");
  }
}

void Kernel::read_native_parameters(const spirv::Binary& binary, const pk_plugin_kernel_desc& desc) {
  uint32_t end = 0;
  for (const Parameter& parameter : read_signature(binary, desc.symbol)) {
    if (parameter.size == 0 || (parameter.is_local() && local_index_)) {
      throw Error(PK_ERROR_UNSUPPORTED,
                  fmt::format("kernel {} takes an image, a sampler or a second local pointer", desc.name),
                  "give it only values, global pointers and one local pointer");
    }
    if (parameter.is_local()) {
      local_index_ = parameters_.size();
    } else {
      parameters_.push_back({static_cast<uint32_t>(round_up(end, parameter.alignment)), parameter.size});
      end = parameters_.back().offset + parameter.size;
    }
  }
}

uint32_t Kernel::max_block_threads() const {
  // The driver's compiler may have chosen narrow subgroups, of which a block holds only so many.
  const uint32_t threads = properties_.maxSubgroupSize * properties_.maxNumSubgroups;
  return std::min({1024U, adapter_.compute.maxTotalGroupSize, threads != 0 ? threads : UINT32_MAX});
}

void Kernel::describe(pk_plugin_kernel_info& info) {
  info.max_block_threads = max_block_threads();
  info.static_shared_size = static_shared_size_ + properties_.localMemSize;
  info.parameters = parameters_.data();
  info.parameter_count = parameters_.size();
  info.knows_parameters = !(flags_ & PK_KERNEL_COMPILED);
}

plugin::Kernel::Suggestion Kernel::suggest_size(uint32_t dynamic_shared_size) {
  const ze_device_properties_t& device = adapter_.properties;
  const uint32_t required =
      properties_.requiredGroupSizeX * properties_.requiredGroupSizeY * properties_.requiredGroupSizeZ;
  const uint32_t threads = required != 0 ? required : std::min(256U, max_block_threads());
  const uint32_t unit_threads = device.numEUsPerSubslice * device.numThreadsPerEU * properties_.maxSubgroupSize;
  const uint32_t shared = std::max(1U, static_shared_size_ + properties_.localMemSize + dynamic_shared_size);
  const uint32_t per_unit = std::min(unit_threads / threads, adapter_.compute.maxSharedLocalMemory / shared);
  return {threads, std::max(1U, per_unit) * std::max(1U, device.numSlices * device.numSubslicesPerSlice)};
}

void Kernel::set_sizes(ze_kernel_handle_t kernel, const Block& block, uint32_t dynamic_shared_size) const {
  if (local_index_) {
    PK_ZE(zeKernelSetArgumentValue, kernel, *local_index_, std::max(16U, static_shared_size_ + dynamic_shared_size),
          nullptr);
  }
  PK_ZE(zeKernelSetGroupSize, kernel, block[0], block[1], block[2]);
}

uint32_t Kernel::cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) {
  if (!source_.context().runs_cooperative_kernels()) return 1;
  const std::scoped_lock lock(mutex_);
  set_sizes(handle_.get(), {block_threads, 1, 1}, dynamic_shared_size);
  uint32_t blocks = 0;
  PK_ZE(zeKernelSuggestMaxCooperativeGroupCount, handle_.get(), &blocks);
  return blocks;
}

ze_kernel_handle_t Kernel::as_one_row(const Block& block) {
  auto found = one_rows_.find(block);
  if (found == one_rows_.end()) {
    auto module = source_.build_as_one_row(block);
    auto kernel = kernel_in(module.get(), symbol_);
    found = one_rows_.emplace(block, OneRow{std::move(module), std::move(kernel)}).first;
  }
  return found->second.kernel.get();
}

void Kernel::append_to(ze_command_list_handle_t list, const pk_plugin_launch& launch, const void* copy) {
  const std::scoped_lock lock(mutex_);
  Block block = std::to_array(launch.block);
  ze_kernel_handle_t kernel = handle_.get();
  if ((flags_ & PK_KERNEL_USES_SUBGROUPS) && block[1] * block[2] > 1) {
    kernel = as_one_row(block);
    block = {block[0] * block[1] * block[2], 1, 1};
  }
  const auto set = [&](uint32_t index, size_t size, const void* value) {
    PK_ZE(zeKernelSetArgumentValue, kernel, index, size, value);
  };
  if (!(flags_ & PK_KERNEL_COMPILED)) {
    for (uint32_t index = 0; index < parameters_.size(); ++index) {
      const auto [offset, size] = parameters_[index];
      set(index + (local_index_ && index >= *local_index_ ? 1 : 0), size,
          static_cast<const std::byte*>(launch.arguments) + offset);
    }
  } else if (has_indirect_arguments() || launch.argument_size == 0) {
    set(0, sizeof copy, static_cast<const void*>(&copy));
  } else {
    set(0, launch.argument_size, launch.arguments);
  }
  set_sizes(kernel, block, launch.dynamic_shared_size);
  const ze_group_count_t grid{launch.grid[0], launch.grid[1], launch.grid[2]};
  if ((launch.flags & PK_LAUNCH_COOPERATIVE) != 0 && source_.context().runs_cooperative_kernels()) {
    PK_ZE(zeCommandListAppendLaunchCooperativeKernel, list, kernel, &grid, nullptr, 0, nullptr);
  } else {
    PK_ZE(zeCommandListAppendLaunchKernel, list, kernel, &grid, nullptr, 0, nullptr);
  }
}

}  // namespace pk::level_zero

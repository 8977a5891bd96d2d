#include "module.hpp"

#include <fmt/core.h>

#include <bit>

#include "residency.hpp"

namespace pk::vulkan {
namespace {

// Of each thread, as NVIDIA's driver states it; or the most that a thread can have.
uint32_t register_count(VkDevice device, VkPipeline pipeline) {
  constexpr uint32_t most = 255;
  const VkPipelineExecutableInfoKHR shader{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline, 0};
  for (const auto& statistic : enumerate<VkPipelineExecutableStatisticKHR>(
           [&](uint32_t* count, auto* items) {
             check(vkGetPipelineExecutableStatisticsKHR(device, &shader, count, items),
                   "reading a pipeline's statistics");
           },
           {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR})) {
    if (std::string_view(statistic.name) == "Register Count") return std::clamp<uint64_t>(statistic.value.u64, 1, most);
  }
  return most;
}

}  // namespace

Module::Module(const Context& context, std::string_view code)
    : context_(context), binary_(code, spv::ExecutionModelGLCompute, "compute shader") {}

std::vector<std::string> Module::kernel_symbols() {
  validate_once();
  return binary_.symbols();
}

plugin::Module::Variable Module::find_variable(const char* symbol) {
  throw Error(PK_ERROR_NOT_FOUND, fmt::format("the module has no variable {}: a Vulkan shader holds none", symbol));
}

std::unique_ptr<plugin::Kernel> Module::create_kernel(const pk_plugin_kernel_desc& desc) {
  binary_.find(desc.symbol);
  check_features(binary_, context_.adapter, desc.name);
  // Compiled code comes with a checksum, and validating it would slow every start.
  if (!(desc.flags & PK_KERNEL_COMPILED)) validate_once();
  return std::make_unique<Kernel>(context_, binary_, desc);
}

void Module::validate_once() {
  if (is_valid_) return;
  // A feature that is newer than the validator is then reported as missing, not as damage.
  check_features(binary_, context_.adapter, binary_.symbols().front());
  validate(binary_, context_.adapter);
  is_valid_ = true;
}

Kernel::Kernel(const Context& context, const spirv::Binary& binary, const pk_plugin_kernel_desc& desc)
    : context_(context), binary_(binary), symbol_(desc.symbol), flags_(desc.flags) {
  uint64_t push_size = 0;
  if (is_compiled()) {
    interface_ = {.parameters = std::nullopt, .static_shared_size = desc.static_shared_size};
    scratch_size_ = read_default(binary, scratch_size_constant);
    block_scratch_size_ = read_default(binary, block_scratch_size_constant);
    if (Uniforms::are_read_by(binary)) uniforms_.emplace(context, binary);
    push_size = (has_indirect_arguments() ? sizeof(uint64_t) : desc.argument_size) + sizeof(GridConstants);
  } else {
    interface_ = read_interface(binary, symbol_);
    if (binary.capabilities.contains(spv::CapabilityGroupNonUniform)) flags_ |= PK_KERNEL_USES_SUBGROUPS;
    for (const auto [offset, size] : interface_.parameters.value_or(std::vector<pk_plugin_parameter>())) {
      push_size = std::max(push_size, uint64_t{offset} + size);
    }
  }
  const auto limit = [&](uint64_t needed, uint32_t available, const char* what) {
    if (needed <= available) return;
    throw Error(PK_ERROR_OUT_OF_RANGE, fmt::format("kernel {} needs {} bytes of {}, and the device has {}", desc.name,
                                                   needed, what, available));
  };
  limit(push_size, context.adapter.push_size(), "push constants");
  limit(interface_.static_shared_size, context.adapter.limits().maxComputeSharedMemorySize, "shared memory");
}

void Kernel::describe(pk_plugin_kernel_info& info) {
  info.max_block_threads = context_.adapter.max_block_threads;
  info.static_shared_size = interface_.static_shared_size;
  if (!interface_.parameters) return;
  info.parameters = interface_.parameters->data();
  info.parameter_count = interface_.parameters->size();
  info.knows_parameters = 1;
}

plugin::Kernel::Suggestion Kernel::suggest_size(uint32_t dynamic_shared_size) {
  // Vulkan tells nothing of occupancy, so assume a typical GPU: 2,048 threads a unit, and 64 units.
  const Adapter& adapter = context_.adapter;
  const auto [x, y, z] = interface_.fixed_block;
  const uint32_t threads = x != 0 ? x * std::max(y, 1U) * std::max(z, 1U) : std::min(256U, adapter.max_block_threads);
  const uint32_t shared = std::max(1U, interface_.static_shared_size + dynamic_shared_size);
  const uint32_t per_unit = std::min(2048 / threads, 2 * adapter.limits().maxComputeSharedMemorySize / shared);
  return {threads, std::max(1U, per_unit) * (adapter.compute_units != 0 ? adapter.compute_units : 64)};
}

// Each size is a pipeline of its own. Eight steps to a doubling keep them few, and waste little.
uint32_t Kernel::shared_size_for(uint32_t dynamic_shared_size) const {
  const uint32_t room = context_.adapter.limits().maxComputeSharedMemorySize - interface_.static_shared_size;
  const uint32_t step = std::max(256U, std::bit_floor(dynamic_shared_size) / 8);
  return std::min<uint64_t>(round_up(std::max(dynamic_shared_size, 1U), step), room);
}

uint32_t Kernel::registers_for(const Block& shape) {
  const std::scoped_lock lock(mutex_);
  if (!registers_.contains(shape)) {
    const Constants constants{shape[0], shape[1], shape[2], shared_size_for(0), 0};
    registers_[shape] = register_count(context_.device(),
                                       build(constants, nullptr, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR).get());
  }
  return registers_[shape];
}

// With the registers that a block of `shape` takes.
uint32_t Kernel::resident_blocks(const Block& shape, uint32_t block_threads, uint32_t dynamic_shared_size) {
  const Adapter& adapter = context_.adapter;
  const uint32_t usual = usual_resident_blocks(adapter, block_threads);
  if (const uint64_t size = slot_size_for(block_threads))
    return std::min(usual, Scratch::slots_for(adapter, size, usual));
  if (!adapter.is_nvidia() || !adapter.statistics.pipelineExecutableInfo || adapter.compute_units == 0) return usual;
  const uint32_t shared_size = interface_.static_shared_size + shared_size_for(dynamic_shared_size);
  return adapter.compute_units * nvidia_unit_blocks(adapter, block_threads, shared_size, registers_for(shape));
}

// Programs ask about every size of block in turn, so two stand for all: a row, and one that needs all three indices.
uint32_t Kernel::cooperative_blocks(uint32_t block_threads, uint32_t dynamic_shared_size) {
  return std::min(resident_blocks({256, 1, 1}, block_threads, dynamic_shared_size),
                  resident_blocks({6, 6, 7}, block_threads, dynamic_shared_size));
}

VkPipeline Kernel::pipeline_for(const pk_plugin_launch& launch) {
  if (!is_compiled()) check_native(launch);
  if ((launch.flags & PK_LAUNCH_COOPERATIVE) != 0) {
    const auto [x, y, z] = launch.block;
    const uint32_t limit = resident_blocks({x, y, z}, x * y * z, launch.dynamic_shared_size);
    if (launch.grid[0] * launch.grid[1] * launch.grid[2] > limit) {
      throw Error(PK_ERROR_OUT_OF_RANGE,
                  fmt::format("blocks of this shape take more registers, and only {} run at once", limit),
                  "launch fewer");
    }
  }
  const uint64_t slot_size = slot_size_for(launch.block[0] * launch.block[1] * launch.block[2]);
  const uint32_t slots =
      slot_size == 0
          ? 0
          : Scratch::slots_for(context_.adapter, slot_size, uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2]);
  const Constants constants{launch.block[0], launch.block[1], launch.block[2],
                            shared_size_for(launch.dynamic_shared_size), slots};
  if (VkPipeline found = find(constants)) return found;
  const std::scoped_lock lock(mutex_);
  if (VkPipeline found = find(constants)) return found;
  auto scratch = slots != 0 ? std::make_unique<Scratch>(context_, slot_size, slots) : nullptr;
  Owned<VkPipeline> pipeline = build(constants, scratch.get());
  newest_ = variants_.emplace_back(new Variant{constants, std::move(scratch), std::move(pipeline), newest_}).get();
  return variants_.back()->pipeline.get();
}

void Kernel::check_native(const pk_plugin_launch& launch) const {
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t fixed = interface_.fixed_block.at(axis);
    const uint32_t max_blocks = context_.adapter.limits().maxComputeWorkGroupCount[axis];
    if (fixed != 0 && fixed != launch.block[axis]) {
      throw Error(
          PK_ERROR_INVALID_ARGUMENT,
          fmt::format("the shader fixes its block's {} size at {}, not {}", "xyz"[axis], fixed, launch.block[axis]),
          "launch it so, or take the size from specialisation constants 0 to 2");
    }
    if (launch.grid[axis] > max_blocks) {
      throw Error(PK_ERROR_OUT_OF_RANGE,
                  fmt::format("a native shader's grid has at most {} blocks along {}", max_blocks, "xyz"[axis]));
    }
  }
  if (launch.argument_size > context_.adapter.push_size()) {
    throw Error(PK_ERROR_OUT_OF_RANGE,
                fmt::format("a native shader takes at most {} bytes of arguments", context_.adapter.push_size()));
  }
}

VkPipeline Kernel::find(const Constants& constants) const {
  for (const Variant* variant = newest_; variant != nullptr; variant = variant->next) {
    if (variant->constants == constants) return variant->pipeline.get();
  }
  return nullptr;
}

Owned<VkPipeline> Kernel::build(const Constants& constants, Scratch* scratch, VkPipelineCreateFlags flags) const {
  VkDevice device = context_.device();
  const Adapter& adapter = context_.adapter;
  const std::string key = fmt::format("vulkan pipeline {} {} {} {} {} {} {} {} {}", adapter.identity(), symbol_, flags_,
                                      flags, constants[0], constants[1], constants[2], constants[3], binary_.bytes());
  // Code that holds the address of scratch memory is of no use to another process.
  const bool is_cached = scratch == nullptr;
  const std::string stored = is_cached ? plugin::cache_load(key).value_or("") : "";
  const auto cache = create(device, vkCreatePipelineCache, vkDestroyPipelineCache,
                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                             .initialDataSize = stored.size(),
                             .pInitialData = stored.data()},
                            "vkCreatePipelineCache");
  const auto shader = create(device, vkCreateShaderModule, vkDestroyShaderModule,
                             {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                              .codeSize = binary_.bytes().size(),
                              .pCode = binary_.words.data()},
                             "vkCreateShaderModule");

  std::vector<uint32_t> values(constants.begin(), constants.begin() + shared_size_constant + 1);
  if (scratch != nullptr) {
    for (const uint64_t address : scratch->addresses())
      values.insert(values.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
    values.push_back(constants.back());
  }
  std::vector<VkSpecializationMapEntry> entries(values.size());
  for (uint32_t number = 0; number < entries.size(); ++number) entries[number] = {number, 4 * number, 4};
  const VkSpecializationInfo specialisation{static_cast<uint32_t>(entries.size()), entries.data(), 4 * values.size(),
                                            values.data()};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .flags = flags,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = shader.get(),
                                             .pName = symbol_.c_str(),
                                             .pSpecializationInfo = &specialisation},
                                   .layout = uniforms_ ? uniforms_->layout() : context_.layout()};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, adapter.subgroup_size};
  if (flags_ & PK_KERNEL_USES_SUBGROUPS) {
    if (adapter.must_require_subgroup_size) chain(info.stage, subgroups);
    const uint32_t row = is_compiled() ? constants[0] * constants[1] * constants[2] : constants[0];
    if (adapter.size_control.computeFullSubgroups && row % adapter.subgroup_size == 0) {
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
  }
  VkPipeline created = nullptr;
  check(vkCreateComputePipelines(device, cache.get(), 1, &info, nullptr, &created), "vkCreateComputePipelines");
  Owned<VkPipeline> pipeline(created, {device, vkDestroyPipeline});

  size_t size = 0;
  if (is_cached && stored.empty() && vkGetPipelineCacheData(device, cache.get(), &size, nullptr) == VK_SUCCESS) {
    std::string data(size, '\0');
    if (vkGetPipelineCacheData(device, cache.get(), &size, data.data()) == VK_SUCCESS) {
      plugin::cache_store(key, std::string_view(data).substr(0, size));
    }
  }
  return pipeline;
}

}  // namespace pk::vulkan

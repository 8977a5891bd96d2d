#include "shader.hpp"

#include <fmt/core.h>

#include "spirv/types.hpp"
#include "spirv/validate.hpp"
#include "support/cooperative_matrices.hpp"

namespace pk::vulkan {
namespace {

using spirv::Instruction;

std::array<uint32_t, 3> read_fixed_block(const spirv::Binary& binary, spirv::Types& types, uint32_t entry) {
  std::array<uint32_t, 3> block{};
  binary.for_each([&](const Instruction& in) {
    const bool is_mode = (in.opcode == spv::OpExecutionMode || in.opcode == spv::OpExecutionModeId) && in[0] == entry;
    const bool is_composite = in.opcode == spv::OpConstantComposite || in.opcode == spv::OpSpecConstantComposite;
    if (is_mode && in[1] == spv::ExecutionModeLocalSize) block = {in[2], in[3], in[4]};
    if ((is_mode && in[1] == spv::ExecutionModeLocalSizeId) ||
        (is_composite && types.decoration(in[1], spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)) {
      for (uint32_t axis = 0; axis < 3; ++axis) {
        const uint32_t id = in[2 + axis];
        block.at(axis) = types.decoration(id, spv::DecorationSpecId) == axis ? 0 : types.constant(id);
      }
    }
  });
  return block;
}

// One capability covers both kinds of memory, so only an atomic's pointer tells which feature it needs.
std::optional<std::string> missing_for_atomics(const spirv::Binary& binary, const Adapter& adapter) {
  const auto is_doubtful = [&](spv::Capability capability, Atomic atomic) {
    return binary.capabilities.contains(capability) && !adapter.has_everywhere(atomic);
  };
  if (!is_doubtful(spv::CapabilityInt64Atomics, Atomic::integer64) &&
      !is_doubtful(spv::CapabilityAtomicFloat32AddEXT, Atomic::add32) &&
      !is_doubtful(spv::CapabilityAtomicFloat64AddEXT, Atomic::add64))
    return std::nullopt;
  spirv::Types types(binary);
  std::set<uint32_t> wide_integers;
  std::map<uint32_t, uint32_t> type_of;
  std::optional<std::string> missing;
  binary.for_each([&](const Instruction& in) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(in.opcode, &has_result, &has_type);
    if (has_result && has_type) type_of[in[1]] = in[0];
    if (in.opcode == spv::OpTypeInt && in[1] == 64) wide_integers.insert(in[0]);
    const bool adds_floats = in.opcode == spv::OpAtomicFAddEXT;
    if (missing || (!adds_floats && (in.opcode < spv::OpAtomicLoad || in.opcode > spv::OpAtomicXor))) return;
    const spirv::Types::Type& pointer = types[type_of[in[has_result ? 2 : 0]]];
    if (!adds_floats && !wide_integers.contains(pointer.pointee)) return;
    const Atomic addition = types[pointer.pointee].size == 8 ? Atomic::add64 : Atomic::add32;
    missing = adapter.missing_for_atomic(adds_floats ? addition : Atomic::integer64,
                                         pointer.storage == spv::StorageClassWorkgroup);
  });
  return missing;
}

}  // namespace

Interface read_interface(const spirv::Binary& binary, const std::string& symbol) {
  spirv::Types types(binary);
  const uint32_t entry = binary.find(symbol);
  Interface result{.fixed_block = read_fixed_block(binary, types, entry)};
  std::span<const uint32_t> listed;
  binary.for_each([&](const Instruction& in) {
    if (in.opcode == spv::OpEntryPoint && in[1] == entry) listed = in.operands.subspan(3 + in.text(2).size() / 4);
    // Since SPIR-V 1.4, an entry point lists all the variables that it uses.
    if (in.opcode != spv::OpVariable || (binary.version() >= 0x10400 && std::ranges::count(listed, in[1]) == 0)) return;
    const uint32_t type = types[in[0]].pointee;
    const uint32_t size = types[type].size;
    if (in[2] == spv::StorageClassPushConstant) {
      result.parameters = size != 0 ? std::optional(types[type].members) : std::nullopt;
    } else if (in[2] == spv::StorageClassWorkgroup) {
      // Blocks all start at the same place.
      uint32_t& total = result.static_shared_size;
      total = types.decoration(type, spv::DecorationBlock) ? std::max(total, size) : total + size;
    } else if (in[2] == spv::StorageClassUniform || in[2] == spv::StorageClassUniformConstant ||
               in[2] == spv::StorageClassStorageBuffer) {
      throw Error(PK_ERROR_UNSUPPORTED, fmt::format("kernel {} uses descriptors", symbol),
                  "pass each buffer as an address in the push constants (GL_EXT_buffer_reference)");
    }
  });
  return result;
}

uint32_t read_default(const spirv::Binary& binary, uint32_t number) {
  uint32_t constant = 0;
  uint32_t value = 0;
  binary.for_each([&](const Instruction& in) {
    if (in.opcode == spv::OpDecorate && in[1] == spv::DecorationSpecId && in[2] == number) constant = in[0];
    if (in.opcode == spv::OpSpecConstant && in[1] == constant) value = in[2];
  });
  return value;
}

void check_features(const spirv::Binary& binary, const Adapter& adapter, const std::string& kernel) {
  const auto refuse_if = [&](const std::optional<std::string>& missing) {
    if (!missing) return;
    throw Error(PK_ERROR_UNSUPPORTED,
                fmt::format("kernel {} needs {}, which is not available on {}", kernel, *missing,
                            adapter.properties.properties.deviceName),
                "use another device or backend, or a newer driver");
  };
  if (binary.version() > 0x10500 && adapter.properties.properties.apiVersion < VK_API_VERSION_1_3) {
    refuse_if("SPIR-V 1.6");
  }
  for (const std::string& extension : binary.extensions) refuse_if(adapter.missing_for_extension(extension));
  for (const uint32_t capability : binary.capabilities) refuse_if(adapter.missing_for_capability(capability));
  refuse_if(missing_for_atomics(binary, adapter));
}

void validate(const spirv::Binary& binary, const Adapter& adapter) {
  if (binary.extensions.contains(support::cooperative::extension) ||
      binary.extensions.contains(support::cooperative::bfloat_extension)) {
    throw Error(PK_ERROR_UNSUPPORTED, "a native shader can't use cooperative matrices or bfloat16",
                "write the kernel with nvcuda::wmma");
  }
  // The validator may be older than maximal reconvergence, which changes no other rule that it knows.
  std::vector<uint32_t> words(binary.words.begin(), binary.words.begin() + spirv::Binary::header_size);
  binary.for_each([&](const Instruction& in) {
    if (in.opcode == spv::OpExecutionMode && in[1] == maximally_reconverges_mode) return;
    spirv::append(words, in.opcode, in.operands);
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(adapter.features12.scalarBlockLayout);
  options.SetWorkgroupScalarBlockLayout(adapter.explicit_layout.workgroupMemoryExplicitLayoutScalarBlockLayout);
  options.SetAllowLocalSizeId(adapter.maintenance4.maintenance4);
  spirv::validate(words, binary.version() > 0x10500 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2, options);
}

}  // namespace pk::vulkan

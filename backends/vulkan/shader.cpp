#include "shader.hpp"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>

namespace pk::vulkan {
namespace {

using spirv::Instruction;

// Follows a valid module's declarations, each of which comes after those that it names.
class InterfaceReader {
 public:
  InterfaceReader(const spirv::Binary& binary, const std::string& symbol)
      : symbol_(symbol), entry_(binary.find(symbol)), lists_variables_(binary.version() >= 0x10400) {
    binary.for_each([&](const Instruction& instruction) {
      read_annotation(instruction);
      read_type(instruction);
      read_value(instruction);
    });
    for (size_t axis = 0; axis < block_ids_.size(); ++axis) {
      const auto constant = specialisations_.find(block_ids_[axis]);
      const bool is_set_by_launch = constant != specialisations_.end() && constant->second == axis;
      result.fixed_block.at(axis) = is_set_by_launch ? 0 : constants_[block_ids_[axis]];
    }
  }

  Interface result;

 private:
  struct Layout {
    uint32_t size = 0;  // 0 where we can't tell
    uint32_t alignment = 1;
    std::vector<pk_plugin_parameter> members;
  };

  void read_annotation(const Instruction& in) {
    if (in.opcode == spv::OpEntryPoint && in[1] == entry_) {
      const auto listed = in.operands.subspan(3 + symbol_.size() / 4);
      variables_.insert(listed.begin(), listed.end());
    } else if (in.opcode == spv::OpExecutionMode && in[0] == entry_ && in[1] == spv::ExecutionModeLocalSize) {
      result.fixed_block = {in[2], in[3], in[4]};
    } else if (in.opcode == spv::OpExecutionModeId && in[0] == entry_ && in[1] == spv::ExecutionModeLocalSizeId) {
      block_ids_ = {in[2], in[3], in[4]};
    } else if (in.opcode == spv::OpMemberDecorate && in[2] == spv::DecorationOffset) {
      offsets_[{in[0], in[1]}] = in[3];
    } else if (in.opcode == spv::OpDecorate) {
      if (in[1] == spv::DecorationSpecId) specialisations_[in[0]] = in[2];
      if (in[1] == spv::DecorationBlock) blocks_.insert(in[0]);
      if (in[1] == spv::DecorationArrayStride) strides_[in[0]] = in[2];
      if (in[1] == spv::DecorationBuiltIn && in[2] == spv::BuiltInWorkgroupSize) block_size_id_ = in[0];
    }
  }

  void read_type(const Instruction& in) {
    if (in.opcode == spv::OpTypeInt || in.opcode == spv::OpTypeFloat) {
      types_[in[0]] = {in[1] / 8, in[1] / 8};
    } else if (in.opcode == spv::OpTypeForwardPointer || in.opcode == spv::OpTypePointer) {
      types_[in[0]] = {8, 8};
      if (in.opcode == spv::OpTypePointer) pointees_[in[0]] = in[2];
    } else if (in.opcode == spv::OpTypeVector) {
      types_[in[0]] = {types_[in[1]].size * in[2], types_[in[1]].alignment};
    } else if (in.opcode == spv::OpTypeArray) {
      const uint32_t stride = strides_.contains(in[0]) ? strides_[in[0]] : types_[in[1]].size;
      types_[in[0]] = {specialisations_.contains(in[2]) ? 0 : stride * constants_[in[2]], types_[in[1]].alignment};
    } else if (in.opcode == spv::OpTypeStruct) {
      Layout& layout = types_[in[0]];
      for (uint32_t index = 0; index + 1 < in.operands.size(); ++index) {
        const Layout& member = types_[in[index + 1]];
        const auto natural = static_cast<uint32_t>(round_up(layout.size, member.alignment));
        const uint32_t offset = offsets_.try_emplace({in[0], index}, natural).first->second;
        layout.members.push_back({offset, member.size});
        layout.size = std::max(layout.size, offset + member.size);
        layout.alignment = std::max(layout.alignment, member.alignment);
      }
      const bool is_known = std::ranges::count(layout.members, 0, &pk_plugin_parameter::size) == 0;
      layout.size = is_known ? round_up(layout.size, layout.alignment) : 0;
    }
  }

  void read_value(const Instruction& in) {
    if (in.opcode == spv::OpConstant || in.opcode == spv::OpSpecConstant) {
      constants_[in[1]] = in[2];
    } else if (in.opcode == spv::OpConstantComposite || in.opcode == spv::OpSpecConstantComposite) {
      if (in[1] == block_size_id_) block_ids_ = {in[2], in[3], in[4]};
    } else if (in.opcode == spv::OpVariable && (!lists_variables_ || variables_.contains(in[1]))) {
      read_variable(in[2], pointees_[in[0]]);
    }
  }

  void read_variable(uint32_t storage, uint32_t type) {
    const Layout& layout = types_[type];
    if (storage == spv::StorageClassPushConstant) {
      result.parameters = layout.size != 0 ? std::optional(layout.members) : std::nullopt;
    } else if (storage == spv::StorageClassWorkgroup) {
      // Blocks with an explicit layout all start at the same place.
      const bool is_aliased = blocks_.contains(type);
      result.static_shared_size =
          is_aliased ? std::max(result.static_shared_size, layout.size) : result.static_shared_size + layout.size;
    } else if (storage == spv::StorageClassUniform || storage == spv::StorageClassUniformConstant ||
               storage == spv::StorageClassStorageBuffer) {
      throw Error(PK_ERROR_UNSUPPORTED, fmt::format("kernel {} uses descriptors", symbol_),
                  "pass each buffer as an address in the push constants (GL_EXT_buffer_reference)");
    }
  }

  const std::string& symbol_;
  uint32_t entry_;
  bool lists_variables_;  // since SPIR-V 1.4, an entry point lists all that it uses
  std::set<uint32_t> variables_;
  uint32_t block_size_id_ = 0;
  std::vector<uint32_t> block_ids_;
  std::map<uint32_t, uint32_t> constants_, specialisations_, strides_, pointees_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> offsets_;
  std::map<uint32_t, Layout> types_;
  std::set<uint32_t> blocks_;
};

}  // namespace

Interface read_interface(const spirv::Binary& binary, const std::string& symbol) {
  return InterfaceReader(binary, symbol).result;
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
}

void validate(const spirv::Binary& binary, const Adapter& adapter) {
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
  std::string complaint;
  spvtools::SpirvTools tools(binary.version() > 0x10500 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](auto, auto, auto&, const char* message) { complaint = message; });
  if (!tools.Validate(words.data(), words.size(), options)) spirv::refuse(complaint);
}

}  // namespace pk::vulkan

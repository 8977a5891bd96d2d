// The sizes and layouts of a valid SPIR-V module's types, and the values of its constants.
#pragma once

#include <bit>

#include "spirv/binary.hpp"
#include "spirv/host.hpp"

namespace pk::spirv {

class Types {
 public:
  struct Type {
    uint32_t size = 0;  // 0 where we can't tell
    uint32_t alignment = 1;
    std::vector<pk_plugin_parameter> members;
    uint32_t pointee = 0;
    uint32_t storage = spv::StorageClassMax;  // of a pointer
  };

  explicit Types(const Binary& binary) : is_opencl_(binary.capabilities.contains(spv::CapabilityKernel)) {
    // A module declares each thing after its decorations and after all that it names.
    binary.for_each([this](const Instruction& instruction) { read(instruction); });
  }

  const Type& operator[](uint32_t id) { return types_[id]; }
  uint32_t constant(uint32_t id) { return constants_[id]; }

  // The first operand of that decoration, or 0 where it has none.
  std::optional<uint32_t> decoration(uint32_t id, spv::Decoration kind) const {
    const auto found = decorations_.find({id, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void read(const Instruction& in) {
    if (in.opcode == spv::OpDecorate) {
      decorations_[{in[0], in[1]}] = in.operands.size() > 2 ? in[2] : 0;
    } else if (in.opcode == spv::OpMemberDecorate && in[2] == spv::DecorationOffset) {
      offsets_[{in[0], in[1]}] = in[3];
    } else if (in.opcode == spv::OpConstant || in.opcode == spv::OpSpecConstant) {
      constants_[in[1]] = in[2];
    } else if (in.opcode == spv::OpTypeInt || in.opcode == spv::OpTypeFloat) {
      types_[in[0]] = {in[1] / 8, std::max(1U, in[1] / 8)};
    } else if (in.opcode == spv::OpTypeForwardPointer || in.opcode == spv::OpTypePointer) {
      types_[in[0]] = {8, 8, {}, in.operands.back(), in[1]};
    } else if (in.opcode == spv::OpTypeVector) {
      const uint32_t size = types_[in[1]].size * (is_opencl_ ? std::bit_ceil(in[2]) : in[2]);
      types_[in[0]] = {size, is_opencl_ ? std::max(1U, size) : types_[in[1]].alignment};
    } else if (in.opcode == spv::OpTypeArray) {
      const uint32_t stride = decoration(in[0], spv::DecorationArrayStride).value_or(types_[in[1]].size);
      types_[in[0]] = {decoration(in[2], spv::DecorationSpecId) ? 0 : stride * constant(in[2]),
                       types_[in[1]].alignment};
    } else if (in.opcode == spv::OpTypeStruct) {
      types_[in[0]] = lay_out(in[0], in.operands.subspan(1));
    }
  }

  Type lay_out(uint32_t id, std::span<const uint32_t> members) {
    Type result;
    for (const uint32_t member : members) {
      const uint32_t alignment = decoration(id, spv::DecorationCPacked) ? 1 : types_[member].alignment;
      const auto stated = offsets_.find({id, result.members.size()});
      const uint32_t offset = stated != offsets_.end() ? stated->second : round_up(result.size, alignment);
      result.members.push_back({offset, types_[member].size});
      result.size = std::max(result.size, offset + types_[member].size);
      result.alignment = std::max(result.alignment, alignment);
    }
    const bool is_known = std::ranges::count(result.members, 0U, &pk_plugin_parameter::size) == 0;
    result.size = is_known ? round_up(result.size, result.alignment) : 0;
    return result;
  }

  bool is_opencl_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> decorations_, offsets_;
  std::map<uint32_t, uint32_t> constants_;
  std::map<uint32_t, Type> types_;
};

}  // namespace pk::spirv

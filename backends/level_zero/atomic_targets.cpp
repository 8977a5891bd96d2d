#include "atomic_targets.hpp"

#include "spirv/types.hpp"

namespace pk::level_zero {
namespace {

using spirv::Instruction;

// A byte of a value, or of the memory that the value points to.
struct Byte {
  uint32_t id;
  uint32_t offset;
  auto operator<=>(const Byte&) const = default;
};

bool updates_atomically(spv::Op opcode) {
  return (opcode >= spv::OpAtomicExchange && opcode <= spv::OpAtomicXor) || opcode == spv::OpAtomicFAddEXT ||
         opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT;
}

// Follows the lowest byte of each atomic's address backwards, whatever the order of the instructions.
class Search {
 public:
  Search(const spirv::Binary& binary, uint32_t entry, bool is_packed) : types_(binary), is_packed_(is_packed) {
    uint32_t function = 0;
    binary.for_each([&](const Instruction& in) {
      bool has_result = false;
      bool has_type = false;
      spv::HasResultAndType(in.opcode, &has_result, &has_type);
      if (has_result && has_type) definitions_.emplace(in[1], in);
      if (in.opcode == spv::OpFunction) function = in[1];
      if (function != entry) return;
      if (in.opcode == spv::OpFunctionParameter) parameters_.emplace(in[1], parameters_.size());
      if (in.opcode == spv::OpStore) stores_[place_of(in[0]).id].emplace(place_of(in[0]).offset, in[1]);
      if (updates_atomically(in.opcode)) follow({in[2], 0});
    });
  }

  std::set<AddressArgument> run() {
    while (!left_.empty()) {
      const Byte byte = left_.back();
      left_.pop_back();
      if (const auto found = definitions_.find(byte.id); found != definitions_.end()) step(found->second, byte.offset);
    }
    return std::move(found_);
  }

 private:
  uint32_t size_of(uint32_t value) { return types_[definitions_.at(value)[0]].size; }
  bool is_constant(uint32_t value) const { return definitions_.at(value).opcode == spv::OpConstant; }

  void follow(Byte byte) {
    if (seen_.insert(byte).second) left_.push_back(byte);
  }

  // As a constant offset from an earlier address.
  Byte place_of(uint32_t address) {
    for (Byte place{address, 0};;) {
      const Instruction& in = definitions_.at(place.id);
      const bool is_step = in.opcode == spv::OpPtrAccessChain || in.opcode == spv::OpInBoundsPtrAccessChain;
      if (is_step && in.operands.size() == 4 && is_constant(in[3])) {
        place.offset += types_.constant(in[3]) * types_[types_[in[0]].pointee].size;
      } else if (in.opcode == spv::OpIAdd && is_constant(in[3])) {
        place.offset += types_.constant(in[3]);
      } else if (in.opcode != spv::OpBitcast && in.opcode != spv::OpConvertUToPtr &&
                 in.opcode != spv::OpConvertPtrToU) {
        return place;
      }
      place.id = in[2];
    }
  }

  void follow_memory(Byte place) {
    const auto parameter = parameters_.find(place.id);
    if (parameter != parameters_.end()) {
      const bool is_by_value = types_[definitions_.at(place.id)[0]].storage == spv::StorageClassFunction;
      if (is_by_value || (is_packed_ && parameter->second == 0)) found_.insert({parameter->second, place.offset});
    } else if (definitions_.at(place.id).opcode == spv::OpVariable) {
      for (const auto& [start, value] : stores_[place.id]) {
        if (place.offset - start < size_of(value)) follow({value, place.offset - start});
      }
    }
  }

  void step(const Instruction& in, uint32_t offset) {
    const auto follow_operands = [&](size_t first, size_t count, size_t stride = 1) {
      for (size_t index = first; index < first + count; index += stride) follow({in[index], offset});
    };
    switch (in.opcode) {
      case spv::OpFunctionParameter:
        if (!is_packed_ && parameters_.contains(in[1])) found_.insert({parameters_.at(in[1]), offset});
        return;
      case spv::OpLoad:
        return follow_memory({place_of(in[2]).id, place_of(in[2]).offset + offset});
      case spv::OpCompositeExtract:
        return follow({in[2], in[3] * size_of(in[1]) + offset});
      case spv::OpCompositeInsert:
        if (const uint32_t inner = offset - in[4] * size_of(in[2]); inner < size_of(in[2])) {
          return follow({in[2], inner});
        }
        return follow({in[3], offset});
      case spv::OpPhi:
        return follow_operands(2, in.operands.size() - 2, 2);
      case spv::OpSelect:
        return follow_operands(3, 2);
      case spv::OpIAdd:
      case spv::OpBitwiseAnd:
      case spv::OpBitwiseOr:
        return follow_operands(2, 2);
      case spv::OpISub:
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpConvertUToPtr:
      case spv::OpConvertPtrToU:
      case spv::OpPtrCastToGeneric:
      case spv::OpGenericCastToPtr:
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpInBoundsPtrAccessChain:
        return follow_operands(2, 1);
      default:
        return;
    }
  }

  spirv::Types types_;
  const bool is_packed_;
  std::map<uint32_t, Instruction> definitions_;
  std::map<uint32_t, uint32_t> parameters_;                             // their positions
  std::map<uint32_t, std::set<std::pair<uint32_t, uint32_t>>> stores_;  // offsets and values, by address
  std::set<Byte> seen_;
  std::vector<Byte> left_;
  std::set<AddressArgument> found_;
};

}  // namespace

std::set<AddressArgument> find_atomic_targets(const spirv::Binary& binary, const std::string& symbol, bool is_packed) {
  return Search(binary, binary.find(symbol), is_packed).run();
}

}  // namespace pk::level_zero

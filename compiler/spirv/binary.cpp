#include "compiler/spirv/binary.hpp"

#include <cstring>

namespace pk::compiler {

void Binary::add(Section section, spv::Op opcode, const Operands& operands, llvm::StringRef text,
                 const Operands& after) {
  Words& words = sections_[section];
  const size_t start = words.size();
  words.push_back(opcode);
  for (const Operand operand : operands) words.push_back(operand.word);
  if (!text.empty()) {
    const size_t position = words.size();
    words.resize(position + text.size() / 4 + 1);
    std::memcpy(&words[position], text.data(), text.size());
  }
  for (const Operand operand : after) words.push_back(operand.word);
  words[start] |= (words.size() - start) << spv::WordCountShift;
}

Id Binary::define(Section section, spv::Op opcode, Id type, const Operands& operands) {
  const Id result = fresh();
  add(section, opcode, type != 0 ? Operands{type, result} : Operands{result}, {}, operands);
  return result;
}

Id Binary::intern(spv::Op opcode, Id type, const Operands& operands) {
  Words key{opcode, type};
  for (const Operand operand : operands) key.push_back(operand.word);
  Id& known = interned_[key];
  if (known == 0) known = define(globals, opcode, type, operands);
  return known;
}

void Binary::decorate(Id target, spv::Decoration decoration, const Operands& values) {
  add(decorations, spv::OpDecorate, {target, decoration}, {}, values);
}

void Binary::require(spv::Capability capability, llvm::StringRef extension) {
  if (capabilities_.insert(capability).second) add(capabilities, spv::OpCapability, {capability});
  if (!extension.empty()) require(extension);
}

void Binary::require(llvm::StringRef extension) {
  if (extensions_.insert(extension).second) add(extensions, spv::OpExtension, {}, extension);
}

Words Binary::finish(uint32_t version) const {
  Words words{spv::MagicNumber, version, 0, next_id_, 0};
  for (const Words& section : sections_) words.insert(words.end(), section.begin(), section.end());
  return words;
}

}  // namespace pk::compiler

// Assembles the words of a SPIR-V module.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace pk::compiler {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

// One word: an id, a number, or a value of one of SPIR-V's enumerations.
struct Operand {
  template <class Number>
  Operand(Number number) : word(static_cast<uint32_t>(number)) {}
  uint32_t word;
};

using Operands = std::vector<Operand>;

class Binary {
 public:
  // In the order that the format demands.
  enum Section : uint8_t {
    capabilities,
    extensions,
    imports,
    header,
    modes,
    decorations,
    globals,
    prologue,
    variables,
    body,
    count
  };

  Id fresh() { return next_id_++; }
  void add(Section section, spv::Op opcode, const Operands& operands = {}, llvm::StringRef text = {},
           const Operands& after = {});

  // An instruction with a result, which it returns. `type` is 0 for those without one.
  Id define(Section section, spv::Op opcode, Id type, const Operands& operands = {});

  // The same among the globals, where equal instructions share one result.
  Id intern(spv::Op opcode, Id type, const Operands& operands = {});

  void decorate(Id target, spv::Decoration decoration, const Operands& values = {});
  void require(spv::Capability capability, llvm::StringRef extension = {});
  void require(llvm::StringRef extension);
  bool needs(spv::Capability capability) const { return capabilities_.contains(capability); }

  Words finish(uint32_t version) const;

 private:
  Id next_id_ = 1;
  std::array<Words, count> sections_;
  std::map<Words, Id> interned_;
  std::set<spv::Capability> capabilities_;
  std::set<llvm::StringRef> extensions_;
};

}  // namespace pk::compiler

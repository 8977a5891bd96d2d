// Which kinds of memory each pointer may point into.
#pragma once

#include "compiler/library/address_tags.h"
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

// Follows addresses through integers and through memory as well.
class PointerSpaces {
 public:
  // `arguments` is where the packed arguments are.
  PointerSpaces(llvm::Function& kernel, Spaces arguments);

  // Never empty.
  Spaces of(const llvm::Value* pointer) const;

  // Push constants have no address, and all threads must read the same one.
  bool arguments_need_an_address() const;

 private:
  Spaces known(const llvm::Value* value) const;
  Spaces derive(llvm::Instruction& instruction);

  llvm::Function& kernel_;
  llvm::DenseMap<const llvm::Value*, Spaces> spaces_;
  std::array<Spaces, 4> stored_{};  // for each kind of memory, the addresses that it may hold
};

}  // namespace pk::compiler

// Lets a late error name a local variable, although LLVM's passes keep no names.
#pragma once

#include "compiler/passes/utilities.hpp"
#include "compiler/program.hpp"

namespace pk::compiler {

// For a module that is fresh from the front end.
void keep_local_names(llvm::Module& module);

// "`name`", or a few words if it has none.
std::string describe(const llvm::AllocaInst& local);

// An instruction on the line that declares it, for `fail_at`.
const llvm::Instruction& declaration_of(const llvm::AllocaInst& local);

// The bytes of some local variables.
struct LocalUse {
  uint64_t size = 0;
  llvm::AllocaInst* largest = nullptr;

  void add(llvm::AllocaInst& local);
  void require_at_most(uint64_t most, const format::Kernel& kernel, const llvm::Twine& rule) const;
};

}  // namespace pk::compiler

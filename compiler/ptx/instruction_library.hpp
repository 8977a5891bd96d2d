// The instructions that compiler/library/ptx defines, as functions that a module can call.
#pragma once

#include <map>

#include "compiler/passes/utilities.hpp"
#include "compiler/ptx/syntax.hpp"

namespace pk::compiler::ptx {

class InstructionLibrary {
 public:
  explicit InstructionLibrary(llvm::Module& module);

  // Both refuse an instruction or a special register that the library lacks.
  bool has_result(const Spelling& spelling) { return !entries(spelling).front()->getReturnType()->isVoidTy(); }
  llvm::Function& declare(const Spelling& spelling, size_t source_count, bool ends_with_predicate = false);

  // Defines all that were declared. It comes last.
  void define();

 private:
  struct Use {
    Spelling spelling;
    llvm::Function* declaration = nullptr;
  };

  const std::vector<llvm::Function*>& entries(const Spelling& spelling);

  llvm::Module& module_;
  std::unique_ptr<llvm::Module> library_;
  std::map<std::string, std::vector<llvm::Function*>> entries_;
  std::map<std::pair<std::string, std::string>, Use> uses_;  // by the entry's name and the spelling
};

}  // namespace pk::compiler::ptx

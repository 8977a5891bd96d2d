// Source to LLVM IR. Every target uses Clang's CUDA mode for nvptx64, so all agree on the language
// and on layouts; a target's pipeline then retargets the IR.
#pragma once

#include "compiler/frontend/repair.hpp"
#include "compiler/program.hpp"

namespace pk::compiler {

class Frontend {
 public:
  explicit Frontend(const format::Request& request);

  // Gives the program its linked module, and its image the reflection.
  void translate(Program& program, llvm::LLVMContext& context);

  std::vector<format::Dependency> dependencies() const { return files_->dependencies(); }

 private:
  std::unique_ptr<llvm::Module> translate_source(Program& program, size_t source, llvm::LLVMContext& context);

  std::string dropped_note() const;

  llvm::IntrusiveRefCntPtr<Files> files_;
  Repairs repairs_;
  bool has_device_code_ = false;
};

}  // namespace pk::compiler

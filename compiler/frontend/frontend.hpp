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
  // Each is tried on all of a module's sources, since they must agree on the C++ library.
  enum class Attempt : uint8_t {
    built_in,     // the precompiled prelude and the stand-ins, unless a host header is missed
    system,       // the system's headers, and stand-ins for those that it lacks
    leaving_out,  // as the first, without the host declarations that need a host header
  };

  void begin(Attempt attempt);
  bool translate_sources(Program& program, llvm::LLVMContext& context);
  std::unique_ptr<llvm::Module> translate_source(Program& program, size_t source, llvm::LLVMContext& context);

  std::string dropped_note() const;

  llvm::IntrusiveRefCntPtr<Files> files_;
  Repairs repairs_;
  Attempt attempt_ = Attempt::built_in;
  std::string system_errors_;
  bool has_device_code_ = false;
};

}  // namespace pk::compiler

// One run of Clang over a source of a whole program, for the host or for the device.
#pragma once

#include <llvm/IR/Module.h>

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "compiler/programs/source_options.hpp"
#include "format/image.hpp"

namespace clang {
class CompilerInvocation;
}

namespace pk::compiler {

// What stands for a kernel or a variable in host code.
struct HostHandle {
  llvm::GlobalObject* object;
  std::string symbol;  // on the device
  bool is_constant_memory;
};

class ClangPass {
 public:
  // A `cuda_arch` of 0 is the host's pass.
  ClangPass(const SourceOptions& options, uint32_t cuda_arch);
  ClangPass(const ClangPass&) = delete;
  ClangPass& operator=(const ClangPass&) = delete;
  ~ClangPass();

  // Safe beside the run of another pass.
  void run();

  bool has_failed() const;
  const std::string& messages() const;

  // Null if the command only preprocesses.
  llvm::Module* module() const;

  // Of a device pass.
  const format::Image& interface() const;
  bool depends_on_cuda_arch() const;

  // Of the host's pass.
  const std::vector<HostHandle>& handles() const;
  // Only the device's passes see the __managed__ variables inside device functions, and the host must allocate them.
  void add_managed_locals_of(const std::list<ClangPass>& passes);
  void add_dependencies_of(const ClangPass& other);
  void write_dependencies();
  void write_object(bool as_text);

  struct State;

 private:
  std::shared_ptr<clang::CompilerInvocation> invocation_;
  std::unique_ptr<State> state_;
};

}  // namespace pk::compiler

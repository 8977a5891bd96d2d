// SPIR-V has no call stack, so everything must be inlined.
#include <llvm/Demangle/Demangle.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

using namespace llvm;

void refuse_recursion(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration() || !is_recursive(function)) continue;
    for (const CallInst* call : all<CallInst>(function)) {
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || !reachable(*callee).contains(&function)) continue;
      fail_at(*call, "this call of `" + demangle(callee->getName()) +
                         "` is recursive, and SPIR-V (vulkan and level_zero) has no recursion; use a loop");
    }
  }
}

void refuse_calls(Program& program) {
  for (const format::Kernel& kernel : program.image.kernels) {
    for (const CallInst* call : all<CallInst>(program.function(kernel))) {
      const Function* callee = call->getCalledFunction();
      if (callee == nullptr)
        fail_at(*call, "on SPIR-V (vulkan and level_zero), a call must be of a function of its own type");
      if (!callee->isDeclaration())
        fail_at(*call,
                "`" + demangle(callee->getName()) +
                    "` can't be inlined, as SPIR-V (vulkan and level_zero) requires; is it recursive or variadic?");
    }
  }
}

}  // namespace pk::compiler

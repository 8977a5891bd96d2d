// SPIR-V has no call stack and no function pointers, so everything must be inlined.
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
        fail_at(*call, "SPIR-V (vulkan and level_zero) has no calls through a function pointer or virtual function");
      if (!callee->isDeclaration())
        fail_at(*call,
                "`" + demangle(callee->getName()) +
                    "` can't be inlined, as SPIR-V (vulkan and level_zero) requires; is it recursive or variadic?");
    }
  }
  // Nothing calls these any more, but their addresses may be stored and compared. Each is even, since
  // an odd one marks a pointer to a virtual member, and lies beyond all memory.
  uint64_t address = uint64_t{0x6f} << 56;
  for (Function& function : make_early_inc_range(*program.module)) {
    if (!function.hasLocalLinkage()) continue;
    address += 16;
    function.replaceAllUsesWith(ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(function.getContext()), address), function.getType()));
    function.eraseFromParent();
  }
}

}  // namespace pk::compiler

// void recurse() { use(__pk_launch_field(0)); }   ->   void recurse() { use(slot); }
// kernel() { recurse(); }                         ->   kernel() { slot = __pk_launch_field(0); recurse(); }
#include <llvm/ADT/MapVector.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

void spill_context(Program& program, ArrayRef<StringRef> primitives,
                   function_ref<GlobalVariable*(Type*)> make_variable) {
  // A primitive takes at most one argument, which is a constant.
  MapVector<std::pair<Function*, Value*>, GlobalVariable*> slots;
  for (const StringRef name : primitives) {
    for (CallInst* use : calls_to(*program.module, name)) {
      if (!use->getFunction()->hasLocalLinkage()) continue;
      if (!use->arg_empty()) constant_argument(*use, 0);
      GlobalVariable*& slot = slots[{use->getCalledFunction(), use->arg_empty() ? nullptr : use->getArgOperand(0)}];
      if (slot == nullptr) slot = make_variable(use->getType());
      replace(use, Builder(use).CreateLoad(use->getType(), slot));
    }
  }
  if (slots.empty()) return;
  for (Function& function : *program.module) {
    if (!function.isDeclaration()) function.setMemoryEffects(MemoryEffects::unknown());
  }
  for (const format::Kernel& kernel : program.image.kernels) {
    const SetVector<GlobalObject*> used = reachable(program.function(kernel));
    for (CallInst* call_site : all<CallInst>(program.function(kernel))) {
      const Function* callee = call_site->getCalledFunction();
      if (call_site->isInlineAsm() || (callee != nullptr && callee->isDeclaration())) continue;
      call_site->removeFnAttr(Attribute::Memory);
      Builder builder(call_site);
      for (const auto& [primitive, slot] : slots) {
        // Through a pointer from another kernel, it may call a function that it does not name.
        if (callee != nullptr && !used.contains(slot)) continue;
        const auto& [function, argument] = primitive;
        builder.CreateStore(argument != nullptr ? builder.CreateCall(function, argument) : builder.CreateCall(function),
                            slot);
      }
    }
  }
}

}  // namespace pk::compiler

#include "compiler/passes/calls.hpp"

namespace pk::compiler {

using namespace llvm;

SmallVector<Function*> possible_callees(CallInst& call) {
  SmallVector<Function*> callees;
  if (auto* named = dyn_cast<Function>(call.getCalledOperand())) {
    if (!named->isDeclaration()) callees.push_back(named);
  } else if (!call.isInlineAsm()) {
    for (Function& function : *call.getModule()) {
      if (function.hasLocalLinkage() && function.getFunctionType() == call.getFunctionType() &&
          function.hasAddressTaken())
        callees.push_back(&function);
    }
  }
  return callees;
}

Functions possible_callers(const Functions& callees) {
  Functions callers;
  const auto add_callers = [&](Function* callee) {
    for (User* user : callee->users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && call->getCalledOperand() == callee) callers.insert(call->getFunction());
    }
    if (!callee->hasAddressTaken()) return;
    for (Function& function : *callee->getParent()) {
      for (const CallInst* call : all<CallInst>(function)) {
        if (call->isIndirectCall() && call->getFunctionType() == callee->getFunctionType()) callers.insert(&function);
      }
    }
  };
  for_each(callees, add_callers);
  for (size_t index = 0; index < callers.size(); ++index) add_callers(callers[index]);
  return callers;
}

}  // namespace pk::compiler

// Only a kernel's own body can reach its launch record, or on some targets its indices and barriers.
#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

bool is_recursive(Function& function) {
  SetVector<Function*> callers;
  const auto add_callers = [&](Function& callee) {
    for (User* user : callee.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && call->getCalledFunction() == &callee) callers.insert(call->getFunction());
    }
  };
  add_callers(function);
  for (size_t index = 0; index < callers.size(); ++index) add_callers(*callers[index]);
  return callers.contains(&function);
}

void inline_users_of(Module& module, function_ref<bool(const GlobalObject&)> roots) {
  SetVector<Constant*> users;
  for (GlobalObject& object : module.global_objects()) {
    if (roots(object)) users.insert(&object);
  }
  for (size_t index = 0; index < users.size(); ++index) {
    for (User* user : users[index]->users()) {
      auto* instruction = dyn_cast<Instruction>(user);
      users.insert(instruction != nullptr ? instruction->getFunction() : cast<Constant>(user));
    }
  }
  for (Constant* user : users) {
    auto* function = dyn_cast<Function>(user);
    if (function == nullptr || !function->hasLocalLinkage() || is_recursive(*function)) continue;
    function->removeFnAttr(Attribute::NoInline);
    function->removeFnAttr(Attribute::OptimizeNone);
    function->addFnAttr(Attribute::AlwaysInline);
    for (User* use : function->users()) {
      if (auto* call = dyn_cast<CallInst>(use)) call->removeFnAttr(Attribute::NoInline);
    }
  }
}

}  // namespace pk::compiler

// Runs after optimisation, so that code which the target never reaches may hold anything.
#include <llvm/Demangle/Demangle.h>

#include "compiler/failure.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/ptx/ptx.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

void check_instructions(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    if (is_empty_assembly(*call)) {
      replace(call, call->getType()->isVoidTy() ? nullptr : call->getArgOperand(0));
    } else if (call->hasFnAttr(refusal_attribute)) {
      fail_at(*call, call->getFnAttr(refusal_attribute).getValueAsString());
    } else if (call->isInlineAsm() || callee_name(call).starts_with("llvm.nvvm.")) {
      fail_at(*call, "one of NVIDIA's own instructions was left untranslated");
    }
  }
}

const Instruction* any_use(const Value& value) {
  for (const User* user : value.users()) {
    if (const auto* instruction = dyn_cast<Instruction>(user)) return instruction;
    if (const Instruction* found = isa<GlobalValue>(user) ? nullptr : any_use(*user)) return found;
  }
  return nullptr;
}

}  // namespace

void check_portable(Program& program) {
  if (program.target.backend != Backend::cuda) {
    for (Function& function : *program.module) check_instructions(function);
  }
  for (GlobalObject& object : program.module->global_objects()) {
    object.removeDeadConstantUsers();
    const StringRef name = object.getName();
    if (!object.isDeclaration() || object.use_empty() || is_shared(&object) || name.starts_with("llvm.") ||
        name.starts_with("__pk_"))
      continue;
    const std::string message =
        "`" + demangle(name) + "` is used but not defined; add the file that defines it to the module";
    if (const Instruction* use = any_use(object)) fail_at(*use, message);
    fail("error: " + message);
  }
}

}  // namespace pk::compiler

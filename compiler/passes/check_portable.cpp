// Runs after optimisation, so that code which the target never reaches may hold anything.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/failure.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Empty assembly only holds back the optimiser, whose work is done.
bool remove_empty_assembly(CallInst& call) {
  const auto* assembly = cast<InlineAsm>(call.getCalledOperand());
  const bool passes_through = call.arg_size() == 1 && call.getArgOperand(0)->getType() == call.getType();
  if (!assembly->getAsmString().trim().empty() || !(call.getType()->isVoidTy() || passes_through)) return false;
  replace(&call, passes_through ? call.getArgOperand(0) : nullptr);
  return true;
}

void check_instructions(const Target& target, Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    if (call->isInlineAsm() && !remove_empty_assembly(*call)) {
      fail_at(*call, "inline PTX runs only on the cuda backend, not on " + StringRef(target.name).split(':').first);
    }
  }
  for (const CallInst* call : all<CallInst>(function)) {
    if (callee_name(call).starts_with("llvm.nvvm.")) {
      fail_at(*call, "NVIDIA's own instruction " + callee_name(call).drop_front(5) + " runs only on the cuda backend");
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
    for (Function& function : *program.module) check_instructions(program.target, function);
  }
  for (GlobalObject& object : program.module->global_objects()) {
    object.removeDeadConstantUsers();
    const StringRef name = object.getName();
    if (!object.isDeclaration() || object.use_empty() || is_shared(&object) || name.starts_with("llvm.") ||
        name.starts_with("__pk_"))
      continue;
    const std::string written = demangle(name);
    const bool allocates = written.starts_with("operator new") || written.starts_with("operator delete");
    const std::string message = "`" + written +
                                (allocates ? "`: allocating memory in a kernel is not supported; pass a buffer"
                                           : "` is used but not defined; add the file that defines it to the module");
    if (const Instruction* use = any_use(object)) fail_at(*use, message);
    fail("error: " + message);
  }
}

}  // namespace pk::compiler

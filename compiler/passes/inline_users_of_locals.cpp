// Big local; f(local);   ->   Big local; f's body;
//
// LLVM leaves a call of a long function alone, as suits a CPU. On a GPU, whatever the call passes by value or by
// reference then has to be on the stack. So such calls are inlined too, unless compiling would take much longer.
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/gpu_optimization.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t max_growth = 30'000;  // in instructions

using Chosen = SmallSetVector<Function*, 8>;

// The pointers that a chosen function gets may be its caller's locals.
bool passes_locals(const CallInst& call, bool is_in_chosen) {
  return any_of(call.args(), [&](const Use& argument) {
    if (!argument->getType()->isPointerTy()) return false;
    const Value* object = getUnderlyingObject(argument);
    const auto* parameter = dyn_cast<Argument>(object);
    return call.isByValArgument(argument.getOperandNo()) || isa<AllocaInst>(object) ||
           (parameter != nullptr && (is_in_chosen || parameter->hasByValAttr()));
  });
}

Chosen choose(Module& module) {
  Chosen chosen;
  const auto add_callees = [&](Function& caller, bool is_chosen) {
    for (const CallInst* call : all<CallInst>(caller)) {
      Function* callee = call->getCalledFunction();
      if (callee != nullptr && callee->hasLocalLinkage() && !call->isNoInline() && passes_locals(*call, is_chosen) &&
          !is_recursive(*callee))
        chosen.insert(callee);
    }
  };
  for (Function& function : module) add_callees(function, false);
  for (size_t index = 0; index < chosen.size(); ++index) add_callees(*chosen[index], true);
  return chosen;
}

uint64_t inlined_size(Function& function, const Chosen& chosen, DenseMap<Function*, uint64_t>& known) {
  if (const auto found = known.find(&function); found != known.end()) return found->second;
  uint64_t size = function.getInstructionCount();
  for (const CallInst* call : all<CallInst>(function)) {
    Function* callee = call->getCalledFunction();
    if (chosen.contains(callee)) size = SaturatingAdd(size, inlined_size(*callee, chosen, known));
  }
  return known[&function] = size;
}

}  // namespace

SmallVector<Function*> inline_users_of_locals(Module& module) {
  const Chosen chosen = choose(module);
  if (chosen.empty()) return {};
  DenseMap<Function*, uint64_t> known;
  uint64_t size = 0;
  for (Function& function : module) {
    if (!chosen.contains(&function)) size = SaturatingAdd(size, inlined_size(function, chosen, known));
  }
  if (size > module.getInstructionCount() + max_growth) return {};
  for (Function* function : chosen) function->addFnAttr(Attribute::AlwaysInline);
  SmallVector<Function*> callers;
  for (Function& function : module) {
    if (!chosen.contains(&function) && known.at(&function) != function.getInstructionCount())
      callers.push_back(&function);
  }
  return callers;
}

}  // namespace pk::compiler

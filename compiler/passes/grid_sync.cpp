// kernel() { ... __pk_meet_grid() ... }   ->   kernel() { enter_grid(); ... await_grid() ... leave_grid(); }
//
// A block that has returned, as after a fault, would leave the others waiting for ever. So blocks are counted in and
// out.
#include "compiler/passes/grid_sync.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

using namespace llvm;

void lower_grid_sync(Program& program) {
  Module& module = *program.module;
  Function* meet = module.getFunction("__pk_meet_grid");
  if (meet == nullptr) return;
  meet->setName("__pk_await_grid");
  const auto add = [](StringRef name, Instruction* before) {
    Builder builder(before);
    call(builder, name, builder.getVoidTy());
  };
  // Only there does that call end the thread on the spot.
  if (program.target.backend == Backend::cuda) {
    for (CallInst* end : calls_to(module, "__pk_abandon_thread")) add("__pk_leave_grid", end);
  }
  for (const format::Kernel& kernel : program.image.kernels) {
    Function& function = program.function(kernel);
    const SetVector<GlobalObject*> used = reachable(function);
    const bool may_call_any = any_of(all<CallInst>(function), std::mem_fn(&CallInst::isIndirectCall));
    if (!may_call_any && !used.contains(meet) && !used.contains(module.getFunction("__pk_leave_grid"))) continue;
    add("__pk_enter_grid", &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (ReturnInst* end : all<ReturnInst>(function)) add("__pk_leave_grid", end);
  }
}

bool is_grid_state(const Value* address) { return getUnderlyingObject(address)->getName().contains("__pk_grid_state"); }

}  // namespace pk::compiler

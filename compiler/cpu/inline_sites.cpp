// f(tile)   ->   f == reduce ? <the body of reduce> : f(tile)
//
// Threads take turns only in a kernel's own body. So whatever waits for other threads must end up
// there: barriers, warp operations, and the volatile accesses that a warp's lanes make together.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/passes/calls.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Where a pointer leads may show only after inlining.
bool may_become_site(const Instruction& instruction, bool has_shared_memory) {
  if (callee_name(&instruction) == suspend_name) return true;
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return has_shared_memory && pointer != nullptr && instruction.isVolatile() &&
         !isa<AllocaInst>(getUnderlyingObject(pointer));
}

// As opposed to a flag that all threads poll.
bool is_indexed(const Instruction* access) {
  return isa<GetElementPtrInst>(getLoadStorePointerOperand(access)->stripInBoundsConstantOffsets());
}

}  // namespace

void inline_sites(Module& module, const Machine& machine) {
  const bool has_shared_memory = any_of(module.globals(), [](const Value& variable) { return is_shared(&variable); });
  Functions waiting;
  for (Function& function : module) {
    if (any_of(instructions(function), [&](Instruction& other) { return may_become_site(other, has_shared_memory); }))
      waiting.insert(&function);
  }
  waiting.insert_range(possible_callers(waiting));
  for (Function* function : waiting) {
    for (CallInst* call : all<CallInst>(*function)) {
      if (!call->isIndirectCall()) continue;
      for (Function* callee : possible_callees(*call)) {
        if (waiting.contains(callee) && isLegalToPromote(*call, callee)) promoteCallWithIfThenElse(*call, callee);
      }
    }
  }
  for (Function* function : waiting) {
    if (is_recursive(*function)) machine.run(*function, "simplifycfg,tailcallelim");
  }
  inline_users_of(module, [&](const GlobalObject& object) { return is_contained(waiting, &object); });
}

void refuse_sites_outside_kernels(Program& program) {
  for (Function& function : *program.module) {
    if (!function.hasLocalLinkage()) continue;
    std::vector<CallInst*> sites = calls_to(function, suspend_name);
    if (is_recursive(function)) {
      if (!sites.empty())
        fail_at(*sites.front(), "on the cpu backend, a barrier or warp operation can't be in a recursive function");
      const std::vector<Instruction*> accesses = volatile_shared_accesses(function);
      if (const auto access = find_if(accesses, is_indexed); access != accesses.end()) {
        fail_at(**access,
                "on the cpu backend, a warp's lanes can't keep in step over a volatile __shared__ array in a recursive "
                "function; use a loop, or drop `volatile` if the lanes don't read each other's elements");
      }
    }
    // The module's own calls have been inlined, so only a pointer that has left it leads here.
    for (; !sites.empty(); sites = calls_to(function, suspend_name)) {
      end_with_fault(program, *sites.front(),
                     "a function with a barrier or warp operation was called from another module, or as another type");
    }
  }
}

}  // namespace pk::compiler

// for (...) { x = a; if (rare(a)) x = f(a); y = g(x); }   ->   x = rare(a) ? f(a) : a; y = g(x); for (...) {}
//
// LLVM moves no branch out of a loop on a GPU, and so nothing that depends on one. Most math functions start with a
// branch, so all that `pow` does with a fixed base would be done again in each round.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {

using namespace llvm;

// LLVM's own pass follows, and moves what depends on the choice.
bool hoist_invariant_choices(const LoopInfo& loops) {
  bool has_changed = false;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* before = loop->getLoopPredecessor();
    if (before == nullptr) continue;
    Instruction* place = before->getTerminator();
    for (BasicBlock* block : drop_begin(loop->blocks())) {
      BasicBlock* yes = nullptr;
      BasicBlock* no = nullptr;
      const BranchInst* branch = loops.isLoopHeader(block) ? nullptr : GetIfCondition(block, yes, no);
      if (branch == nullptr || !loop->isLoopInvariant(branch->getCondition())) continue;
      for (PHINode& phi : make_early_inc_range(block->phis())) {
        const std::array values{phi.getIncomingValueForBlock(yes), phi.getIncomingValueForBlock(no)};
        if (!all_of(values, [&](Value* value) { return loop->makeLoopInvariant(value, has_changed, place); })) continue;
        replace(&phi, Builder(place).CreateSelect(branch->getCondition(), values[0], values[1]));
        has_changed = true;
      }
    }
  }
  return has_changed;
}

}  // namespace pk::compiler

// while (a) { if (b) continue; c; }   ->   while (a) { if (!b) c; mark(); }
//
// Where a loop has several ways back and one of them leaves a variable alone, LLVM makes that way an inner loop.
// A warp's lanes would then wait for each other at its end, where the source lets them all go on with the next
// round. So the ways back meet in a block that LLVM can't take for empty.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool may_stay_the_same(PHINode& variable, const Loop& loop) {
  SmallSetVector<PHINode*, 8> sources;
  sources.insert(&variable);
  for (size_t index = 0; index < sources.size(); ++index) {
    for (Value* value : sources[index]->incoming_values()) {
      if (value == &variable) return true;
      auto* source = dyn_cast<PHINode>(value);
      if (source != nullptr && loop.contains(source) && source->getParent() != loop.getHeader()) sources.insert(source);
    }
  }
  return false;
}

bool is_empty(BasicBlock& block) {
  return all_of(block, [](Instruction& step) { return isa<PHINode, BranchInst>(step) || step.isLifetimeStartOrEnd(); });
}

}  // namespace

void keep_loops_whole(Function& function) {
  if (function.isDeclaration()) return;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    if ((latch != nullptr && !is_empty(*latch)) ||
        none_of(loop->getHeader()->phis(), [&](PHINode& variable) { return may_stay_the_same(variable, *loop); }))
      continue;
    if (latch == nullptr) {
      MDNode* pragmas = loop->getLoopID();
      SmallVector<BasicBlock*> latches;
      loop->getLoopLatches(latches);
      for (BasicBlock* old : latches) old->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
      latch = SplitBlockPredecessors(loop->getHeader(), latches, ".again", &dominators, &loops);
      latch->getTerminator()->setMetadata(LLVMContext::MD_loop, pragmas);
    }
    Builder(latch->getTerminator()).CreateIntrinsic(Intrinsic::sideeffect, {});
  }
}

}  // namespace pk::compiler

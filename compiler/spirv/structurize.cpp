// Any control flow   ->   nested two-way branches, loops that leave only at their end, and one return
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// LLVM's structuriser needs a way to the return from everywhere, so an endless loop gets one that is
// never taken.
void add_exits_to_endless_loops(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops) {
    if (!loop->hasNoExitBlocks()) continue;
    Instruction* start = &*loop->getHeader()->getFirstInsertionPt();
    SplitBlockAndInsertIfThen(ConstantInt::getFalse(kernel.getContext()), start, /*Unreachable=*/true);
  }
}

}  // namespace

void structurize(Function& kernel, const Machine& machine) {
  machine.run(kernel, "lower-switch,unreachableblockelim,fix-irreducible");
  add_exits_to_endless_loops(kernel);
  for (UnreachableInst* end : all<UnreachableInst>(kernel))
    ReplaceInstWithInst(end, ReturnInst::Create(kernel.getContext()));
  machine.run(kernel, "mergereturn,loop-simplify,unify-loop-exits,structurizecfg");
}

}  // namespace pk::compiler

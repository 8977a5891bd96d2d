// Gives each cycle a single way in.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

void make_reducible(Function& function, const Machine& machine) {
  if (function.isDeclaration()) return;
  const DominatorTree dominators(function);
  ReversePostOrderTraversal<const Function*> order(&function);
  if (!containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(dominators))) return;
  // LLVM 22's fix-irreducible loses phi values where a branch leads into two nested cycles.
  machine.run(function, "lower-switch,reg2mem,fix-irreducible,mem2reg");
}

}  // namespace pk::compiler

// for (i = threadIdx.x; i < 1024; i += blockDim.x)   ->   no unrolling for a count that is found at run time
//
// Such a count takes a division, and a block's threads get through a short range in a round or two.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {

using namespace llvm;

void leave_short_strides(Loop& loop, ScalarEvolution& evolution) {
  constexpr unsigned longest_range = 2048;
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  if (hasUnrollTransformation(&loop) != TM_Unspecified || isa<SCEVCouldNotCompute>(count)) return;
  const bool divides = SCEVExprContains(count, [](const SCEV* term) {
    const auto* quotient = dyn_cast<SCEVUDivExpr>(term);
    return quotient != nullptr && !isa<SCEVConstant>(quotient->getRHS());
  });
  const unsigned most_rounds = evolution.getSmallConstantMaxTripCount(&loop);
  if (!divides || most_rounds == 0 || most_rounds > longest_range) return;
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* pragma = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, pragma));
}

}  // namespace pk::compiler

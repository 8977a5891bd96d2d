// for (i = 0; i < 40; ++i) f(local[i]);   ->   #pragma unroll
//
// A local array can live in registers only if each index is a constant. That is worth far more code than LLVM
// allows for unrolling a loop.
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t max_array_size = 512;       // half of a thread's registers, in bytes
constexpr uint64_t max_unrolled_size = 2'000;  // in instructions

// Whether it depends on nothing but the counters of loops that have a fixed number of rounds.
bool is_constant_once_unrolled(const SCEV* offset, ScalarEvolution& evolution) {
  return !SCEVExprContains(offset, [&](const SCEV* term) {
    const auto* counter = dyn_cast<SCEVAddRecExpr>(term);
    return isa<SCEVUnknown>(term) ||
           (counter != nullptr && evolution.getSmallConstantTripCount(counter->getLoop()) == 0);
  });
}

bool walks_over_array(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  Value* pointer = getLoadStorePointerOperand(&access);
  const auto* array = pointer != nullptr ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
  if (array == nullptr || !array->isStaticAlloca() ||
      *array->getAllocationSize(access.getDataLayout()) > max_array_size)
    return false;
  const SCEV* address = evolution.getSCEV(pointer);
  return !evolution.isLoopInvariant(address, &loop) &&
         is_constant_once_unrolled(evolution.removePointerBase(address), evolution);
}

uint64_t size_of(const Loop& loop) {
  uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

}  // namespace

void unroll_over_arrays(Loop& loop, ScalarEvolution& evolution) {
  const uint64_t rounds = evolution.getSmallConstantTripCount(&loop);
  if (hasUnrollTransformation(&loop) != TM_Unspecified) return;
  const auto has_walk = [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& access) { return walks_over_array(access, loop, evolution); });
  };
  if (rounds == 0 || rounds * size_of(loop) > max_unrolled_size || none_of(loop.blocks(), has_walk)) return;
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* pragma = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, pragma));
}

}  // namespace pk::compiler

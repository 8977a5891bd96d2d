// p[i].a = 1;  x = *q;  p[i].b = 2;
//
// The vectoriser joins accesses to a struct's members, at the last store or the first load. Where threads are marked
// as independent, it looks for no dependence at all, not even within a thread. A loop in which that could matter
// therefore loses the mark, and LLVM checks its addresses.
#include "compiler/cpu/keep_access_order.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Passes/PassBuilder.h>

namespace pk::compiler {
namespace {

using namespace llvm;

// LLVM's `max-interleave-group-factor`.
constexpr uint64_t max_members = 8;

struct Access {
  Instruction* instruction;
  const SCEV* start;  // null unless it may be a member of a small struct
};

std::vector<Access> accesses_of(Loop& loop, LoopInfo& loops, ScalarEvolution& evolution) {
  PredicatedScalarEvolution assuming(evolution, loop);
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  std::vector<Access> accesses;
  for (BasicBlock* block : blocks) {
    for (Instruction& access : *block) {
      Value* pointer = getLoadStorePointerOperand(&access);
      if (pointer == nullptr) continue;
      const SCEVAddRecExpr* walk = assuming.getAsAddRec(pointer);
      const auto* step = walk != nullptr ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
      const uint64_t size = access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
      const bool stays_alone =
          step != nullptr && (step->getAPInt().abs().ule(size) || step->getAPInt().abs().ugt(max_members * size));
      accesses.push_back({&access, walk == nullptr || stays_alone ? nullptr : walk->getStart()});
    }
  }
  return accesses;
}

// Whether the first of the accesses could move to a later member of its struct, past one that it must not pass.
bool may_pass(ArrayRef<Access> accesses, ScalarEvolution& evolution, BatchAAResults& aliases) {
  const Access& moved = accesses.front();
  const auto is_member = [&](const Access& other) {
    return other.start != nullptr && other.instruction->getOpcode() == moved.instruction->getOpcode() &&
           evolution.getPointerBase(other.start) == evolution.getPointerBase(moved.start) &&
           isa<SCEVConstant>(evolution.getMinusSCEV(other.start, moved.start));
  };
  const auto conflicts = [&](const Access& other) {
    return (isa<StoreInst>(moved.instruction) || isa<StoreInst>(other.instruction)) &&
           !aliases.isNoAlias(MemoryLocation::get(moved.instruction), MemoryLocation::get(other.instruction));
  };
  while (!is_member(accesses.back())) accesses = accesses.drop_back();
  return accesses.size() > 2 && any_of(accesses.drop_front().drop_back(), conflicts);
}

struct KeepAccessOrder : PassInfoMixin<KeepAccessOrder> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
    for (Loop* loop : loops.getLoopsInPreorder()) {
      if (!loop->isInnermost() || !loop->isAnnotatedParallel()) continue;
      ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
      BatchAAResults aliases(analyses.getResult<AAManager>(function));
      const auto any_may_pass = [&](ArrayRef<Access> accesses, unsigned opcode) {
        return any_of(seq(accesses.size()), [&](size_t index) {
          return accesses[index].start != nullptr && accesses[index].instruction->getOpcode() == opcode &&
                 may_pass(accesses.drop_front(index), evolution, aliases);
        });
      };
      const std::vector<Access> accesses = accesses_of(*loop, loops, evolution);
      if (!any_may_pass(accesses, Instruction::Store) && !any_may_pass(to_vector(reverse(accesses)), Instruction::Load))
        continue;
      for (const Access& access : accesses) access.instruction->setMetadata(LLVMContext::MD_access_group, nullptr);
    }
    return PreservedAnalyses::all();
  }
};

}  // namespace

void keep_access_order(PassBuilder& builder) {
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(KeepAccessOrder()); });
}

}  // namespace pk::compiler

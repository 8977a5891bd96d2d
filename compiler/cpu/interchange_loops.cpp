// for thread { for k { body } }   ->   for k { for thread { body } }
//
// LLVM vectorises only innermost loops. A site at the top of a loop that all threads go round
// together makes the loop over threads the inner one.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/cpu.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

// What a header phi grows by in each round, if that is the same in all rounds.
Value* step_of(PHINode& phi, const Loop& loop) {
  if (phi.getParent() != loop.getHeader() || !loop.isLoopSimplifyForm()) return nullptr;
  Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  Value* step = nullptr;
  if (auto* address = dyn_cast<GetElementPtrInst>(next);
      address != nullptr && address->getPointerOperand() == &phi && address->getNumIndices() == 1) {
    step = address->getOperand(1);
  } else if (!match(next, m_c_Add(m_Specific(&phi), m_Value(step)))) {
    return nullptr;
  }
  return loop.isLoopInvariant(step) ? step : nullptr;
}

// The counter that `value` is, but for casts and for adding what does not change in the loop.
PHINode* counter_behind(Value* value, const Loop& loop) {
  for (;;) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || !loop.contains(instruction)) return nullptr;
    if (auto* phi = dyn_cast<PHINode>(instruction)) return step_of(*phi, loop) != nullptr ? phi : nullptr;
    if (!isa<CastInst, GetElementPtrInst>(instruction) && !match(instruction, m_AddLike(m_Value(), m_Value())))
      return nullptr;
    const auto changes = [&](Value* operand) { return !loop.isLoopInvariant(operand); };
    if (count_if(instruction->operands(), changes) != 1) return nullptr;
    value = *find_if(instruction->operands(), changes);
  }
}

// A thread that walks along memory of its own does best to keep going.
bool walks_own_memory(Instruction& access, const Loop& loop, const Convergence& convergence) {
  Value* pointer = getLoadStorePointerOperand(&access);
  PHINode* counter =
      pointer != nullptr && convergence.varying.contains(pointer) ? counter_behind(pointer, loop) : nullptr;
  const auto* step = counter != nullptr ? dyn_cast<ConstantInt>(step_of(*counter, loop)) : nullptr;
  if (step == nullptr || step->getValue().abs().ugt(16)) return false;
  // In tile[k][x], a small step of k is still a large one in memory.
  for (auto* address = dyn_cast<GetElementPtrInst>(pointer); address != nullptr;
       address = dyn_cast<GetElementPtrInst>(address->getPointerOperand())) {
    if (!loop.isLoopInvariant(address->getOperand(1)) &&
        access.getDataLayout().getTypeAllocSize(address->getSourceElementType()) > 16)
      return false;
  }
  return true;
}

bool is_counted(BasicBlock* exiting, const Loop& loop, const Convergence& convergence) {
  auto* branch = dyn_cast<BranchInst>(exiting->getTerminator());
  auto* test = branch != nullptr ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  const auto is_steady = [&](Value* operand) {
    return loop.isLoopInvariant(operand) || counter_behind(operand, loop) != nullptr;
  };
  return !convergence.varying.contains(exiting->getTerminator()) ||
         (test != nullptr && all_of(test->operands(), is_steady));
}

// As under `if (threadIdx.x == 0)`.
bool is_for_one_thread(const Loop& loop, const DominatorTree& dominators, const Convergence& convergence) {
  for (const DomTreeNode* node = dominators[loop.getHeader()]->getIDom(); node != nullptr; node = node->getIDom()) {
    auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    auto* test = branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (test == nullptr || !test->isEquality() || !convergence.varying.contains(test)) continue;
    BasicBlock* equal = branch->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1);
    if (dominators.dominates(BasicBlockEdge(node->getBlock(), equal), loop.getHeader())) return true;
  }
  return false;
}

bool is_promising(const Loop& loop, const DominatorTree& dominators, const Convergence& convergence) {
  if (!loop.isInnermost() || is_for_one_thread(loop, dominators, convergence)) return false;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      const bool is_real_call =
          isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) &&
          !(cast<CallInst>(instruction).doesNotAccessMemory() && callee_name(&instruction).contains("__pk_"));
      if (is_real_call || instruction.isAtomic() || instruction.isVolatile() ||
          walks_own_memory(instruction, loop, convergence))
        return false;
    }
  }
  // A way out that ends in a fault is hardly ever taken.
  SmallVector<BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  return all_of(exits, [&](BasicBlock* exiting) {
    return is_counted(exiting, loop, convergence) || exiting->getTerminator()->hasMetadata(LLVMContext::MD_prof);
  });
}

// Such a loop does better in lanes, where its values stay in registers.
bool only_computes(const Loop& loop, const Convergence& convergence) {
  return none_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(
        *block, [&](Instruction& access) { return convergence.varying.contains(getLoadStorePointerOperand(&access)); });
  });
}

Convergence analyze(Function& kernel) {
  isolate_sites(kernel);
  return analyze_convergence(kernel);
}

}  // namespace

void interchange_loops(Function& kernel, bool has_lanes) {
  // Each thread would need its own copy of a local array.
  if (!all<AllocaInst>(kernel).empty()) return;
  const Convergence before = analyze(kernel);
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  std::vector<BasicBlock*> headers;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (is_promising(*loop, dominators, before) && !(has_lanes && only_computes(*loop, before)))
      headers.push_back(loop->getHeader());
  }
  for (BasicBlock* header : headers) {
    CallInst* site = add_site(&*header->getFirstInsertionPt(), Sync::yield);
    if (analyze(kernel).partial.size() > before.partial.size()) site->eraseFromParent();
  }
}

// i = phi(start, i + step)   ->   i = start + phi(0, offset + step)
void share_loop_counters(Function& kernel) {
  const Convergence convergence = analyze(kernel);
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const auto has_site = [](BasicBlock* block) { return callee_name(&block->front()) == suspend_name; };
    if (none_of(loop->blocks(), has_site)) continue;
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      Value* step = convergence.varying.contains(&phi) ? step_of(phi, *loop) : nullptr;
      if (step == nullptr || convergence.varying.contains(step)) continue;
      auto* next = cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      Builder builder(&loop->getHeader()->front());
      PHINode* offset = builder.CreatePHI(step->getType(), 2);
      offset->addIncoming(Constant::getNullValue(step->getType()), loop->getLoopPreheader());
      offset->addIncoming(Builder(loop->getLoopLatch()->getTerminator()).CreateAdd(offset, step), loop->getLoopLatch());
      builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
      Value* start = phi.getIncomingValueForBlock(loop->getLoopPreheader());
      auto* address = dyn_cast<GetElementPtrInst>(next);
      replace(&phi, address != nullptr ? builder.CreateGEP(address->getSourceElementType(), start, offset)
                                       : builder.CreateAdd(start, offset));
    }
  }
}

}  // namespace pk::compiler

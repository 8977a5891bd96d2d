#include "compiler/cpu/lanes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/calls.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral plain_attribute = "pk.plain";

Loop* thread_loop(Function& part, const LoopInfo& loops) {
  const std::vector<CallInst*> markers = calls_to(part, thread_x_marker);
  Loop* loop = markers.empty() ? nullptr : loops.getLoopFor(markers.front()->getParent());
  return loop != nullptr && &loop->getHeader()->front() == markers.front()->getArgOperand(0) ? loop : nullptr;
}

bool has_plain_form(Loop& loop, const LoopInfo& loops) {
  ReversePostOrderTraversal<Function*> order(loop.getHeader()->getParent());
  return !containsIrreducibleCFG<BasicBlock*>(order, loops) && hasSingleElement(loop.getHeader()->phis()) &&
         all_of(loop.getLoopsInPreorder(), std::mem_fn(&Loop::isLoopSimplifyForm)) &&
         loop.getExitingBlock() == loop.getLoopLatch() && loop.getExitBlock()->phis().empty();
}

bool writes_after_leaving(const Convergence& convergence) {
  SetVector<BasicBlock*> blocks;
  for (const auto& [from, to] : convergence.early_exits) blocks.insert(to);
  for (size_t index = 0; index < blocks.size(); ++index) {
    if (any_of(*blocks[index], std::mem_fn(&Instruction::mayWriteToMemory))) return true;
    blocks.insert_range(successors(blocks[index]));
  }
  return false;
}

}  // namespace

// Other functions may wait for a thread, print, or find their thread's context in variables that all threads share.
void mark_plain_functions(Module& module) {
  Functions others;
  for (Function& function : module) {
    const auto is_special = [](const Instruction& instruction) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const auto is_context = [](const Value* operand) {
        return isa<GlobalVariable>(operand) && !cast<GlobalVariable>(operand)->isConstant() &&
               operand->getName().contains("__pk_");
      };
      return instruction.isAtomic() || instruction.isVolatile() || any_of(instruction.operands(), is_context) ||
             (call != nullptr && (call->getCalledFunction() == nullptr ||
                                  (call->getCalledFunction()->isDeclaration() && !suits_lanes(*call))));
    };
    if (any_of(instructions(function), is_special)) others.insert(&function);
  }
  others.insert_range(possible_callers(others));
  for (Function& function : module) {
    if (!function.isDeclaration() && !others.contains(&function)) function.addFnAttr(plain_attribute);
  }
}

bool suits_lanes(const Instruction& instruction) {
  if (const auto* local = dyn_cast<AllocaInst>(&instruction)) return local->isStaticAlloca();
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || callee_name(call) == suspend_name || callee_name(call).starts_with(defer_sum_prefix))
    return true;
  return call->getCalledFunction() != nullptr &&
         (call->onlyReadsMemory() || call->hasFnAttr(plain_attribute) ||
          isa<MemIntrinsic, LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(call));
}

void keep_lanes_in_step(Function& kernel) {
  for (Instruction* access : volatile_shared_accesses(kernel))
    add_site(access, Sync::active)->setMetadata(in_step, MDNode::get(kernel.getContext(), {}));
}

void drop_sites_for_steps(Function& kernel) {
  for (CallInst* site : calls_to(kernel, suspend_name)) {
    if (site->hasMetadata(in_step)) site->eraseFromParent();
  }
  for (Instruction* access : volatile_shared_accesses(kernel))
    access->setMetadata(in_step, MDNode::get(kernel.getContext(), {}));
}

bool needs_warp(const Instruction& instruction) {
  return callee_name(&instruction) == suspend_name || instruction.hasMetadata(in_step);
}

bool run_in_lanes(Function& part, unsigned width, const Machine& machine) {
  if (!all_of(instructions(part), suits_lanes)) return false;
  machine.run(part, "sroa,scalarizer<load-store>,lower-switch,instsimplify,adce,loop-simplify,lcssa");
  const DominatorTree dominators(part);
  const LoopInfo loops(dominators);
  Loop* loop = thread_loop(part, loops);
  if (loop == nullptr || !has_plain_form(*loop, loops)) return false;
  Value* last = calls_to(part, thread_x_marker).front()->getArgOperand(2);
  remove_markers(part);
  for (Instruction& access : instructions(part)) {
    if (!access.hasMetadata(in_step)) continue;
    if (auto* load = dyn_cast<LoadInst>(&access)) load->setVolatile(false);
    if (auto* store = dyn_cast<StoreInst>(&access)) store->setVolatile(false);
  }
  const LaneLoop lanes(*loop, loops, dominators, width, machine.has_feature("+avx512bw"));
  if (!can_widen(lanes) || !gains_from_lanes(lanes)) return false;
  mark_shared_atomics(part);
  widen_loop(lanes, last);
  EliminateUnreachableBlocks(part);
  lower_marked_atomics(part);
  part.addFnAttr(lanes_attribute);
  return true;
}

// Lanes that have gone different ways meet again within one round of the loops around them. A site that all threads
// reach next is therefore reached by all lanes at once, unless some can start another round before they get to a site.
bool can_run_warps_in_lanes(Function& kernel, ArrayRef<CallInst*> sites, const Convergence& convergence) {
  const auto is_in_warp = [](const CallInst* site) { return is_warp_operation(site_kind(*site)); };
  if (!convergence.partial.empty()) return false;
  // __syncwarp waits for the lanes that leave to end, but in a vector they may run last.
  const auto orders_memory = [](const CallInst* site) { return site_kind(*site) == Sync::warp; };
  if (any_of(sites, orders_memory) && writes_after_leaving(convergence)) return false;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto stops_each_round = [&](const Loop* loop) {
    return loop->getLoopLatch() != nullptr && any_of(sites, [&](const CallInst* site) {
             return loops.getLoopFor(site->getParent()) == loop &&
                    dominators.dominates(site->getParent(), loop->getLoopLatch());
           });
  };
  for (const CallInst* site : make_filter_range(sites, is_in_warp)) {
    for (const Loop* loop = loops.getLoopFor(site->getParent()); loop != nullptr; loop = loop->getParentLoop()) {
      if (!stops_each_round(loop)) return false;
    }
  }
  return true;
}

}  // namespace pk::compiler

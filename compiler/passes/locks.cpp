#include "compiler/passes/locks.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/convergence.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr unsigned max_depth = 8;

bool is_update(const Instruction& access) { return isa<AtomicRMWInst, AtomicCmpXchgInst>(access); }

const Value* address_of(const Instruction& access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

bool is_seen_by_others(const Instruction& access) {
  return (is_update(access) || isa<LoadInst, StoreInst>(access)) && (access.isAtomic() || access.isVolatile()) &&
         !isa<AllocaInst>(getUnderlyingObject(address_of(access)));
}

// An address is often loaded and computed anew after an atomic, which may have changed any memory.
bool look_alike(const Value* first, const Value* second, unsigned depth = 0) {
  first = first->stripPointerCasts();
  second = second->stripPointerCasts();
  if (first == second) return true;
  if (depth > max_depth) return false;
  const auto* left = dyn_cast<Instruction>(first);
  const auto* right = dyn_cast<Instruction>(second);
  if (isa_and_nonnull<PHINode>(right) && depth < 2 &&
      any_of(right->operands(), [&](const Value* merged) { return look_alike(first, merged, depth + 1); }))
    return true;
  return left != nullptr && right != nullptr && left->isSameOperationAs(right) && !isa<PHINode, AllocaInst>(left) &&
         !left->mayWriteToMemory() && equal(left->operands(), right->operands(), [&](const Value* a, const Value* b) {
           return look_alike(a, b, depth + 1);
         });
}

// The values that `value` may be a copy of, apart from those behind `end`.
SmallSetVector<const Value*, 8> sources_of(const Value* value, const Value* end = nullptr) {
  SmallSetVector<const Value*, 8> sources;
  sources.insert(value);
  for (size_t index = 0; index < sources.size(); ++index) {
    const Value* source = sources[index];
    if (source != end && isa<PHINode, SelectInst, CastInst, FreezeInst, ExtractValueInst>(source))
      sources.insert_range(drop_begin(cast<User>(source)->operand_values(), isa<SelectInst>(source) ? 1 : 0));
  }
  return sources;
}

// Whether it may be the same from one round to the next, unlike the address in a search.
bool may_stay(const Value* value, const Loop& loop, unsigned depth = 0) {
  if (loop.isLoopInvariant(value) || depth > max_depth) return true;
  const auto* phi = dyn_cast<PHINode>(value);
  if (phi == nullptr || phi->getParent() != loop.getHeader()) {
    const auto* instruction = cast<Instruction>(value);
    return !is_poll(*instruction) &&
           all_of(instruction->operands(), [&](const Value* operand) { return may_stay(operand, loop, depth + 1); });
  }
  return any_of(phi->incoming_values(), [&](const Use& next) {
    return loop.contains(phi->getIncomingBlock(next)) && sources_of(next, phi).contains(phi);
  });
}

bool is_counted(const Loop& loop) {
  const auto ends_loop = [&](const User* test) {
    return isa<ICmpInst>(test) && any_of(test->users(), [&](const User* branch) {
             return isa<BranchInst>(branch) && loop.contains(cast<Instruction>(branch)) &&
                    loop.isLoopExiting(cast<Instruction>(branch)->getParent());
           });
  };
  return any_of(loop.getHeader()->phis(), [&](const PHINode& counter) {
    BinaryOperator* next = nullptr;
    Value* start = nullptr;
    Value* step = nullptr;
    return matchSimpleRecurrence(&counter, next, start, step) && loop.isLoopInvariant(step) &&
           (any_of(counter.users(), ends_loop) || any_of(next->users(), ends_loop));
  });
}

// Whether it comes from the same inlined call as one of the loop's exits. A function that only waits
// returns before its caller goes on, so nothing in that caller was ever part of the loop.
bool is_written_beside(const Instruction& instruction, const Loop& loop) {
  SmallVector<BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
    for (const BasicBlock* exit : exits) {
      const DILocation* branch = exit->getTerminator()->getDebugLoc();
      if (branch != nullptr && branch->getLine() != 0 && branch->getInlinedAt() == place->getInlinedAt()) return true;
    }
  }
  return false;
}

// An update whose result matters is another attempt to take the lock, unless it clears it.
bool may_release(const Instruction& write) {
  if (!is_update(write)) return isa<StoreInst>(write);
  const auto* written = dyn_cast<Constant>(write.getOperand(write.getNumOperands() - 1));
  return write.use_empty() || (written != nullptr && written->isNullValue());
}

std::vector<Instruction*> first_after(Instruction& poll, const Loop& loop, const DominatorTree& dominators,
                                      function_ref<bool(const Instruction&)> matches) {
  std::vector<Instruction*> found;
  SetVector<Instruction*> starts;
  starts.insert(poll.getNextNode());
  for (size_t index = 0; index < starts.size(); ++index) {
    BasicBlock* block = starts[index]->getParent();
    const auto match = std::find_if(starts[index]->getIterator(), block->end(),
                                    [&](const Instruction& write) { return may_release(write) && matches(write); });
    if (match != block->end()) {
      found.push_back(&*match);
      continue;
    }
    for (BasicBlock* next : successors(block)) {
      if (!dominators.dominates(next, loop.getHeader())) starts.insert(&next->front());
    }
  }
  return found;
}

}  // namespace

bool is_poll(const Instruction& instruction) { return is_seen_by_others(instruction) && !instruction.use_empty(); }

bool meets_other_lanes(const CallInst& call) {
  return !call.isInlineAsm() && !callee_name(&call).ends_with("_fence") &&
         (call.isConvergent() || callee_name(&call) == suspend_name);
}

bool steers(const Instruction& instruction, const Loop& loop) {
  SmallSetVector<const Instruction*, 16> derived;
  derived.insert(&instruction);
  for (size_t index = 0; index < derived.size(); ++index) {
    if (derived[index]->isTerminator()) return true;
    for (const User* user : derived[index]->users()) {
      if (loop.contains(cast<Instruction>(user))) derived.insert(cast<Instruction>(user));
    }
  }
  return false;
}

bool is_retried_update(const Instruction& poll, const Loop& loop) {
  // The loop goes round only when an exchange has failed that expected what was last read.
  const auto is_attempt = [&](const Instruction& exchange) {
    if (!isa<AtomicCmpXchgInst>(exchange) || !look_alike(address_of(poll), address_of(exchange))) return false;
    return any_of(sources_of(exchange.getOperand(1)), [&](const Value* source) {
      return source == &exchange || (isa<LoadInst>(source) && loop.contains(cast<LoadInst>(source)) &&
                                     look_alike(address_of(poll), address_of(*cast<LoadInst>(source))));
    });
  };
  return all_of(predecessors(loop.getHeader()), [&](const BasicBlock* from) {
    while (from != nullptr && loop.contains(from) && from != loop.getHeader() && none_of(*from, is_attempt))
      from = from->getSinglePredecessor();
    return from != nullptr && (!loop.contains(from) || any_of(*from, is_attempt));
  });
}

std::vector<Instruction*> find_releases(Instruction& poll, const Loop& loop, const DominatorTree& dominators) {
  if (!steers(poll, loop) || is_retried_update(poll, loop)) return {};
  const bool may_wait = may_stay(address_of(poll), loop) && !is_counted(loop);
  if (!may_wait && !is_update(poll)) return {};
  std::vector<Instruction*> releases = first_after(poll, loop, dominators, [&](const Instruction& write) {
    return look_alike(address_of(poll), address_of(write));
  });
  if (!releases.empty() || !may_wait) return releases;
  // As where each thread waits for its neighbour's flag and then sets its own.
  return first_after(poll, loop, dominators, [&](const Instruction& write) {
    return is_seen_by_others(write) && is_written_beside(write, loop);
  });
}

void inline_locks(Module& module, const Machine& machine) {
  SetVector<const Function*> synchronizing;
  for (Function& function : module) {
    if (any_of(instructions(function), is_seen_by_others)) synchronizing.insert(&function);
  }
  for (size_t index = 0; index < synchronizing.size(); ++index) {
    for (const User* user : synchronizing[index]->users()) {
      if (const auto* call = dyn_cast<CallInst>(user)) synchronizing.insert(call->getFunction());
    }
  }
  const auto may_wait = [&](Function& function) {
    if (!synchronizing.contains(&function)) return false;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    return any_of(instructions(function), [&](const Instruction& instruction) {
      const Loop* loop = loops.getLoopFor(instruction.getParent());
      if (loop == nullptr) return false;
      const auto* call = dyn_cast<CallInst>(&instruction);
      return (call != nullptr ? synchronizing.contains(call->getCalledFunction())
                              : is_poll(instruction) && !is_retried_update(instruction, *loop)) &&
             steers(instruction, *loop);
    });
  };
  if (none_of(synchronizing, std::mem_fn(&Function::hasLocalLinkage)) || none_of(module, may_wait)) return;
  inline_users_of(module,
                  [&](const GlobalObject& object) { return synchronizing.contains(dyn_cast<Function>(&object)); });
  machine.run(module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg)");
}

}  // namespace pk::compiler

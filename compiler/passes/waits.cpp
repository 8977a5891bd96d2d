#include "compiler/passes/waits.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/calls.hpp"
#include "compiler/passes/convergence.hpp"
#include "compiler/passes/grid_sync.hpp"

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

// A `break` often passes through the latch, with a flag that then ends the loop. Its values reach no further round.
SmallVector<const Value*> values_for_next_round(const Value* next, const BasicBlock* latch, const Loop& loop) {
  while (latch->getSingleSuccessor() != nullptr && latch->getSinglePredecessor() != nullptr)
    latch = latch->getSinglePredecessor();
  const auto* merged = dyn_cast<PHINode>(next);
  const auto* branch = dyn_cast<BranchInst>(latch->getTerminator());
  const auto* flag = branch != nullptr && branch->isConditional() ? dyn_cast<PHINode>(branch->getCondition()) : nullptr;
  if (merged == nullptr || flag == nullptr || merged->getParent() != latch || flag->getParent() != latch) return {next};
  SmallVector<const Value*> values;
  for (const BasicBlock* from : merged->blocks()) {
    const auto* known = dyn_cast<ConstantInt>(flag->getIncomingValueForBlock(from));
    if (known == nullptr || loop.contains(branch->getSuccessor(known->isOne() ? 0 : 1)))
      values.push_back(merged->getIncomingValueForBlock(from));
  }
  return values;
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
    const BasicBlock* from = phi->getIncomingBlock(next);
    return loop.contains(from) && any_of(values_for_next_round(next, from, loop),
                                         [&](const Value* kept) { return sources_of(kept, phi).contains(phi); });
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

bool any_in(const Loop& loop, function_ref<bool(const Instruction&)> matches) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, matches); });
}

// Whether the instruction's result may decide when the loop ends.
bool steers(const Instruction& instruction, const Loop& loop) {
  SmallSetVector<const Instruction*, 16> derived;
  derived.insert(&instruction);
  bool branches = false;
  for (size_t index = 0; index < derived.size(); ++index) {
    // Wherever ways join, the branch may have chosen between them.
    if (derived[index]->isTerminator() && !std::exchange(branches, true)) {
      for (const BasicBlock* block : loop.blocks()) {
        if (block != loop.getHeader() || loop.getNumBackEdges() > 1)
          derived.insert_range(make_pointer_range(block->phis()));
      }
    }
    for (const User* user : derived[index]->users()) {
      if (loop.contains(cast<Instruction>(user))) derived.insert(cast<Instruction>(user));
    }
  }
  SmallVector<BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  return any_of(exits, [&](const BasicBlock* exit) {
    const bool is_always_reached = exit == loop.getHeader() || exit == loop.getLoopLatch();
    return derived.contains(exit->getTerminator()) || (branches && !is_always_reached);
  });
}

// Whether the loop only repeats an update until no other thread comes between, and so never waits.
bool is_retried_update(const Instruction& poll, const Loop& loop) {
  if (isa<AtomicCmpXchgInst>(poll) && sources_of(poll.getOperand(1)).contains(&poll)) return true;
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

bool writes_same_place(const Instruction& write, const Instruction& poll) {
  return &write != &poll && (is_update(write) || isa<StoreInst>(write)) &&
         look_alike(address_of(poll), address_of(write));
}

// As in a loop that draws the numbers of its jobs. One that takes a semaphore gives back what it could not use.
bool only_counts(const Instruction& poll, const Loop& loop) {
  const auto* update = dyn_cast<AtomicRMWInst>(&poll);
  if (update == nullptr) return false;
  const auto* amount = dyn_cast<Constant>(update->getValOperand());
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::UIncWrap}, update->getOperation()) &&
         (amount == nullptr || !amount->isNullValue()) &&
         !any_in(loop, [&](const Instruction& write) { return writes_same_place(write, poll); });
}

bool waits_with(const Instruction& poll, const Loop& loop, const Loop& innermost) {
  if (is_grid_state(address_of(poll)) || only_counts(poll, loop)) return false;
  if ((&innermost == &loop && is_retried_update(poll, loop)) || !steers(poll, loop)) return false;
  // A count beside nothing but the poll is a limit on the wait.
  const auto is_work = [&](const Instruction& other) {
    return (isa<LoadInst, StoreInst>(other) || is_update(other)) && !look_alike(address_of(poll), address_of(other));
  };
  if (may_stay(address_of(poll), loop) && !(is_counted(loop) && any_in(loop, is_work))) return true;
  // It may still try for a lock, if that is given back.
  return is_update(poll) && &innermost == &loop &&
         any_of(instructions(*poll.getFunction()), [&](const Instruction& write) {
           return writes_same_place(write, poll) && (write.use_empty() || !loop.contains(&write));
         });
}

// Those that hold such an instruction, and their callers.
Functions leading_to(Module& module, function_ref<bool(const Instruction&)> matches) {
  Functions found;
  for (Function& function : module) {
    if (any_of(instructions(function), matches)) found.insert(&function);
  }
  found.insert_range(possible_callers(found));
  return found;
}

// It looks at code whose calls are not inlined yet.
bool may_wait(Module& module, function_ref<bool(const Instruction&, const Loop&)> matters) {
  const Functions polling = leading_to(module, is_poll);
  const auto polls = [&](Instruction& instruction) {
    auto* call = dyn_cast<CallInst>(&instruction);
    return call == nullptr
               ? is_poll(instruction)
               : any_of(possible_callees(*call), [&](Function* callee) { return polling.contains(callee); });
  };
  return any_of(polling, [&](Function* function) {
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    return any_of(instructions(*function), [&](Instruction& instruction) {
      const Loop* loop = loops.getLoopFor(instruction.getParent());
      return loop != nullptr && polls(instruction) && matters(instruction, *loop);
    });
  });
}

bool is_barrier(const Instruction& instruction) {
  return callee_name(&instruction) == suspend_name && site_kind(cast<CallInst>(instruction)) == Sync::barrier;
}

// The device's own subgroup operations take the lanes that they find, which may have left a wait at different times.
void gather_lanes_after(ArrayRef<BasicBlock*> polls) {
  SetVector<BasicBlock*> blocks(polls.begin(), polls.end());
  for (size_t index = 0; index < blocks.size(); ++index) {
    BasicBlock* block = blocks[index];
    const auto barrier = find_if(*block, is_barrier);
    for (Instruction& instruction : make_range(block->begin(), barrier)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && callee->isDeclaration() && callee->getName() != suspend_name && meets_other_lanes(*call))
        add_site(&instruction, Sync::warp)->setArgOperand(1, Builder(block).getInt32(UINT32_MAX));
    }
    if (barrier == block->end()) blocks.insert_range(successors(block));
  }
}

}  // namespace

bool is_poll(const Instruction& instruction) { return is_seen_by_others(instruction) && !instruction.use_empty(); }

bool meets_other_lanes(const CallInst& call) {
  return !call.isInlineAsm() && !callee_name(&call).ends_with("_fence") &&
         (call.isConvergent() || callee_name(&call) == suspend_name);
}

bool may_end_wait(const Instruction& write, const Instruction& poll) {
  if (&write == &poll || !(is_update(write) || isa<StoreInst>(write))) return false;
  return is_seen_by_others(write) ||
         look_alike(getUnderlyingObject(address_of(poll)), getUnderlyingObject(address_of(write)));
}

std::vector<Wait> find_waits(const LoopInfo& loops) {
  std::vector<Wait> waits;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    Wait wait{loop};
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& poll : *block) {
        if (is_poll(poll) && waits_with(poll, *loop, *loops.getLoopFor(block))) wait.polls.push_back(&poll);
      }
    }
    if (!wait.polls.empty()) waits.push_back(std::move(wait));
  }
  return waits;
}

std::vector<BasicBlock*> split_back_edges(const Loop& loop) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  std::vector<BasicBlock*> edges;
  for (BasicBlock* latch : SetVector<BasicBlock*>(latches.begin(), latches.end()))
    edges.push_back(SplitBlockPredecessors(loop.getHeader(), latch, ".again"));
  return edges;
}

void inline_waits(Module& module, const Machine& machine) {
  const Functions inlined = leading_to(module, [](const Instruction& instruction) {
    return is_seen_by_others(instruction) || callee_name(&instruction) == meeting_name;
  });
  const auto matters = [](const Instruction& poll, const Loop& loop) {
    return (isa<CallInst>(poll) || !is_retried_update(poll, loop)) && steers(poll, loop);
  };
  if (none_of(inlined, std::mem_fn(&Function::hasLocalLinkage)) || !may_wait(module, matters)) return;
  inline_users_of(module, [&](const GlobalObject& object) { return is_contained(inlined, &object); });
  machine.run(module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg)");
}

void add_poll_sites(Function& kernel) {
  if (none_of(instructions(kernel), is_poll)) return;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  std::vector<Wait> waits = find_waits(loops);
  // The other threads run at a barrier too.
  std::erase_if(waits, [&](const Wait& wait) {
    SmallVector<BasicBlock*> latches;
    wait.loop->getLoopLatches(latches);
    return any_in(*wait.loop, [&](const Instruction& barrier) {
      return is_barrier(barrier) &&
             all_of(latches, [&](const BasicBlock* latch) { return dominators.dominates(barrier.getParent(), latch); });
    });
  });
  std::vector<BasicBlock*> edges;
  for (const Wait& wait : waits) append_range(edges, split_back_edges(*wait.loop));
  for (BasicBlock* edge : edges) add_site(edge->getTerminator(), Sync::poll);
  gather_lanes_after(edges);
}

void mark_meetings(Module& module, const Target& target) {
  if (target.backend == Backend::cuda || !target.has_native_warps() ||
      !may_wait(module, [](const Instruction&, const Loop&) { return true; }))
    return;
  for (Function& function : module) {
    for (CallInst* operation : all<CallInst>(function)) {
      const Function* callee = operation->getCalledFunction();
      if (callee == nullptr || !callee->isDeclaration() || !callee->isConvergent()) continue;
      const StringRef name = callee->getName();
      const bool has_mask = is_contained({"__pk_shuffle", "__pk_ballot", "__pk_sync_warp"}, name);
      // Clang takes the rest of the libraries' functions for convergent too.
      const bool takes_all = name.starts_with("__pk_subgroup_") || name.starts_with("__pk_matrix_");
      if (!has_mask && !takes_all && name.starts_with("__pk_")) continue;
      Builder builder(operation);
      Value* mask = has_mask ? operation->getArgOperand(0) : builder.getInt32(0);
      Function* marker = call(builder, meeting_name, builder.getVoidTy(), mask)->getCalledFunction();
      marker->setConvergent();
      marker->setWillReturn();
      marker->setOnlyAccessesInaccessibleMemory();
    }
  }
}

}  // namespace pk::compiler

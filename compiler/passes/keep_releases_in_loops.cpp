//   while (!try_lock()) {}          ->   do { if (try_lock()) { work(); unlock(); way = 1; } else way = 0; }
//   work(); unlock();                    while (hidden(way) == 0);
//
// Where lanes run in step, one that leaves a loop waits there for the others, which wait for its
// lock. The left form is also what optimisers make of the right one, unless `way` is hidden.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/passes/convergence.hpp"
#include "compiler/passes/locks.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// What one round of the new loop runs. Only the first block has ways in from outside.
using Round = SetVector<BasicBlock*>;

// The first block is the loop's header, unless a first attempt stands before the loop.
Round blocks_up_to(ArrayRef<Instruction*> releases, const Loop& loop, const DominatorTree& dominators) {
  BasicBlock* top = loop.getHeader();
  for (Instruction* release : releases) top = dominators.findNearestCommonDominator(top, release->getParent());
  Round round;
  round.insert(top);
  round.insert_range(loop.blocks());
  for (Instruction* release : releases) round.insert(release->getParent());
  for (size_t index = 1; index < round.size(); ++index) {
    for (BasicBlock* before : predecessors(round[index])) {
      if (dominators.isReachableFromEntry(before)) round.insert(before);
    }
  }
  return round;
}

bool ends_round(BasicBlock* block, const Round& round) {
  return none_of(successors(block), [&](BasicBlock* next) { return round.contains(next); });
}

// Lanes that must meet, as at a barrier or a shuffle, might get there in different rounds.
bool has_meeting(const Round& round, const Loop& loop, ArrayRef<Instruction*> releases) {
  for (BasicBlock* block : drop_begin(round, round.front() != loop.getHeader() ? 1 : 0)) {
    for (Instruction& instruction : *block) {
      if (is_contained(releases, &instruction) && ends_round(block, round)) break;
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && meets_other_lanes(*call)) return true;
    }
  }
  return false;
}

// Cuts off what comes before the first block's branch, and after each release.
void trim(Round& round, const Loop& loop, ArrayRef<Instruction*> releases, DominatorTree& dominators, LoopInfo& loops) {
  for (Instruction* release : releases) {
    if (ends_round(release->getParent(), round))
      SplitBlock(release->getParent(), release->getNextNode(), &dominators, &loops);
  }
  BasicBlock* top = round.front();
  if (top != loop.getHeader()) SplitBlock(top, top->getTerminator(), &dominators, &loops);
  round = blocks_up_to(releases, loop, dominators);
}

// The new edges break what dominates what, so values pass through memory meanwhile.
std::vector<AllocaInst*> demote(const Round& round, ArrayRef<BasicBlock*> targets) {
  std::vector<AllocaInst*> slots;
  for (BasicBlock* target : targets) {
    for (PHINode& phi : make_early_inc_range(target->phis())) slots.push_back(DemotePHIToStack(&phi));
  }
  std::vector<Instruction*> values;
  for (BasicBlock* block : round) {
    for (Instruction& value : *block) {
      if (value.isUsedOutsideOfBlock(block)) values.push_back(&value);
    }
  }
  for (Instruction* value : values) slots.push_back(DemoteRegToStack(*value));
  std::erase(slots, nullptr);
  return slots;
}

BasicBlock* close_loop(const Round& round, const Loop& loop, Hider hide) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* top = round.front();
  Function* function = header->getParent();
  SetVector<BasicBlock*> targets;
  targets.insert(header);
  std::vector<std::tuple<BasicBlock*, unsigned, unsigned>> edges;
  for (BasicBlock* from : round) {
    for (const auto [index, to] : enumerate(successors(from))) {
      if (to == header ? !loop.contains(from) && top != header : round.contains(to)) continue;
      targets.insert(to);
      edges.emplace_back(from, index, find(targets, to) - targets.begin());
    }
  }
  const std::vector<AllocaInst*> slots = demote(round, targets.getArrayRef());

  BasicBlock* latch = BasicBlock::Create(function->getContext(), "round_end", function);
  Builder builder(latch);
  PHINode* way = builder.CreatePHI(builder.getInt32Ty(), edges.size(), "way");
  for (const auto& [from, index, target] : edges) {
    BasicBlock* edge = BasicBlock::Create(function->getContext(), "", function, latch);
    BranchInst::Create(latch, edge);
    from->getTerminator()->setSuccessor(index, edge);
    way->addIncoming(builder.getInt32(target), edge);
  }
  BasicBlock* leave = BasicBlock::Create(function->getContext(), "", function);
  Value* hidden = hide(builder, way);
  builder.CreateCondBr(builder.CreateIsNull(hidden), top, leave);
  builder.SetInsertPoint(leave);
  SwitchInst* dispatch = builder.CreateSwitch(hidden, targets.back());
  for (size_t target = 1; target + 1 < targets.size(); ++target)
    dispatch->addCase(builder.getInt32(target), targets[target]);

  if (top != header) {
    BasicBlock* first_attempt = top->splitBasicBlock(top->begin());
    top->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(top);
    PHINode* is_retry = builder.CreatePHI(builder.getInt1Ty(), 2, "is_retry");
    for (BasicBlock* from : predecessors(top)) is_retry->addIncoming(builder.getInt1(from == latch), from);
    builder.CreateCondBr(is_retry, header, first_attempt);
  }
  DominatorTree dominators(*function);
  PromoteMemToReg(slots, dominators);
  return latch;
}

}  // namespace

std::vector<BasicBlock*> keep_releases_in_loops(Function& function, Hider hide) {
  std::vector<Instruction*> polls = all(function);
  std::erase_if(polls, [](const Instruction* instruction) { return !is_poll(*instruction); });
  if (polls.empty()) return {};
  SetVector<BasicBlock*> latches;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Instruction* poll : polls) {
    const Loop* loop = loops.getLoopFor(poll->getParent());
    if (loop == nullptr || loop->hasNoExitBlocks()) continue;
    const std::vector<Instruction*> releases = find_releases(*poll, *loop, dominators);
    BasicBlock* latch = loop->getLoopLatch();
    const auto is_safe = [&](const Instruction* release) {
      return latch != nullptr && loop->contains(release) &&
             (latches.contains(latch) || dominators.dominates(release->getParent(), latch));
    };
    if (all_of(releases, is_safe)) continue;
    Round round = blocks_up_to(releases, *loop, dominators);
    if (has_meeting(round, *loop, releases)) continue;
    trim(round, *loop, releases, dominators, loops);
    latches.insert(close_loop(round, *loop, hide));
    dominators.recalculate(function);
    loops = LoopInfo(dominators);
  }
  return {latches.begin(), latches.end()};
}

std::vector<Instruction*> places_in_step(Function& function, ArrayRef<BasicBlock*> round_ends) {
  std::vector<Instruction*> places = volatile_shared_accesses(function);
  if (places.empty() || round_ends.empty()) return places;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto takes_lock = [&](const Loop& loop) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) {
      return any_of(*block, [&](const Instruction& attempt) {
        return isa<AtomicRMWInst, AtomicCmpXchgInst>(attempt) && loops.getLoopFor(block) == &loop &&
               steers(attempt, loop);
      });
    });
  };
  for (BasicBlock* end : round_ends) {
    const Loop& loop = *loops.getLoopFor(end);
    const auto is_inside = [&](const Instruction* place) { return loop.contains(place); };
    if (takes_lock(loop)) {
      std::erase_if(places, is_inside);
    } else if (any_of(places, is_inside)) {
      places.push_back(&*end->getFirstInsertionPt());
    }
  }
  return places;
}

}  // namespace pk::compiler

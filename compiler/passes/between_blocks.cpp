// while (load(flag) == 0) {}   ->   for (round = 0; load(flag) == 0; ++round) if (round == limit) fault();
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <polykern/detail/messages.h>
#include <polykern/plugin.h>

#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/passes/between_blocks.hpp"
#include "compiler/passes/waits.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::Scope;

// Several seconds on a GPU, which is longer than Linux lets a kernel run on those of AMD and Intel.
constexpr uint32_t most_rounds = 1 << 24;
constexpr uint32_t rounds_between_checks = 1 << 10;

// Those that poll memory outside the block.
std::vector<Wait> find_outer_waits(Function& function, LoopInfo& loops) {
  if (none_of(instructions(function), is_poll)) return {};
  loops.analyze(DominatorTree(function));
  std::vector<Wait> waits = find_waits(loops);
  for (Wait& wait : waits)
    erase_if(wait.polls, [](const Instruction* poll) { return is_shared(getUnderlyingObject(poll->getOperand(0))); });
  std::erase_if(waits, [](const Wait& wait) { return wait.polls.empty(); });
  return waits;
}

// A wait for the host, or for a lock, may rightly take any time. A volatile read has no scope, but a fence beside it
// does.
bool waits_for_block(const Instruction& poll, const Loop& loop) {
  if (!isa<LoadInst>(poll)) return false;
  if (poll.isAtomic()) return scope_of(poll) == Scope::device;
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& fence) {
      return callee_name(&fence) == "__pk_fence" &&
             static_cast<Scope>(constant_argument(cast<CallInst>(fence), 0)) != Scope::system;
    });
  });
}

PHINode* count_rounds(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  Builder builder(&header->front());
  PHINode* round = builder.CreatePHI(builder.getInt32Ty(), 2, "round");
  builder.SetInsertPoint(header->getFirstInsertionPt());
  Value* next = builder.CreateAdd(round, builder.getInt32(1));
  for (BasicBlock* from : predecessors(header))
    round->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return round;
}

// Once one block has given up, so do those that wait for it.
void give_up_in_time(Program& program, PHINode& round, const DebugLoc& place) {
  Builder builder(round.getParent(), std::next(round.getParent()->getFirstInsertionPt()));
  builder.SetCurrentDebugLocation(place);
  Value* mask = builder.getInt32(rounds_between_checks - 1);
  Value* is_due = builder.CreateICmpEQ(builder.CreateAnd(&round, mask), mask);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_due, builder.GetInsertPoint(), /*Unreachable=*/false));
  Value* record = call_pure(builder, "__pk_launch_field", builder.getInt64Ty(),
                            {builder.getInt32(static_cast<unsigned>(detail::LaunchField::fault))});
  static_assert(offsetof(detail::FaultRecord, claimed) == 0);
  LoadInst* claimed = builder.CreateLoad(builder.getInt32Ty(), builder.CreateIntToPtr(record, builder.getPtrTy()));
  claimed->setAtomic(AtomicOrdering::Monotonic);
  Value* is_over =
      builder.CreateOr(builder.CreateICmpUGE(&round, builder.getInt32(most_rounds)), builder.CreateIsNotNull(claimed));
  Instruction* end = SplitBlockAndInsertIfThen(is_over, builder.GetInsertPoint(), /*Unreachable=*/true);
  end->setDebugLoc(place);
  end_with_fault(program, *end,
                 "a block waited in vain for another, on a device that does not promise progress between blocks "
                 "(PK_FEATURE_BLOCK_PROGRESS); use another backend");
}

}  // namespace

void limit_waits(Program& program) {
  if (!program.target.is_spirv() || program.target.has("progress")) return;
  for (Function& function : *program.module) {
    LoopInfo loops;
    std::vector<std::pair<PHINode*, DebugLoc>> counters;
    for (const Wait& wait : find_outer_waits(function, loops)) {
      const auto* poll = find_if(wait.polls, [&](const Instruction* read) {
        return loops.getLoopFor(read->getParent()) == wait.loop && waits_for_block(*read, *wait.loop);
      });
      if (poll != wait.polls.end()) counters.emplace_back(count_rounds(*wait.loop), (*poll)->getDebugLoc());
    }
    for (const auto& [round, place] : counters) give_up_in_time(program, *round, place);
  }
}

void mark_waiting_kernels(Program& program) {
  for (format::Kernel& kernel : program.image.kernels) {
    LoopInfo loops;
    if (!find_outer_waits(program.function(kernel), loops).empty()) kernel.flags |= PK_KERNEL_WAITS;
  }
}

}  // namespace pk::compiler

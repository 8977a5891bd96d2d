// SPIR-V has no counter that wraps, and of the threads that retry a compare-and-swap only one succeeds in each round.
//
//   old = atomicInc(p, limit)   becomes   if (rank == 0) start = retry(*p = advance(*p, lanes))
//                                         old = advance(shuffle(start, first lane), rank)
#include "compiler/spirv/shared_counters.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/passes/waits.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The counter after 1 to 64 steps. Only the first can start above the limit.
Value* advance(Builder& builder, const AtomicRMWInst& update, Value* value, Value* steps) {
  Value* limit = update.getOperand(1);
  Value* one = builder.getInt32(1);
  const auto mirrored = [&](Value* place) {
    return update.getOperation() == AtomicRMWInst::UIncWrap ? place : builder.CreateSub(limit, place);
  };
  Value* first = mirrored(buildAtomicRMWValue(update.getOperation(), builder, value, limit));
  Value* more = builder.CreateSub(steps, one);
  Value* room = builder.CreateSub(limit, first);
  Value* period = builder.CreateAdd(builder.CreateBinaryIntrinsic(Intrinsic::umin, limit, builder.getInt32(63)), one);
  Value* wrapped = builder.CreateURem(builder.CreateSub(builder.CreateSub(more, room), one), period);
  return mirrored(builder.CreateSelect(builder.CreateICmpULE(more, room), builder.CreateAdd(first, more), wrapped));
}

Value* scramble(Builder& builder, Value* noise) {
  return builder.CreateAdd(builder.CreateMul(noise, builder.getInt32(1664525)), builder.getInt32(1013904223));
}

// Spins for a random number of rounds up to `window`, and gives the next noise.
Value* pause(Builder& builder, Value* noise, Value* window) {
  Value* rounds = builder.CreateOr(builder.CreateAnd(builder.CreateLShr(noise, 12), window), 1);
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* spin = BasicBlock::Create(builder.getContext(), "pause", before->getParent());
  BasicBlock* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateBr(spin);
  builder.SetInsertPoint(spin);
  PHINode* left = builder.CreatePHI(rounds->getType(), 2);
  PHINode* state = builder.CreatePHI(noise->getType(), 2);
  Value* fewer = builder.CreateSub(left, builder.getInt32(1));
  Value* next = scramble(builder, state);
  left->addIncoming(rounds, before);
  left->addIncoming(fewer, spin);
  state->addIncoming(noise, before);
  state->addIncoming(next, spin);
  builder.CreateCondBr(builder.CreateIsNull(fewer), after, spin);
  builder.SetInsertPoint(after);
  return next;
}

// Advances the counter before `place`, and gives its old value.
Value* retry(AtomicRMWInst& update, Instruction* place, Value* steps) {
  Builder builder(place);
  Type* word = update.getType();
  const auto read = [&] {
    LoadInst* load = builder.CreateAlignedLoad(word, update.getPointerOperand(), update.getAlign());
    load->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
    return load;
  };
  Value* first = read();
  Value* axis = builder.getInt32(0);
  Value* seed =
      scramble(builder, builder.CreateXor(builder.CreateShl(call_pure(builder, "__pk_block_index", word, {axis}), 10),
                                          call_pure(builder, "__pk_thread_index", word, {axis})));
  BasicBlock* before = place->getParent();
  BasicBlock* after = before->splitBasicBlock(place);
  BasicBlock* loop = BasicBlock::Create(builder.getContext(), "retry", before->getParent());
  BasicBlock* failed = BasicBlock::Create(builder.getContext(), "failed", before->getParent());
  before->getTerminator()->setSuccessor(0, loop);
  builder.SetInsertPoint(loop);
  const auto carried = [&](Value* initial) {
    PHINode* phi = builder.CreatePHI(word, 2);
    phi->addIncoming(initial, before);
    return phi;
  };
  PHINode* seen = carried(first);
  PHINode* noise = carried(seed);
  PHINode* window = carried(builder.getInt32(255));
  Value* exchange = builder.CreateAtomicCmpXchg(update.getPointerOperand(), seen, advance(builder, update, seen, steps),
                                                update.getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic,
                                                update.getSyncScopeID());
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), after, failed);

  builder.SetInsertPoint(failed);
  Value* guess = builder.CreateExtractValue(exchange, 0);
  Value* next_noise = noise;
  // Host memory serves one attempt at a time, so failed ones would crowd out the one that succeeds.
  if (scope_of(update) == detail::Scope::system) {
    next_noise = pause(builder, noise, window);
    // Any guess is sound. This use of the noise keeps the driver from dropping the pause.
    guess = builder.CreateSelect(builder.CreateIsNull(next_noise), next_noise, read());
  }
  Value* wider = builder.CreateAnd(builder.CreateOr(builder.CreateShl(window, 1), 1), (1U << 20) - 1);
  seen->addIncoming(guess, builder.GetInsertBlock());
  noise->addIncoming(next_noise, builder.GetInsertBlock());
  window->addIncoming(wider, builder.GetInsertBlock());
  builder.CreateBr(loop);
  return seen;
}

void combine(AtomicRMWInst& update) {
  Builder builder(&update);
  Type* word = update.getType();
  const auto ballot = [&](Value* vote) { return call(builder, "__pk_spirv_ballot", builder.getInt64Ty(), {vote}); };
  const auto shuffle = [&](Value* value, Value* lane) {
    return call(builder, "__pk_spirv_shuffle", word, {value, lane});
  };
  const auto count = [&](Value* lanes) {
    return builder.CreateTrunc(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, lanes), word);
  };
  Value* lane = call_pure(builder, "__pk_spirv_lane", word);
  Value* active = ballot(builder.getTrue());
  Value* first = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::cttz, active, builder.getTrue()), word);
  Value* address = builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty());
  Value* joins = builder.getTrue();
  for (Value* part : {builder.CreateTrunc(address, word), builder.CreateTrunc(builder.CreateLShr(address, 32), word),
                      update.getValOperand()})
    joins = builder.CreateAnd(builder.CreateICmpEQ(part, shuffle(part, first)), joins);

  // The other lanes act alone.
  Value* own = builder.CreateShl(builder.getInt64(1), builder.CreateZExt(lane, builder.getInt64Ty()));
  Value* group = builder.CreateSelect(joins, ballot(joins), own);
  Value* rank = count(builder.CreateAnd(group, builder.CreateSub(own, builder.getInt64(1))));
  Value* steps = count(group);
  Value* leads = builder.CreateIsNull(rank);
  BasicBlock* head = update.getParent();
  Instruction* end = SplitBlockAndInsertIfThen(leads, &update, false);
  Value* found = retry(update, end, steps);

  builder.SetInsertPoint(&update);
  PHINode* merged = builder.CreatePHI(word, 2);
  merged->addIncoming(builder.getInt32(0), head);
  merged->addIncoming(found, end->getParent());
  Value* start = shuffle(merged, builder.CreateSelect(joins, first, lane));
  replace(&update, builder.CreateSelect(leads, start, advance(builder, update, start, rank)));
}

}  // namespace

bool updates_system_memory_unaided(Function& kernel) {
  const auto is_system_update = [](const Instruction& access) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) && scope_of(access) == detail::Scope::system;
  };
  return any_of(instructions(kernel), is_system_update) && find_waits(LoopInfo(DominatorTree(kernel))).empty();
}

void combine_counters(Function& kernel, const Target& target) {
  // The lanes must come together again behind the one that acts for them.
  if (!target.has("reconverge") || target.native_subgroup_size() == 0) return;
  for (AtomicRMWInst* update : all<AtomicRMWInst>(kernel)) {
    const bool wraps = is_contained({AtomicRMWInst::UIncWrap, AtomicRMWInst::UDecWrap}, update->getOperation());
    if (wraps && update->getType()->isIntegerTy(32) && update->getOrdering() == AtomicOrdering::Monotonic &&
        scope_of(*update) != detail::Scope::block)
      combine(*update);
  }
}

}  // namespace pk::compiler

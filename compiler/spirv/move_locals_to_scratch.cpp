// private[i]   ->   scratch[slot][i][thread], between taking the block's slot and giving it back
//
// Vulkan drivers limit a thread's own memory without saying so: NVIDIA's to under 16 KiB, spilled
// registers included. Larger variables go into a buffer of the plugin's. Blocks take turns at its
// slots, each of which has a word that counts the threads still using it. A slot starts with the shared
// variables that were moved there.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/spirv/scratch.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The specialisation constants of docs/kernel-abi.md. An address takes two.
constexpr unsigned memory_constant = 4;
constexpr unsigned counters_constant = 6;
constexpr unsigned slots_constant = 8;
constexpr unsigned size_constant = 9;
constexpr unsigned block_size_constant = 10;

Value* specialized(Builder& builder, unsigned number, uint32_t fallback) {
  return call_pure(builder, specialized_name, builder.getInt32Ty(),
                   {builder.getInt32(number), builder.getInt32(fallback)});
}

Value* widen(Builder& builder, Value* value) { return builder.CreateZExt(value, builder.getInt64Ty()); }

// The address in two constants, and `offset` bytes on.
Value* address_in(Builder& builder, unsigned first, Value* offset) {
  Value* high = builder.CreateShl(widen(builder, specialized(builder, first + 1, 0)), 32);
  return builder.CreateAdd(builder.CreateOr(high, widen(builder, specialized(builder, first, 0))),
                           widen(builder, offset));
}

// The position in row-major order, and the number of positions. Both may wrap.
std::pair<Value*, Value*> linear(Builder& builder, StringRef index, StringRef size) {
  Value* position = builder.getInt32(0);
  Value* count = builder.getInt32(1);
  for (const unsigned axis : {0, 1, 2}) {
    const auto along = [&](StringRef name) {
      return call_pure(builder, name, builder.getInt32Ty(), builder.getInt32(axis));
    };
    position = builder.CreateAdd(position, builder.CreateMul(along(index), count));
    count = builder.CreateMul(count, along(size));
  }
  return {position, count};
}

Value* global_at(Builder& builder, Value* address) { return call(builder, global_place, builder.getPtrTy(), address); }
void fence(Builder& builder) { call(builder, "__pk_spirv_device_fence", builder.getVoidTy()); }

Value* update(Builder& builder, AtomicRMWInst::BinOp operation, Value* address, Value* operand) {
  return builder.CreateAtomicRMW(operation, global_at(builder, address), operand, Align(4), AtomicOrdering::Monotonic);
}

}  // namespace

void move_locals_to_scratch(Function& kernel, MemoryPlan& plan) {
  const std::vector<CallInst*> shared = calls_to(kernel, block_scratch_name);
  const bool moves_locals = plan.private_size > max_private_size;
  if (!moves_locals && shared.empty()) return;
  const uint32_t size = moves_locals ? alignTo(std::exchange(plan.private_size, 0), dynamic_shared_alignment) : 0;
  Instruction* start = &kernel.getEntryBlock().front();
  Builder builder(start);
  const auto [thread, threads] = linear(builder, "__pk_thread_index", "__pk_block_size");
  Value* slot = builder.CreateURem(linear(builder, "__pk_block_index", "__pk_grid_size").first,
                                   specialized(builder, slots_constant, 1));
  Value* word_size = builder.getInt32(4);
  Value* counter = address_in(builder, counters_constant, builder.CreateMul(slot, word_size));
  Value* shared_size = specialized(builder, block_size_constant, shared.empty() ? 0 : constant_argument(*shared[0], 0));
  Value* slot_size =
      builder.CreateAdd(shared_size, builder.CreateMul(threads, specialized(builder, size_constant, size)));
  Value* slot_start = address_in(builder, memory_constant, builder.CreateMul(slot, slot_size));
  Value* first_word = builder.CreateAdd(
      slot_start, widen(builder, builder.CreateAdd(shared_size, builder.CreateMul(thread, word_size))));
  Value* stride = builder.CreateMul(threads, word_size);

  Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNull(thread), start->getIterator(), false);
  BasicBlock* attempt = end->getParent()->splitBasicBlock(end);
  builder.SetInsertPoint(end);
  Value* was_free = builder.CreateIsNull(update(builder, AtomicRMWInst::UMax, counter, builder.getInt32(1)));
  BasicBlock* taken = attempt->splitBasicBlock(end);
  ReplaceInstWithInst(attempt->getTerminator(), BranchInst::Create(taken, attempt, was_free));
  builder.SetInsertPoint(end);
  update(builder, AtomicRMWInst::Add, counter, builder.CreateSub(threads, builder.getInt32(1)));
  builder.SetInsertPoint(start);
  fence(builder);
  call(builder, barrier_name, builder.getVoidTy());

  for (CallInst* address : shared) replace(address, slot_start);
  for (CallInst* place : moves_locals ? calls_to(kernel, private_place) : std::vector<CallInst*>()) {
    builder.SetInsertPoint(place);
    // A stray index must not reach another block's slot, or other buffers.
    Value* last = builder.getInt32(size / 4 - 1);
    Value* index =
        builder.CreateSelect(builder.CreateICmpULT(place->getArgOperand(0), last), place->getArgOperand(0), last);
    replace(place, global_at(builder, builder.CreateAdd(first_word, widen(builder, builder.CreateMul(index, stride)))));
  }
  for (ReturnInst* exit : all<ReturnInst>(kernel)) {
    builder.SetInsertPoint(exit);
    fence(builder);
    update(builder, AtomicRMWInst::Sub, counter, builder.getInt32(1));
  }
}

}  // namespace pk::compiler

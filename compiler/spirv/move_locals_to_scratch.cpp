// private[i]   ->   scratch[slot][i][thread], between taking the block's slot and giving it back
//
// Vulkan drivers limit a thread's own memory without saying so: NVIDIA's to under 16 KiB, spilled
// registers included. Larger variables go into a buffer of the plugin's. Blocks take turns at its
// slots, each of which has a word that counts the threads still using it.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t max_size_in_driver = 12 << 10;

// The specialisation constants of docs/kernel-abi.md. An address takes two.
constexpr unsigned memory_constant = 4;
constexpr unsigned counters_constant = 6;
constexpr unsigned slots_constant = 8;
constexpr unsigned size_constant = 9;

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
  if (plan.private_size <= max_size_in_driver) return;
  const uint32_t size = std::exchange(plan.private_size, 0);
  Instruction* start = &kernel.getEntryBlock().front();
  Builder builder(start);
  const auto [thread, threads] = linear(builder, "__pk_thread_index", "__pk_block_size");
  Value* slot = builder.CreateURem(linear(builder, "__pk_block_index", "__pk_grid_size").first,
                                   specialized(builder, slots_constant, 1));
  Value* word_size = builder.getInt32(4);
  Value* counter = address_in(builder, counters_constant, builder.CreateMul(slot, word_size));
  Value* slot_size = builder.CreateMul(threads, specialized(builder, size_constant, size));
  Value* first_word =
      address_in(builder, memory_constant,
                 builder.CreateAdd(builder.CreateMul(slot, slot_size), builder.CreateMul(thread, word_size)));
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

  for (CallInst* place : calls_to(kernel, private_place)) {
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

// One part of a kernel, in loops over the threads:
//
//   for each row of threads; for each block; for x:
//     if the thread is to run: load its slots; run the part; store its slots and its next state
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstddef>

#include "compiler/cpu/cpu.hpp"
#include "compiler/library/cpu_block.h"

namespace pk::compiler {
namespace {

using namespace llvm;

class PartBuilder {
 public:
  PartBuilder(const CpuPlan& plan, unsigned part, bool for_lanes)
      : plan_(plan),
        resumable_(plan.resumable),
        part_(part),
        for_lanes_(for_lanes),
        builder_(plan.thread.getContext()) {}

  Function* build() {
    declare();
    find_blocks();
    builder_.SetInsertPoint(new_block("entry"));
    load_shared_values();
    if (plan_.is_alone) {
      run_alone();
    } else if (for_lanes_ && has_warp_operations()) {
      loop_over_warps();
    } else {
      loop_over_rows();
    }
    builder_.CreateRetVoid();
    adopt_lines();
    return function_;
  }

 private:
  using Triple = std::array<Value*, 3>;

  BasicBlock* new_block(StringRef name) { return BasicBlock::Create(builder_.getContext(), name, function_); }

  void declare() {
    auto* type = FunctionType::get(builder_.getVoidTy(), SmallVector<Type*>(5, builder_.getPtrTy()), false);
    function_ = Function::Create(type, GlobalValue::InternalLinkage, plan_.thread.getName() + ".part" + Twine(part_),
                                 plan_.thread.getParent());
    function_->addParamAttrs(0, AttrBuilder(builder_.getContext(), plan_.thread.getArg(0)->getAttributes()));
    function_->addParamAttr(1, Attribute::NoAlias);
    function_->addParamAttr(2, Attribute::NoAlias);
    function_->addFnAttr(Attribute::NoInline);
    function_->setDoesNotThrow();
    copies_[plan_.thread.getArg(0)] = function_->getArg(0);
  }

  // Each function needs a debugging record of its own.
  void adopt_lines() {
    if (plan_.thread.getSubprogram() == nullptr) return;
    DISubprogram* own = MDNode::replaceWithDistinct(plan_.thread.getSubprogram()->clone());
    function_->setSubprogram(own);
    DenseMap<const MDNode*, MDNode*> cache;
    const auto moved = [&](Metadata* node) -> Metadata* {
      auto* place = dyn_cast_or_null<DILocation>(node);
      return place != nullptr ? DebugLoc::replaceInlinedAtSubprogram(place, *own, own->getContext(), cache).get()
                              : node;
    };
    for (Instruction& instruction : instructions(*function_)) {
      instruction.setDebugLoc(cast_or_null<DILocation>(moved(instruction.getDebugLoc().get())));
      updateLoopMetadataDebugLocations(instruction, moved);
    }
  }

  void find_blocks() {
    blocks_.insert(part_ == 0 ? &plan_.thread.getEntryBlock() : resumable_.sites[part_ - 1].resume);
    ends_.resize(resumable_.sites.size());
    for (size_t index = 0; index < blocks_.size(); ++index) {
      const auto site =
          find_if(resumable_.sites, [&](const Resumable::Site& other) { return other.suspend == blocks_[index]; });
      if (site != resumable_.sites.end()) {
        ends_.set(site - resumable_.sites.begin());
      } else {
        blocks_.insert_range(successors(blocks_[index]));
      }
    }
  }

  bool has_warp_operations() const {
    return any_of(blocks_, [](BasicBlock* block) { return any_of(*block, needs_warp); });
  }

  Value* field(size_t offset, unsigned least = 0, unsigned end = max_block_threads + 1) {
    LoadInst* value = builder_.CreateLoad(
        builder_.getInt32Ty(), builder_.CreateConstGEP1_64(builder_.getInt8Ty(), function_->getArg(1), offset));
    value->setMetadata(LLVMContext::MD_range,
                       MDNode::get(builder_.getContext(), {ConstantAsMetadata::get(builder_.getInt32(least)),
                                                           ConstantAsMetadata::get(builder_.getInt32(end))}));
    return value;
  }

  Triple fields(size_t offset, unsigned least, unsigned end) {
    return {field(offset, least, end), field(offset + 4, least, end), field(offset + 8, least, end)};
  }

  Value* element(Type* type, uint64_t offset, Value* thread) {
    Value* array = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), function_->getArg(2), offset);
    return builder_.CreateInBoundsGEP(type, array, builder_.CreateZExt(thread, builder_.getInt64Ty()));
  }

  Value* load_slot(AllocaInst* slot, Value* thread) {
    Type* type = stored_type(*slot);
    return builder_.CreateTrunc(builder_.CreateLoad(type, element(type, plan_.workspace.arrays.at(slot), thread)),
                                slot->getAllocatedType());
  }

  bool is_live_in(const Resumable::Slot& slot) const { return part_ != 0 && slot.live[part_ - 1]; }

  // As from alloca(). Each thread makes its own, where the source says.
  bool is_per_call(const AllocaInst& local) const { return resumable_.sites.empty() && !local.isStaticAlloca(); }

  void load_shared_values() {
    for (AllocaInst* local : all<AllocaInst>(plan_.thread)) {
      if (!plan_.workspace.locals.contains(local) && !is_per_call(*local))
        copies_[local] = builder_.Insert(local->clone());
    }
    grid_ = fields(offsetof(CpuBlock, grid), 1, 1U << 31);
    size_ = fields(offsetof(CpuBlock, size), 1, max_block_threads + 1);
    block_ = fields(offsetof(CpuBlock, index), 0, (1U << 31) - 1);
    count_ = field(offsetof(CpuBlock, count), 1, 1U << 31);
    first_ = field(offsetof(CpuBlock, first));
    together_ = builder_.CreateIsNotNull(field(offsetof(CpuBlock, together)));
    for (const Resumable::Slot& slot : resumable_.slots) {
      if (is_live_in(slot) && slot.is_uniform && resumable_.sites[part_ - 1].is_collective)
        shared_values_[slot.place] = load_slot(slot.place, first_);
    }
  }

  // Counts from `start`, at least once, while below what `body` returns. Gives where it stopped.
  Value* loop(Value* start, function_ref<Value*(Value*)> body) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block("loop");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    PHINode* counter = builder_.CreatePHI(start->getType(), 2);
    Value* end = body(counter);
    Value* next = builder_.CreateAdd(counter, builder_.getInt32(1), "", true, true);
    counter->addIncoming(start, before);
    counter->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = new_block("after");
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), header, after);
    builder_.SetInsertPoint(after);
    return next;
  }

  void run_alone() {
    Value* zero = builder_.getInt32(0);
    size_.fill(builder_.getInt32(1));
    run_thread({zero, zero, zero}, block_, zero);
  }

  // A warp may span rows. All threads that have not exited are to run, since every site is collective.
  void loop_over_warps() {
    Value* zero = builder_.getInt32(0);
    Value* end = field(offsetof(CpuBlock, end));
    Value* last = builder_.CreateNUWSub(end, builder_.getInt32(1));
    Value* end_block = builder_.CreateAdd(block_[0], count_);
    loop(block_[0], [&](Value* block_x) {
      loop(zero, [&](Value* counter) {
        Value* thread = call_pure(builder_, thread_x_marker, counter->getType(), {counter, zero, last});
        Value* row = builder_.CreateUDiv(thread, size_[0]);
        run_thread({builder_.CreateURem(thread, size_[0]), builder_.CreateURem(row, size_[1]),
                    builder_.CreateUDiv(row, size_[1])},
                   {block_x, block_[1], block_[2]}, thread);
        return end;
      });
      return end_block;
    });
  }

  void loop_over_rows() {
    Value* zero = builder_.getInt32(0);
    const bool starts_at_zero = part_ == 0 || plan_.is_lockstep;
    const Triple start =
        starts_at_zero ? Triple{zero, zero, zero} : fields(offsetof(CpuBlock, start), 0, max_block_threads);
    Value* end = field(offsetof(CpuBlock, end));
    Value* first_row = starts_at_zero ? zero : builder_.CreateNUWSub(first_, start[0]);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block("row");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    std::array<PHINode*, 4> phis{};
    for (auto [phi, initial] : zip(phis, std::array{start[0], start[1], start[2], first_row})) {
      phi = builder_.CreatePHI(builder_.getInt32Ty(), 2);
      phi->addIncoming(initial, before);
    }
    const auto [first_x, y, z, row] = phis;
    Value* end_x = starts_at_zero
                       ? size_[0]
                       : builder_.CreateBinaryIntrinsic(Intrinsic::umin, size_[0], builder_.CreateNUWSub(end, row));
    loop_over_row({first_x, y, z}, end_x, row);

    Value* next_y = builder_.CreateAdd(y, builder_.getInt32(1), "", true, true);
    Value* wraps = builder_.CreateICmpEQ(next_y, size_[1]);
    Value* next_row = builder_.CreateAdd(row, size_[0], "", true, true);
    const std::array next{zero, builder_.CreateSelect(wraps, zero, next_y),
                          builder_.CreateAdd(z, builder_.CreateZExt(wraps, z->getType())), next_row};
    for (auto [phi, value] : zip(phis, next)) phi->addIncoming(value, builder_.GetInsertBlock());
    BasicBlock* after = new_block("done");
    builder_.CreateCondBr(builder_.CreateICmpULT(next_row, end), header, after);
    builder_.SetInsertPoint(after);
  }

  Value* run_range(Triple first, Value* end_x, Value* block_x, Value* row) {
    Value* last_x = builder_.CreateNUWSub(end_x, builder_.getInt32(1));
    return loop(first[0], [&](Value* counter) {
      CallInst* x = call_pure(builder_, thread_x_marker, counter->getType(), {counter, first[0], last_x});
      x->addRangeRetAttr(
          ConstantRange(APInt(32, 0), APInt(32, max_block_threads * (plan_.joins_rows ? cpu_max_joined_blocks : 1))));
      run_thread({x, first[1], first[2]}, {block_x, block_[1], block_[2]}, builder_.CreateAdd(row, x, "", true, true));
      return plan_.joins_rows && !for_lanes_
                 ? call_pure(builder_, row_end_marker, counter->getType(), {counter, first[0], end_x})
                 : end_x;
    });
  }

  // A range whose guards fail is tried again without its two ends, where borders are, and then by halves.
  void run_joined_row(Triple first, Value* row) {
    Value* end = builder_.CreateMul(count_, size_[0], "", true, true);
    if (for_lanes_) {
      run_range(first, end, block_[0], row);
      return;
    }
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block("range");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    PHINode* start = builder_.CreatePHI(end->getType(), 2);
    PHINode* length = builder_.CreatePHI(end->getType(), 2);
    start->addIncoming(first[0], before);
    length->addIncoming(end, before);
    PHINode* held_before = builder_.CreatePHI(builder_.getInt1Ty(), 2);
    held_before->addIncoming(builder_.getTrue(), before);
    Value* goal = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateNUWAdd(start, length), end);
    Value* reached = run_range({start, first[1], first[2]}, goal, block_[0], row);
    Value* tried = builder_.CreateNUWSub(goal, start);
    Value* held = builder_.CreateICmpEQ(reached, goal);
    Value* inner = builder_.CreateBinaryIntrinsic(
        Intrinsic::smax, builder_.CreateSub(tried, builder_.getInt32(2 * shortest_range)), builder_.getInt32(1));
    Value* next = builder_.CreateSelect(held, builder_.CreateShl(tried, 1),
                                        builder_.CreateSelect(held_before, inner, builder_.CreateLShr(tried, 1)));
    held_before->addIncoming(held, builder_.GetInsertBlock());
    start->addIncoming(reached, builder_.GetInsertBlock());
    length->addIncoming(
        builder_.CreateAnd(builder_.CreateAdd(next, builder_.getInt32(shortest_range - 1)), ~(shortest_range - 1)),
        builder_.GetInsertBlock());
    BasicBlock* after = new_block("after");
    builder_.CreateCondBr(builder_.CreateICmpULT(reached, end), header, after);
    builder_.SetInsertPoint(after);
  }

  void loop_over_row(Triple first, Value* end_x, Value* row) {
    if (plan_.joins_rows) {
      run_joined_row(first, row);
    } else if (resumable_.sites.empty()) {
      Value* end = builder_.CreateAdd(block_[0], count_);
      loop(block_[0], [&](Value* block_x) {
        run_range(first, end_x, block_x, row);
        return end;
      });
    } else {
      run_range(first, end_x, block_[0], row);
    }
  }

  // In a joined row, only sums may see x run past the first block.
  void store_true_indices(Value* x) {
    for (StoreInst* store : all<StoreInst>(*function_)) {
      Value* value = store->getValueOperand();
      const bool is_thread = callee_name(value) == "__pk_thread_index";
      if (!(is_thread || callee_name(value) == "__pk_block_index") || constant_argument(*cast<CallInst>(value), 0) != 0)
        continue;
      Builder builder(store);
      store->setOperand(0, is_thread ? builder.CreateURem(x, size_[0])
                                     : builder.CreateAdd(block_[0], builder.CreateUDiv(x, size_[0])));
    }
  }

  void run_thread(Triple index, Triple block, Value* thread) {
    BasicBlock* body = new_block("thread");
    BasicBlock* tail = new_block("tail");
    BasicBlock* next = new_block("next");
    Type* word = builder_.getInt32Ty();
    Value* state = element(word, offsetof(CpuThreads, state), thread);
    Value* runs = builder_.getTrue();
    if (part_ != 0 && !plan_.is_lockstep && has_warp_operations()) {
      runs = builder_.CreateICmpNE(builder_.CreateLoad(word, state), builder_.getInt32(cpu_exited));
    } else if (part_ != 0 && !plan_.is_lockstep) {
      Value* is_released =
          builder_.CreateICmpEQ(builder_.CreateLoad(word, state), builder_.getInt32(part_ | cpu_released));
      runs = call_pure(builder_, runs_marker, builder_.getInt1Ty(), {together_, is_released});
    }
    builder_.CreateCondBr(runs, body, next);

    builder_.SetInsertPoint(body);
    load_slots(thread);
    const bool grows = any_of(all<AllocaInst>(plan_.thread), [&](AllocaInst* local) { return is_per_call(*local); });
    Value* stack = grows ? builder_.CreateStackSave() : nullptr;
    PHINode* next_state = Builder(tail).CreatePHI(word, 0);
    builder_.CreateBr(copy_blocks(next_state));
    if (plan_.joins_rows) store_true_indices(index[0]);
    replace_primitives(index, block, thread);

    builder_.SetInsertPoint(tail);
    if (grows) builder_.CreateStackRestore(stack);
    if (!resumable_.sites.empty()) {
      store_slots(thread);
      builder_.CreateStore(next_state, state);
    }
    builder_.CreateBr(next);
    builder_.SetInsertPoint(next);
  }

  void load_slots(Value* thread) {
    for (AllocaInst* local : all<AllocaInst>(plan_.thread)) {
      if (!plan_.workspace.locals.contains(local)) continue;
      Value* offset = builder_.CreateMul(builder_.CreateZExt(thread, builder_.getInt64Ty()),
                                         builder_.getInt64(local_stride(*local)));
      copies_[local] = builder_.CreateInBoundsPtrAdd(
          function_->getArg(part_locals_parameter),
          builder_.CreateAdd(offset, builder_.getInt64(plan_.workspace.locals.at(local))));
    }
    for (const Resumable::Slot& slot : resumable_.slots) {
      // Without a store, the value would seem to come from the thread before.
      Value* value =
          !is_live_in(slot) ? UndefValue::get(slot.place->getAllocatedType()) : shared_values_.lookup(slot.place);
      builder_.CreateStore(value != nullptr ? value : load_slot(slot.place, thread), copies_[slot.place]);
    }
    for (AllocaInst* operand : {resumable_.mask, resumable_.value, resumable_.source})
      builder_.CreateStore(builder_.getInt32(0), copies_[operand]);
    if (part_ != 0) builder_.CreateStore(load_slot(resumable_.result, thread), copies_[resumable_.result]);
  }

  void store_slots(Value* thread) {
    const auto store = [&](AllocaInst* slot) {
      const auto stores_here = [&](User* user) {
        return isa<StoreInst>(user) && blocks_.contains(cast<StoreInst>(user)->getParent());
      };
      if (none_of(slot->users(), stores_here)) return;
      Type* type = stored_type(*slot);
      Value* value = builder_.CreateZExt(builder_.CreateLoad(slot->getAllocatedType(), copies_[slot]), type);
      builder_.CreateStore(value, element(type, plan_.workspace.arrays.at(slot), thread));
    };
    for (const Resumable::Slot& slot : resumable_.slots) {
      if (slot.live.anyCommon(ends_)) store(slot.place);
    }
    for_each(std::array{resumable_.mask, resumable_.value, resumable_.source}, store);
  }

  BasicBlock* copy_blocks(PHINode* next_state) {
    SmallVector<BasicBlock*> added;
    for (BasicBlock* block : blocks_) {
      BasicBlock* copy = added.emplace_back(new_block(block->getName()));
      copies_[block] = copy;
      for (Instruction& instruction : *block) {
        if (isa<AllocaInst>(instruction) && !is_per_call(cast<AllocaInst>(instruction))) continue;
        Instruction* clone = instruction.clone();
        clone->insertInto(copy, copy->end());
        copies_[&instruction] = clone;
        if (auto* phi = dyn_cast<PHINode>(clone)) {
          phi->removeIncomingValueIf([&](unsigned edge) { return !blocks_.contains(phi->getIncomingBlock(edge)); },
                                     false);
        }
      }
    }
    const auto end_with = [&](BasicBlock* block, unsigned state) {
      block->getTerminator()->eraseFromParent();
      BranchInst::Create(next_state->getParent(), block);
      next_state->addIncoming(builder_.getInt32(state), block);
    };
    for (const unsigned site : ends_.set_bits())
      end_with(cast<BasicBlock>(copies_[resumable_.sites[site].suspend]), site + 1);
    for (BasicBlock* block : added) {
      if (isa<ReturnInst>(block->getTerminator())) end_with(block, cpu_exited);
    }
    remapInstructionsInBlocks(added, copies_);
    return added.front();
  }

  void replace_primitives(Triple index, Triple block, Value* thread) {
    const std::array<std::pair<StringRef, Triple>, 4> by_axis{{{"__pk_thread_index", index},
                                                               {"__pk_block_index", block},
                                                               {"__pk_block_size", size_},
                                                               {"__pk_grid_size", grid_}}};
    for (const auto& [name, values] : by_axis) {
      for (CallInst* use : calls_to(*function_, name)) replace(use, values.at(constant_argument(*use, 0)));
    }
    for (CallInst* use : calls_to(*function_, "__pk_lane"))
      replace(use, Builder(use).CreateAnd(thread, warp_lanes - 1));
    for (CallInst* use : calls_to(*function_, workspace_name)) replace(use, function_->getArg(2));
    for (CallInst* use : calls_to(*function_, "__pk_locals_base"))
      replace(use, function_->getArg(part_locals_parameter));
    for (CallInst* use : calls_to(*function_, "__pk_shared_base"))
      replace(use, function_->getArg(part_shared_parameter));
    for (CallInst* use : calls_to(*function_, "__pk_static_shared_size"))
      replace(use, builder_.getInt64(plan_.static_shared_size));
  }

  const CpuPlan& plan_;
  const Resumable& resumable_;
  unsigned part_;
  bool for_lanes_;
  Builder builder_;
  Function* function_ = nullptr;
  SetVector<BasicBlock*> blocks_;
  BitVector ends_;  // the sites at which the part may end
  ValueToValueMapTy copies_;
  DenseMap<AllocaInst*, Value*> shared_values_;
  Triple grid_{};
  Triple size_{};
  Triple block_{};
  Value* count_ = nullptr;
  Value* first_ = nullptr;
  Value* together_ = nullptr;
};

}  // namespace

Type* stored_type(const AllocaInst& slot) {
  Type* type = slot.getAllocatedType();
  return type->isIntegerTy(1) ? Type::getInt32Ty(slot.getContext()) : type;
}

uint64_t local_stride(const AllocaInst& local) {
  const auto size = local.getAllocationSize(local.getDataLayout());
  if (!size) fail_at(local, "an array's length must be a constant in a kernel with barriers");
  return alignTo(*size, local.getAlign());
}

Function* build_part(const CpuPlan& plan, unsigned part, bool for_lanes) {
  return PartBuilder(plan, part, for_lanes).build();
}

}  // namespace pk::compiler

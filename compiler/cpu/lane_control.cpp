// if (c) a; else b;   ->   if (any(mask & c)) a for those lanes;  if (any(mask & ~c)) b for those
// while (c) a;        ->   while (any(mask &= c)) a for those lanes
//
// Blocks run in topological order. The jump that skips a block also skips those that it dominates, so a value
// still dominates its uses. Masks and phis pass through variables, which become phis again at the end.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/cpu/lane_values.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr std::array parts_of_value{&LaneValue::first, &LaneValue::holds, &LaneValue::vector};

class ControlWriter {
 public:
  explicit ControlWriter(const LaneLoop& lanes)
      : lanes_(lanes),
        loops_(lanes.loops),
        builder_(lanes.loop.getHeader()->getContext()),
        values_(lanes, builder_),
        mask_type_(values_.vector_type(builder_.getInt1Ty())) {}

  void write(Value* last) {
    const Loop& loop = lanes_.loop;
    BasicBlock* before = loop.getLoopPreheader();
    Function& function = *before->getParent();
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    for (AllocaInst* local : all<AllocaInst>(function)) {
      const uint64_t stride = local_stride(*local);
      AllocaInst* copies = values_.new_variable(ArrayType::get(builder_.getInt8Ty(), stride * lanes_.width));
      copies->setAlignment(local->getAlign());
      values_.define(local, values_.sequence(copies, static_cast<int64_t>(stride)));
    }
    for (BasicBlock* block : drop_begin(lanes_.blocks)) place(block);

    auto& old_counter = cast<PHINode>(loop.getHeader()->front());
    BasicBlock* header = go_on();
    PHINode* counter = builder_.CreatePHI(old_counter.getType(), 2);
    counter->addIncoming(old_counter.getIncomingValueForBlock(before), before);
    values_.define(&old_counter, values_.sequence(counter, 1));
    write_block(loop.getHeader(), builder_.CreateICmpSLE(values_.vector(&old_counter), values_.vector(last)));
    Value* next = builder_.CreateAdd(counter, builder_.getInt32(lanes_.width), "", true, true);
    counter->addIncoming(next, builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateICmpULE(next, last), header, loop.getExitBlock());

    DominatorTree dominators(function);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  struct Edge {
    Value* mask;
    Value* is_taken;
    bool is_uniform;  // then `mask` counts only if the edge is taken
  };

  BasicBlock* go_on() {
    BasicBlock* block = values_.new_block();
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
    return block;
  }

  void write_if(Value* condition, function_ref<void()> body) {
    BasicBlock* then = values_.new_block();
    BasicBlock* after = values_.new_block();
    builder_.CreateCondBr(condition, then, after);
    builder_.SetInsertPoint(then);
    body();
    if (builder_.GetInsertBlock()->getTerminator() == nullptr) builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  AllocaInst* variable(Type* type) { return variables_.emplace_back(values_.new_variable(type)); }
  Value* read(Value* place) { return builder_.CreateLoad(cast<AllocaInst>(place)->getAllocatedType(), place); }

  // The loop in whose body the block is a step. A header stands for its whole loop.
  const Loop* level_of(BasicBlock* block) const {
    const Loop* loop = loops_.getLoopFor(block);
    return loop->getHeader() == block ? loop->getParentLoop() : loop;
  }

  void place(BasicBlock* block) {
    BasicBlock* above = lanes_.dominators[block]->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_.getLoopFor(above); loop != level_of(block); loop = loop->getParentLoop())
      left = loop;
    (left != nullptr ? after_loop_[left] : after_block_[above]).push_back(block);
    masks_[block] = variable(mask_type_);
    for (PHINode& phi : block->phis()) {
      const Shape::Kind kind = lanes_.shape_of(&phi).kind;
      phis_[&phi] = {kind != Shape::varying ? variable(phi.getType()) : nullptr,
                     kind == Shape::strided ? variable(builder_.getInt1Ty()) : nullptr,
                     kind != Shape::uniform ? variable(values_.vector_type(phi.getType())) : nullptr};
    }
  }

  void clear(BasicBlock* block) {
    builder_.CreateStore(Constant::getNullValue(mask_type_), masks_.at(block));
    for (PHINode& phi : block->phis()) {
      for (const auto part : parts_of_value) {
        if (auto* place = cast_or_null<AllocaInst>(phis_.at(&phi).*part))
          builder_.CreateStore(PoisonValue::get(place->getAllocatedType()), place);
      }
    }
  }

  void read_phis(BasicBlock* block) {
    for (PHINode& phi : block->phis()) {
      LaneValue value{.holds = builder_.getTrue()};
      for (const auto part : parts_of_value) {
        if (Value* place = phis_.at(&phi).*part) value.*part = read(place);
      }
      values_.define(&phi, value);
    }
  }

  // Only the lanes that take this edge go round, so a header's values need not be blended.
  void record(BasicBlock* from, BasicBlock* to, Edge edge) {
    const bool is_header = loops_.isLoopHeader(to);
    Value* lanes = masks_.at(to);
    builder_.CreateStore(is_header ? edge.mask : builder_.CreateOr(read(lanes), edge.mask), lanes);
    if (Value* flag = goes_round_.lookup(to)) builder_.CreateStore(edge.is_taken, flag);
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      const LaneValue places = phis_.at(&phi);
      LaneValue value = values_.get(incoming);
      if (places.vector != nullptr) value.vector = values_.vector(incoming);
      Value* condition = places.first != nullptr ? edge.is_taken : edge.mask;
      for (const auto part : parts_of_value) {
        if (Value* place = places.*part)
          builder_.CreateStore(is_header ? value.*part : builder_.CreateSelect(condition, value.*part, read(place)),
                               place);
      }
    }
  }

  void follow(BasicBlock* from, BasicBlock* to, Edge edge) {
    if (to->getSinglePredecessor() == from && level_of(to) == loops_.getLoopFor(from) && to->phis().empty()) {
      only_edges_[to] = edge;
      return;
    }
    if (!edge.is_uniform) return record(from, to, edge);
    write_if(edge.is_taken, [&] {
      record(from, to, {edge.mask, builder_.getTrue()});
      const Loop* left = nullptr;
      for (const Loop* loop = loops_.getLoopFor(from); !loop->contains(to) && !lanes_.is_divergent(loop);
           loop = loop->getParentLoop())
        left = loop;
      if (left != nullptr) builder_.CreateBr(loop_ends_.at(left));
    });
  }

  void write_branch(BranchInst& branch, Value* mask, Value* is_reached) {
    BasicBlock* block = branch.getParent();
    if (block == lanes_.loop.getLoopLatch()) return;
    if (branch.isUnconditional()) return follow(block, branch.getSuccessor(0), {mask, is_reached});
    const bool is_uniform = lanes_.is_uniform(branch.getCondition());
    Value* condition = is_uniform ? values_.get(branch.getCondition()).first : values_.vector(branch.getCondition());
    for (const unsigned side : {0, 1}) {
      Value* goes = side == 0 ? condition : builder_.CreateNot(condition);
      Value* lanes = is_uniform ? mask : builder_.CreateLogicalAnd(mask, goes);
      follow(block, branch.getSuccessor(side), {lanes, is_uniform ? goes : values_.any(lanes), is_uniform});
    }
  }

  // Whether all lanes that run `start` get to `block` in the same round.
  bool always_follows(BasicBlock* start, BasicBlock* block) const {
    const Loop* level = level_of(block);
    SmallSetVector<BasicBlock*, 16> seen(succ_begin(start), succ_end(start));
    for (size_t index = 0; index < seen.size(); ++index) {
      BasicBlock* next = seen[index];
      if (next == level->getHeader() || (!level->contains(next) && lanes_.is_divergent(level))) return false;
      if (next != block && level->contains(next)) seen.insert_range(successors(next));
    }
    return true;
  }

  // To run it for no lane costs less than a jump that is hard to predict.
  bool is_trivial(BasicBlock* block) const {
    constexpr size_t max_instructions = 10;
    const auto is_harmless = [](const Instruction& instruction) {
      return isa<PHINode, BranchInst>(instruction) ||
             (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(instruction) &&
              !instruction.isIntDivRem());
    };
    return block->size() <= max_instructions && block->getSingleSuccessor() != nullptr &&
           !after_block_.contains(block) && all_of(*block, is_harmless);
  }

  void write_steps(ArrayRef<BasicBlock*> blocks, BasicBlock* start, Value* start_mask) {
    for (BasicBlock* block : blocks) {
      if (loops_.isLoopHeader(block)) {
        write_loop(*loops_.getLoopFor(block), start_mask);
        continue;
      }
      const auto run = [&](Value* mask, Value* is_reached) {
        read_phis(block);
        write_block(block, mask, is_reached);
      };
      if (always_follows(start, block)) {
        run(start_mask, builder_.getTrue());
        continue;
      }
      Edge edge = only_edges_.lookup(block);
      if (edge.mask == nullptr) {
        edge.mask = read(masks_.at(block));
        edge.is_taken = values_.any(edge.mask);
      }
      if (!edge.is_uniform && is_trivial(block)) {
        run(edge.mask, edge.is_taken);
      } else {
        write_if(edge.is_taken, [&] { run(edge.mask, builder_.getTrue()); });
      }
    }
  }

  void write_block(BasicBlock* block, Value* mask, Value* is_reached = nullptr) {
    const SmallVector<BasicBlock*> steps = after_block_.lookup(block);
    for (BasicBlock* step : steps) clear(step);
    for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator()))
      values_.widen(instruction, mask);
    write_branch(*cast<BranchInst>(block->getTerminator()), mask,
                 is_reached != nullptr ? is_reached : builder_.getTrue());
    write_steps(steps, block, mask);
  }

  void write_loop(const Loop& loop, Value* entry_mask) {
    BasicBlock* header = loop.getHeader();
    const SmallVector<BasicBlock*> steps = after_loop_.lookup(&loop);
    for (BasicBlock* step : steps) clear(step);
    BasicBlock* end = loop_ends_[&loop] = values_.new_block();
    Value* flag = goes_round_[header] = variable(builder_.getInt1Ty());
    BasicBlock* start = go_on();
    Value* mask = lanes_.is_divergent(&loop) ? read(masks_.at(header)) : entry_mask;
    read_phis(header);
    clear(header);
    builder_.CreateStore(builder_.getFalse(), flag);
    write_block(header, mask);
    builder_.CreateCondBr(read(flag), start, end);
    builder_.SetInsertPoint(end);
    write_steps(steps, header, entry_mask);
  }

  const LaneLoop& lanes_;
  const LoopInfo& loops_;
  Builder builder_;
  LaneValues values_;
  Type* mask_type_;
  DenseMap<BasicBlock*, SmallVector<BasicBlock*>> after_block_;
  DenseMap<const Loop*, SmallVector<BasicBlock*>> after_loop_;
  DenseMap<const Loop*, BasicBlock*> loop_ends_;
  DenseMap<BasicBlock*, Edge> only_edges_;
  // The variables, and what they stand for.
  std::vector<AllocaInst*> variables_;
  DenseMap<BasicBlock*, Value*> masks_;
  DenseMap<BasicBlock*, Value*> goes_round_;
  DenseMap<PHINode*, LaneValue> phis_;
};

}  // namespace

void widen_loop(const LaneLoop& lanes, Value* last) { ControlWriter(lanes).write(last); }

}  // namespace pk::compiler

// Finds what the lanes of a vector share: values, strides, and ways through the control flow.
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/lanes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

// A whole vector of such steps fits in 32 bits.
constexpr int64_t max_stride = 1 << 20;

Shape merge(Shape first, Shape second) {
  if (first.kind == Shape::unknown) return second;
  if (second.kind == Shape::unknown || first == second) return first;
  return {first.has_stride(0) && second.has_stride(0) ? Shape::strided : Shape::varying};
}

bool is_index(const Type* type) { return type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64); }

// Whether it does the same for many lanes with the same operands as for one.
bool is_repeatable(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return true;
  if (instruction.isAtomic() || instruction.isVolatile()) return false;
  return !isa<CallInst>(instruction) || cast<CallInst>(instruction).onlyReadsMemory();
}

}  // namespace

std::optional<Division> as_division(const Instruction& instruction) {
  if (instruction.isIntDivRem()) {
    const bool divides = instruction.getOpcode() == Instruction::UDiv || instruction.getOpcode() == Instruction::SDiv;
    return Division{divides ? Division::quotient : Division::remainder, instruction.getOperand(1)};
  }
  Type* type = instruction.getType();
  const APInt* constant = nullptr;
  if (match(&instruction, m_Shr(m_Value(), m_APInt(constant))) && constant->ult(constant->getBitWidth())) {
    return Division{Division::quotient,
                    ConstantInt::get(type, APInt::getOneBitSet(constant->getBitWidth(), constant->getZExtValue()))};
  }
  if (!match(&instruction, m_And(m_Value(), m_APInt(constant)))) return std::nullopt;
  if (constant->isMask()) return Division{Division::remainder, ConstantInt::get(type, *constant + 1)};
  if (constant->isNegatedPowerOf2()) return Division{Division::multiple, ConstantInt::get(type, -*constant)};
  return std::nullopt;
}

LaneLoop::LaneLoop(Loop& loop, const LoopInfo& loops, const DominatorTree& dominators, unsigned width,
                   bool has_fast_masks)
    : loop(loop), loops(loops), dominators(dominators), width(width), has_fast_masks(has_fast_masks) {
  LoopBlocksRPO order(&loop);
  order.perform(&loops);
  blocks.assign(order.begin(), order.end());
  const PostDominatorTree post_dominators(*loop.getHeader()->getParent());
  for (bool changed = true; std::exchange(changed, false);) {
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : *block) {
        const Shape before = shapes_.lookup(&instruction);
        const Shape after = merge(before, derive(instruction));
        if (after == before) continue;
        changed = true;
        shapes_[&instruction] = after;
        if (instruction.isTerminator() && after.kind == Shape::varying && block != loop.getLoopLatch())
          diverge(block, post_dominators);
      }
    }
  }
}

Shape LaneLoop::shape_of(const Value* value) const {
  if (const auto* local = dyn_cast<AllocaInst>(value))
    return {Shape::strided, static_cast<int64_t>(local_stride(*local))};
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && loop.contains(instruction) ? shapes_.lookup(value) : Shape{Shape::uniform};
}

Shape LaneLoop::derive(Instruction& instruction) const {
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (phi->getParent() == loop.getHeader()) return {Shape::strided, 1};
    Shape shape{joins_.contains(phi->getParent()) ? Shape::varying : Shape::unknown};
    for (const Value* incoming : phi->incoming_values()) shape = merge(shape, shape_of(incoming));
    return shape;
  }
  if (callee_name(&instruction) == suspend_name) {
    const bool is_shared = site_kind(cast<CallInst>(instruction)) != Sync::shuffle;
    return {is_shared && is_uniform(instruction.getOperand(1)) ? Shape::uniform : Shape::varying};
  }
  if (!is_repeatable(instruction)) return {Shape::varying};
  if (all_of(instruction.operands(), [&](const Value* operand) { return is_uniform(operand); }))
    return {Shape::uniform};
  const auto varies = [&](const Value* operand) { return shape_of(operand).kind == Shape::varying; };
  if (!is_index(instruction.getType()) || any_of(instruction.operands(), varies)) return {Shape::varying};
  const std::optional<int64_t> stride = derive_stride(instruction);
  return stride && std::abs(*stride) <= max_stride ? Shape{Shape::strided, *stride} : Shape{Shape::varying};
}

std::optional<int64_t> LaneLoop::derive_stride(Instruction& instruction) const {
  const auto stride_of = [&](unsigned operand) { return shape_of(instruction.getOperand(operand)).stride; };
  if (const std::optional<Division> division = as_division(instruction)) {
    const auto* constant = dyn_cast<ConstantInt>(division->divisor);
    const int64_t stride = stride_of(0);
    if (!is_uniform(division->divisor) || (stride != 0 && stride != 1) ||
        (constant != nullptr && constant->getSExtValue() <= stride * (width - 1)))
      return std::nullopt;
    return division->result == Division::remainder ? stride : 0;
  }
  if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return stride_of(0) + stride_of(1);
  if (instruction.getOpcode() == Instruction::Sub) return stride_of(0) - stride_of(1);
  const APInt* constant = nullptr;
  if (match(&instruction, m_Mul(m_Value(), m_APInt(constant))) && constant->abs().ule(max_stride))
    return stride_of(0) * constant->getSExtValue();
  if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(32))
    return stride_of(0) * (int64_t{1} << constant->getZExtValue());
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(instruction)) return stride_of(0);
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    int64_t stride = stride_of(0);
    for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
      const int64_t step = shape_of(index.getOperand()).stride;
      if (step == 0) continue;
      const uint64_t size = index.getSequentialElementStride(address->getDataLayout());
      if (!index.getOperand()->getType()->isIntegerTy(64) || size > max_stride) return std::nullopt;
      stride += step * static_cast<int64_t>(size);
    }
    return stride;
  }
  const bool is_same = all_of(instruction.operands(), [&](Value* operand) { return shape_of(operand).stride == 0; });
  if (is_same && (isa<LoadInst, BinaryOperator, SelectInst, MinMaxIntrinsic>(instruction))) return 0;
  return std::nullopt;
}

void LaneLoop::diverge(BasicBlock* branch, const PostDominatorTree& post_dominators) {
  // The lanes meet again at the first post-dominator that they all reach in the same round of its loops.
  SetVector<BasicBlock*> region;
  for (const DomTreeNode* node = post_dominators[branch]->getIDom();; node = node->getIDom()) {
    BasicBlock* join = node->getBlock();
    region.clear();
    region.insert_range(successors(branch));
    for (size_t index = 0; index < region.size(); ++index) {
      if (region[index] != join) region.insert_range(successors(region[index]));
    }
    const auto starts_round = [&](BasicBlock* block) {
      const Loop* inner = loops.getLoopFor(block);
      return inner->getHeader() == block && inner->contains(join) && inner->contains(branch);
    };
    if (none_of(region, starts_round)) break;
  }
  const Loop* left = nullptr;
  for (const Loop* inner = loops.getLoopFor(branch); inner != &loop; inner = inner->getParentLoop()) {
    if (all_of(region, [&](BasicBlock* block) { return inner->contains(block); })) break;
    divergent_loops_.insert(inner);
    left = inner;
  }
  for (BasicBlock* block : region) {
    // A header has one way in from outside, and one from inside.
    if (loops.isLoopHeader(block)) continue;
    BasicBlock* above = dominators[block]->getIDom()->getBlock();
    const Loop* source = loops.getLoopFor(above);
    const bool follows_exit = left != nullptr && left->contains(above) && !source->contains(block);
    if (follows_exit || dominators.dominates(above, branch)) joins_.insert(block);
  }
}

}  // namespace pk::compiler

// p[(k + y) * side + x]   ->   (p + x + y * side)[k * side], in 64 bits, where k counts a loop
//
// LLVM soon reorders such sums and forgets that they don't overflow. Then it can no longer step the
// address from round to round, or see that unrolled rounds are a constant apart.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

class Widener {
 public:
  Widener(const Loop& loop, Instruction* place) : loop_(loop), builder_(place) {}

  // Whether it is a counter, scaled and moved by steady amounts without overflow.
  bool follows_counter(Value* value, unsigned depth = 0) const {
    if (auto* phi = dyn_cast<PHINode>(value)) {
      Value* step = nullptr;
      return phi->getParent() == loop_.getHeader() &&
             match(phi->getIncomingValueForBlock(loop_.getLoopLatch()), m_NSWAdd(m_Specific(phi), m_Value(step))) &&
             is_steady(step);
    }
    Value* left = nullptr;
    Value* right = nullptr;
    const bool is_linear =
        match(value, m_NSWAdd(m_Value(left), m_Value(right))) || match(value, m_NSWMul(m_Value(left), m_Value(right)));
    if (!is_linear || depth > max_depth || is_steady(left) == is_steady(right)) return false;
    return follows_counter(is_steady(left) ? right : left, depth + 1);
  }

  // Each is in 64 bits; the value is steady + moving.
  struct Sum {
    Value* steady;
    Value* moving;
  };

  Sum split(Value* value) {
    if (isa<PHINode>(value)) return {builder_.getInt64(0), widen(value)};
    auto* operation = cast<BinaryOperator>(value);
    const unsigned side = is_steady(operation->getOperand(0)) ? 1 : 0;
    const Sum inner = split(operation->getOperand(side));
    Value* amount = widen(operation->getOperand(1 - side));
    if (operation->getOpcode() == Instruction::Add) return {builder_.CreateAdd(inner.steady, amount), inner.moving};
    return {builder_.CreateMul(inner.steady, amount), builder_.CreateMul(inner.moving, amount)};
  }

 private:
  static constexpr unsigned max_depth = 6;

  Value* widen(Value* value) { return builder_.CreateSExt(value, builder_.getInt64Ty()); }

  // The same in each round, though perhaps not yet moved out of the loop.
  bool is_steady(Value* value, unsigned depth = 0) const {
    if (loop_.isLoopInvariant(value)) return true;
    auto* instruction = cast<Instruction>(value);
    const bool is_pure = isa<BinaryOperator, CastInst, GetElementPtrInst>(value) ||
                         (callee_name(value).starts_with("__pk_") && cast<CallInst>(value)->doesNotAccessMemory());
    return is_pure && depth <= max_depth &&
           all_of(instruction->operands(), [&](Value* operand) { return is_steady(operand, depth + 1); });
  }

  const Loop& loop_;
  Builder builder_;
};

}  // namespace

void widen_indices(Function& function) {
  if (function.isDeclaration()) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (GetElementPtrInst* address : all<GetElementPtrInst>(function)) {
    const Loop* loop = loops.getLoopFor(address->getParent());
    Value* index = nullptr;
    if (loop == nullptr || loop->getLoopLatch() == nullptr || address->getNumIndices() != 1 ||
        !match(address->getOperand(1), m_SExt(m_Value(index))))
      continue;
    // Addresses in shared and private memory have 32 bits anyway.
    const Value* object = getUnderlyingObject(address);
    Widener widener(*loop, address);
    if (is_shared(object) || isa<AllocaInst>(object) || isa<PHINode>(index) || !widener.follows_counter(index))
      continue;
    const Widener::Sum sum = widener.split(index);
    Builder builder(address);
    Type* element = address->getSourceElementType();
    replace(address, builder.CreateGEP(element, builder.CreateGEP(element, address->getPointerOperand(), sum.steady),
                                       sum.moving));
  }
}

}  // namespace pk::compiler

#include "compiler/spirv/wide_integers.hpp"

#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace pk::compiler {
namespace {

using namespace llvm;

// Works on whole 64-bit limbs.
class Arithmetic {
 public:
  explicit Arithmetic(Builder& builder) : builder_(builder), zero_(builder.getInt64(0)) {}

  Limbs widen(Limbs limbs, bool is_signed, size_t count) {
    limbs.back() = builder_.CreateIntCast(limbs.back(), builder_.getInt64Ty(), is_signed);
    limbs.resize(count, sign_fill(limbs, is_signed));
    return limbs;
  }

  Limbs add(const Limbs& left, const Limbs& right, Value* carry) {
    Limbs sum;
    for (const auto [first, second] : zip(left, right)) {
      Value* partial = builder_.CreateAdd(first, second);
      sum.push_back(builder_.CreateAdd(partial, carry));
      Value* wrapped =
          builder_.CreateOr(builder_.CreateICmpULT(partial, first), builder_.CreateICmpULT(sum.back(), partial));
      carry = builder_.CreateZExt(wrapped, builder_.getInt64Ty());
    }
    return sum;
  }

  Limbs subtract(const Limbs& left, Limbs right) {
    for (Value*& limb : right) limb = builder_.CreateNot(limb);
    return add(left, right, builder_.getInt64(1));
  }

  Limbs multiply(const Limbs& left, const Limbs& right) {
    Limbs product(left.size(), zero_);
    for (size_t row = 0; row < left.size(); ++row) {
      Limbs low(left.size(), zero_);
      Limbs high(left.size(), zero_);
      for (size_t column = 0; row + column < left.size(); ++column) {
        low[row + column] = builder_.CreateMul(left[row], right[column]);
        if (row + column + 1 < left.size()) high[row + column + 1] = high_product(left[row], right[column]);
      }
      product = add(add(product, low, zero_), high, zero_);
    }
    return product;
  }

  Limbs shift(unsigned opcode, const Limbs& value, Value* amount) {
    const bool left = opcode == Instruction::Shl;
    Value* fill = sign_fill(value, opcode == Instruction::AShr);
    Value* limbs = builder_.CreateLShr(amount, 6);
    Value* bits = builder_.CreateAnd(amount, 63);
    const auto limb_at = [&](Value* position) {
      Value* found = fill;
      for (const auto& [index, limb] : enumerate(value))
        found = builder_.CreateSelect(builder_.CreateICmpEQ(position, builder_.getInt64(index)), limb, found);
      return found;
    };
    const auto toward = left ? Instruction::Shl : Instruction::LShr;
    const auto away = left ? Instruction::LShr : Instruction::Shl;
    const auto step = left ? Instruction::Sub : Instruction::Add;
    Limbs result;
    for (size_t index = 0; index < value.size(); ++index) {
      Value* position = builder_.CreateBinOp(step, builder_.getInt64(index), limbs);
      Value* neighbour = limb_at(builder_.CreateBinOp(step, position, builder_.getInt64(1)));
      // In two steps, since a shift by 64 is undefined.
      Value* spilled = builder_.CreateBinOp(away, builder_.CreateBinOp(away, neighbour, builder_.getInt64(1)),
                                            builder_.CreateXor(bits, 63));
      result.push_back(builder_.CreateOr(builder_.CreateBinOp(toward, limb_at(position), bits), spilled));
    }
    return result;
  }

  // The highest limbs that differ decide.
  Value* compare(CmpInst::Predicate predicate, const Limbs& left, const Limbs& right) {
    Value* result = builder_.getInt1(CmpInst::isTrueWhenEqual(predicate));
    for (size_t index = 0; index < left.size(); ++index) {
      const auto relation = index + 1 < left.size() ? ICmpInst::getUnsignedPredicate(predicate) : predicate;
      result = builder_.CreateSelect(builder_.CreateICmpEQ(left[index], right[index]), result,
                                     builder_.CreateICmp(relation, left[index], right[index]));
    }
    return result;
  }

 private:
  Value* sign_fill(const Limbs& limbs, bool is_signed) {
    return is_signed ? builder_.CreateAShr(limbs.back(), 63) : zero_;
  }

  Value* high_product(Value* left, Value* right) {
    const auto low = [&](Value* value) { return builder_.CreateAnd(value, UINT32_MAX); };
    const auto high = [&](Value* value) { return builder_.CreateLShr(value, 32); };
    Value* first =
        builder_.CreateAdd(builder_.CreateMul(high(left), low(right)), high(builder_.CreateMul(low(left), low(right))));
    Value* second = builder_.CreateAdd(builder_.CreateMul(low(left), high(right)), low(first));
    return builder_.CreateAdd(builder_.CreateAdd(builder_.CreateMul(high(left), high(right)), high(first)),
                              high(second));
  }

  Builder& builder_;
  Value* zero_;
};

Limbs compute(Builder& builder, Instruction& operation, const Limbs& left, const Limbs& right) {
  Arithmetic arithmetic(builder);
  const unsigned opcode = operation.getOpcode();
  if (isa<CastInst>(operation))
    return arithmetic.widen(left, opcode == Instruction::SExt,
                            divideCeil(operation.getType()->getIntegerBitWidth(), 64));
  const auto* test = dyn_cast<ICmpInst>(&operation);
  const bool is_signed = opcode == Instruction::AShr || (test != nullptr && test->isSigned());
  Limbs first = arithmetic.widen(left, is_signed, left.size());
  const Limbs second = arithmetic.widen(right, is_signed, left.size());
  if (test != nullptr) return {arithmetic.compare(test->getPredicate(), first, second)};
  if (operation.isShift()) return arithmetic.shift(opcode, first, second.front());
  if (opcode == Instruction::Add) return arithmetic.add(first, second, builder.getInt64(0));
  if (opcode == Instruction::Sub) return arithmetic.subtract(first, second);
  if (opcode == Instruction::Mul) return arithmetic.multiply(first, second);
  for (auto [limb, other] : zip(first, second))
    limb = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), limb, other);
  return first;
}

}  // namespace

void expand_wide_divisions(Function& function) {
  for (BinaryOperator* operation : all<BinaryOperator>(function)) {
    if (!operation->isIntDivRem() || operation->getType()->getScalarSizeInBits() <= 64) continue;
    if (operation->getOpcode() == Instruction::UDiv || operation->getOpcode() == Instruction::SDiv) {
      expandDivision(operation);
    } else {
      expandRemainder(operation);
    }
  }
}

Limbs expand_wide(Builder& builder, Instruction& operation, const Limbs& left, const Limbs& right) {
  if (!isa<BinaryOperator, ICmpInst, ZExtInst, SExtInst, TruncInst>(operation) || !operation.getType()->isIntegerTy()) {
    fail_at(operation,
            "SPIR-V (vulkan and level_zero) has no `" + Twine(operation.getOpcodeName()) + "` for values this wide");
  }
  Limbs result = compute(builder, operation, left, right);
  result.back() =
      builder.CreateTrunc(result.back(), builder.getIntNTy((operation.getType()->getIntegerBitWidth() - 1) % 64 + 1));
  return result;
}

}  // namespace pk::compiler

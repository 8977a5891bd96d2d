// Rewrites LLVM's intrinsics as plain instructions, but for the few that both flavours of SPIR-V
// define as LLVM does. It also fuses the multiplications and additions that may be, since the
// drivers' own licence to contract would let them reorder sums as well.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

class Expander {
 public:
  Expander(IntrinsicInst& call, const Target& target) : call_(call), target_(target), builder_(&call) {}

  // Null where it stays as it is.
  Value* expand() {
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&call_))
      return choose(builder_.CreateICmp(extreme->getPredicate(), a(), b()), a(), b());
    if (auto* checked = dyn_cast<BinaryOpIntrinsic>(&call_)) return check_overflow(*checked);
    if (auto* order = dyn_cast<CmpIntrinsic>(&call_)) {
      return builder_.CreateSub(
          disguise(builder_.CreateZExt(builder_.CreateICmp(order->getGTPredicate(), a(), b()), call_.getType())),
          builder_.CreateZExt(builder_.CreateICmp(order->getLTPredicate(), a(), b()), call_.getType()));
    }
    switch (call_.getIntrinsicID()) {
      case Intrinsic::abs:
        // The second argument says that the lowest integer does not occur.
        return choose(builder_.CreateIsNeg(a()), builder_.CreateNeg(match(b(), m_One()) ? a() : disguise(a())), a());
      case Intrinsic::fshl:
      case Intrinsic::fshr:
        return funnel_shift();
      case Intrinsic::bswap:
        return reverse_groups(8);
      case Intrinsic::bitreverse:
        return width() == 32 && target_.backend == Backend::vulkan ? nullptr : reverse_groups(1);
      case Intrinsic::ctpop:
      case Intrinsic::ctlz:
        return width() == 32 ? nullptr : count_by_words(call_.getIntrinsicID(), a());
      case Intrinsic::cttz:
        return count_by_words(Intrinsic::ctpop,
                              builder_.CreateAnd(builder_.CreateNot(a()), builder_.CreateSub(a(), integer(1))));
      case Intrinsic::ptrmask:
        return builder_.CreatePtrAdd(a(), builder_.CreateNeg(builder_.CreateAnd(
                                              builder_.CreatePtrToInt(a(), b()->getType()), builder_.CreateNot(b()))));
      default:
        return expand_float();
    }
  }

 private:
  Value* a() const { return call_.getArgOperand(0); }
  Value* b() const { return call_.getArgOperand(1); }
  unsigned width() const { return a()->getType()->getScalarSizeInBits(); }
  Value* integer(uint64_t value) { return builder_.getIntN(width(), value); }
  Value* real(double value) { return ConstantFP::get(a()->getType(), value); }
  Value* choose(Value* condition, Value* yes, Value* no) { return builder_.CreateSelect(condition, yes, no); }
  Value* bits(Value* value) { return builder_.CreateBitCast(value, builder_.getIntNTy(width())); }

  // NVIDIA's driver would put the intrinsic together again, and then fail or get it wrong.
  Value* disguise(Value* value) { return target_.backend == Backend::vulkan ? hide(builder_, value) : value; }

  Value* check_overflow(BinaryOpIntrinsic& checked) {
    const bool is_signed = checked.isSigned();
    const Instruction::BinaryOps opcode = checked.getBinaryOp();
    Value* result = builder_.CreateBinOp(opcode, a(), b());
    Value* overflow = nullptr;
    if (opcode == Instruction::Mul) {
      const auto widen = [&](Value* value) {
        return builder_.CreateIntCast(value, builder_.getIntNTy(2 * width()), is_signed);
      };
      overflow = builder_.CreateICmpNE(builder_.CreateMul(widen(a()), widen(b())), widen(result));
    } else if (!is_signed) {
      overflow = opcode == Instruction::Add ? builder_.CreateICmpULT(result, a()) : builder_.CreateICmpULT(a(), b());
    } else {
      Value* went_down = builder_.CreateICmpSLT(result, a());
      overflow = builder_.CreateXor(
          went_down, opcode == Instruction::Add ? builder_.CreateIsNeg(b()) : builder_.CreateICmpSGT(b(), integer(0)));
    }
    if (isa<WithOverflowInst>(checked)) {
      return builder_.CreateInsertValue(builder_.CreateInsertValue(PoisonValue::get(call_.getType()), result, 0),
                                        overflow, 1);
    }
    Value* limit = is_signed ? choose(builder_.CreateIsNeg(result), builder_.getInt(APInt::getSignedMaxValue(width())),
                                      builder_.getInt(APInt::getSignedMinValue(width())))
                   : opcode == Instruction::Add ? builder_.getInt(APInt::getMaxValue(width()))
                                                : integer(0);
    return choose(overflow, limit, result);
  }

  Value* funnel_shift() {
    const bool left = call_.getIntrinsicID() == Intrinsic::fshl;
    Value* amount = builder_.CreateURem(call_.getArgOperand(2), integer(width()));
    Value* rest = builder_.CreateSub(integer(width()), amount);
    Value* joined = builder_.CreateOr(builder_.CreateShl(width() < 32 ? disguise(a()) : a(), left ? amount : rest),
                                      builder_.CreateLShr(b(), left ? rest : amount));
    return isa<ConstantInt>(amount) && !match(amount, m_Zero())
               ? joined
               : choose(builder_.CreateIsNull(amount), left ? a() : b(), joined);
  }

  // Swaps neighbouring groups of bits, then pairs of those, and so on.
  Value* reverse_groups(unsigned group) {
    const unsigned padded = bit_ceil(width());
    Value* value = builder_.CreateZExt(a(), builder_.getIntNTy(padded));
    for (; group < padded; group *= 2) {
      const APInt low = APInt::getSplat(padded, APInt::getLowBitsSet(2 * group, group));
      value = builder_.CreateOr(disguise(builder_.CreateShl(builder_.CreateAnd(value, low), group)),
                                builder_.CreateAnd(builder_.CreateLShr(value, group), low));
    }
    return builder_.CreateTrunc(builder_.CreateLShr(value, padded - width()), call_.getType());
  }

  Value* count_by_words(Intrinsic::ID count, Value* value) {
    const unsigned padded = alignTo(width(), 32);
    value = builder_.CreateZExt(value, builder_.getIntNTy(padded));
    Value* total = builder_.getInt32(0);
    for (unsigned shift = 0; shift < padded; shift += 32) {
      Value* word = builder_.CreateTrunc(builder_.CreateLShr(value, shift), builder_.getInt32Ty());
      if (count == Intrinsic::ctpop) {
        total = builder_.CreateAdd(builder_.CreateUnaryIntrinsic(count, word), total);
      } else {
        total = builder_.CreateAdd(builder_.CreateBinaryIntrinsic(count, word, builder_.getFalse()),
                                   choose(builder_.CreateIsNull(word), total, builder_.getInt32(0)));
      }
    }
    if (count == Intrinsic::ctlz) total = builder_.CreateSub(total, builder_.getInt32(padded - width()));
    return builder_.CreateZExtOrTrunc(total, call_.getType());
  }

  Value* copy_sign(Value* size, Value* sign) {
    const APInt top = APInt::getSignMask(width());
    return builder_.CreateBitCast(
        builder_.CreateOr(builder_.CreateAnd(bits(size), ~top), builder_.CreateAnd(bits(sign), top)), a()->getType());
  }

  // Mesa's software driver gets Trunc and RoundEven wrong for doubles.
  bool rounds_by_floor() const { return width() == 64 && target_.backend == Backend::vulkan; }
  Value* magnitude() { return builder_.CreateUnaryIntrinsic(Intrinsic::fabs, a()); }

  Value* truncate() {
    if (!rounds_by_floor()) return builder_.CreateUnaryIntrinsic(Intrinsic::trunc, a());
    return copy_sign(builder_.CreateUnaryIntrinsic(Intrinsic::floor, magnitude()), a());
  }

  // From 2^52 on, doubles are whole numbers.
  Value* round_to_even() {
    Value* size = magnitude();
    Value* rounded = builder_.CreateFSub(builder_.CreateFAdd(size, real(0x1p52)), real(0x1p52));
    return choose(builder_.CreateFCmpOLT(size, real(0x1p52)), copy_sign(rounded, a()), a());
  }

  Value* test_class() {
    const auto wanted = static_cast<FPClassTest>(constant_argument(call_, 1));
    const fltSemantics& semantics = a()->getType()->getFltSemantics();
    const APInt infinity = APFloat::getInf(semantics).bitcastToAPInt();
    const APInt normal = APFloat::getSmallestNormalized(semantics).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(semantics).bitcastToAPInt();
    const APInt sign = APInt::getSignMask(width());
    const APInt zero(width(), 0);
    Value* result = builder_.getFalse();
    const auto add = [&](FPClassTest positive, FPClassTest negative, const APInt& begin, const APInt& end) {
      if ((wanted & (positive | negative)) == fcNone) return;
      const bool both = (wanted & positive) != fcNone && (wanted & negative) != fcNone;
      Value* size = both                            ? builder_.CreateAnd(bits(a()), ~sign)
                    : (wanted & negative) != fcNone ? builder_.CreateXor(bits(a()), sign)
                                                    : bits(a());
      result = builder_.CreateOr(
          builder_.CreateICmpULT(builder_.CreateSub(size, builder_.getInt(begin)), builder_.getInt(end - begin)),
          result);
    };
    add(fcPosZero, fcNegZero, zero, zero + 1);
    add(fcPosSubnormal, fcNegSubnormal, zero + 1, normal);
    add(fcPosNormal, fcNegNormal, normal, infinity);
    add(fcPosInf, fcNegInf, infinity, infinity + 1);
    add(fcSNan, fcSNan, infinity + 1, quiet);
    add(fcQNan, fcQNan, quiet, sign);
    return result;
  }

  Value* convert_saturating(bool is_signed) {
    const unsigned size = call_.getType()->getIntegerBitWidth();
    const APInt least = is_signed ? APInt::getSignedMinValue(size) : APInt::getMinValue(size);
    const APInt most = is_signed ? APInt::getSignedMaxValue(size) : APInt::getMaxValue(size);
    Value* value = width() == 16 ? builder_.CreateFPExt(a(), builder_.getFloatTy()) : a();
    const auto bound = [&](double number) { return ConstantFP::get(value->getType(), number); };
    const double end = std::ldexp(1.0, static_cast<int>(size) - static_cast<int>(is_signed));
    Value* result = builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, value, call_.getType());
    result = choose(builder_.CreateFCmpOGE(value, bound(end)), builder_.getInt(most), result);
    result = choose(builder_.CreateFCmpOLE(value, bound(is_signed ? -end : 0)), builder_.getInt(least), result);
    return choose(builder_.CreateFCmpUNO(value, value), builder_.getIntN(size, 0), result);
  }

  // Of two zeros, the sign bits decide.
  Value* strict_extreme(bool is_minimum, bool spreads_nan) {
    Value* result = builder_.CreateBinaryIntrinsic(is_minimum ? Intrinsic::minnum : Intrinsic::maxnum, a(), b());
    Value* merged = builder_.CreateBinOp(is_minimum ? Instruction::Or : Instruction::And, bits(a()), bits(b()));
    result = choose(builder_.CreateFCmpOEQ(a(), b()), builder_.CreateBitCast(merged, a()->getType()), result);
    return spreads_nan ? choose(builder_.CreateFCmpUNO(a(), b()), ConstantFP::getNaN(a()->getType()), result) : result;
  }

  Value* expand_float() {
    const Intrinsic::ID id = call_.getIntrinsicID();
    switch (id) {
      case Intrinsic::canonicalize:
      case Intrinsic::arithmetic_fence:
        return a();
      case Intrinsic::copysign:
        return copy_sign(a(), b());
      case Intrinsic::fmuladd:
        return target_.fuses(width()) ? builder_.CreateFMA(a(), b(), call_.getArgOperand(2))
                                      : builder_.CreateFAdd(builder_.CreateFMul(a(), b()), call_.getArgOperand(2));
      case Intrinsic::round: {
        Value* whole = truncate();
        Value* is_half = builder_.CreateFCmpOGE(
            builder_.CreateUnaryIntrinsic(Intrinsic::fabs, builder_.CreateFSub(a(), whole)), real(0.5));
        return choose(is_half, builder_.CreateFAdd(whole, copy_sign(real(1), a())), whole);
      }
      case Intrinsic::trunc:
        return rounds_by_floor() ? truncate() : nullptr;
      case Intrinsic::rint:
      case Intrinsic::nearbyint:
      case Intrinsic::roundeven:
        return rounds_by_floor() ? round_to_even() : nullptr;
      case Intrinsic::is_fpclass:
        return test_class();
      case Intrinsic::fptosi_sat:
      case Intrinsic::fptoui_sat:
        return convert_saturating(id == Intrinsic::fptosi_sat);
      case Intrinsic::minimum:
      case Intrinsic::maximum:
        return strict_extreme(id == Intrinsic::minimum, true);
      case Intrinsic::minimumnum:
      case Intrinsic::maximumnum:
        return strict_extreme(id == Intrinsic::minimumnum, false);
      default:
        return nullptr;
    }
  }

  IntrinsicInst& call_;
  const Target& target_;
  Builder builder_;
};

void fuse(BinaryOperator& sum) {
  for (const unsigned side : {0, 1}) {
    auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
    if (product == nullptr || product->getOpcode() != Instruction::FMul || !product->hasAllowContract()) continue;
    Builder builder(&sum);
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (sum.getOpcode() == Instruction::FSub) {
      Value*& subtracted = side == 0 ? addend : factor;
      subtracted = builder.CreateFNeg(subtracted);
    }
    return replace(&sum, builder.CreateFMA(factor, product->getOperand(1), addend));
  }
}

}  // namespace

void expand_intrinsics(Function& kernel, const Target& target) {
  for (IntrinsicInst* call : all<IntrinsicInst>(kernel)) {
    if (call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == Intrinsic::prefetch) {
      replace(call, call->getType()->isVoidTy() ? nullptr : PoisonValue::get(call->getType()));
    } else if (Value* expanded = Expander(*call, target).expand()) {
      replace(call, expanded);
    }
  }
  for (BinaryOperator* sum : all<BinaryOperator>(kernel)) {
    const bool adds = sum->getOpcode() == Instruction::FAdd || sum->getOpcode() == Instruction::FSub;
    if (adds && sum->hasAllowContract() && target.fuses(sum->getType()->getScalarSizeInBits())) fuse(*sum);
  }
}

}  // namespace pk::compiler

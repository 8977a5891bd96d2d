// (short)((long)a * b >> 32)   ->   (short)(fence((long)a * b) >> 32)
//
// For vectors of 16-bit factors, LLVM 22 takes the product's high half and then shifts zeros in, also where the product
// is negative. Behind a fence, which is no instruction, it does not see the product.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/cpu.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

bool may_be_negative_product_of_shorts(const Value* value, const DataLayout& layout) {
  const APInt* constant = nullptr;
  if (const auto* frozen = dyn_cast<FreezeInst>(value)) value = frozen->getOperand(0);
  return match(value, m_Mul(m_Value(), m_Value())) && !isKnownNonNegative(value, layout) &&
         !(match(value, m_Mul(m_Value(), m_APInt(constant))) && !constant->isSignedIntN(16));
}

}  // namespace

void hide_products(Function& function) {
  for (BinaryOperator* shift : all<BinaryOperator>(function)) {
    auto* type = dyn_cast<FixedVectorType>(shift->getType());
    Value* product = nullptr;
    if (type == nullptr || type->getScalarSizeInBits() <= 32 || !match(shift, m_Shr(m_Value(product), m_Constant())) ||
        !may_be_negative_product_of_shorts(product, function.getDataLayout()))
      continue;
    // Only floating-point values have such a fence.
    Builder builder(shift);
    const unsigned doubles = divideCeil(type->getScalarSizeInBits(), 64U);
    Type* padded = type->getWithNewBitWidth(64 * doubles);
    Type* fenced = FixedVectorType::get(builder.getDoubleTy(), doubles * type->getNumElements());
    Value* hidden =
        builder.CreateArithmeticFence(builder.CreateBitCast(builder.CreateZExt(product, padded), fenced), fenced);
    shift->setOperand(0, builder.CreateTrunc(builder.CreateBitCast(hidden, padded), type));
  }
}

}  // namespace pk::compiler

// Intrinsics on whole vectors, which LLVM makes from small arrays and from neighbouring accesses
//   ->   operations on their elements
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

unsigned length_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

// The mask is a constant, and marks the gaps between the accesses that were joined.
void store_elements(Builder& builder, IntrinsicInst& store) {
  const auto* mask = cast<Constant>(store.getArgOperand(2));
  for (unsigned index = 0; index < length_of(mask); ++index) {
    if (mask->getAggregateElement(index)->isNullValue()) continue;
    Value* element = builder.CreateExtractElement(store.getArgOperand(0), index);
    const uint64_t offset = index * store.getDataLayout().getTypeStoreSize(element->getType());
    builder.CreateAlignedStore(element, builder.CreatePtrAdd(store.getArgOperand(1), builder.getInt64(offset)),
                               commonAlignment(store.getParamAlign(1).valueOrOne(), offset));
  }
}

Value* first_set_element(Builder& builder, Value* vector, Type* type) {
  Value* found = ConstantInt::get(type, length_of(vector));
  for (unsigned index = length_of(vector); index-- > 0;) {
    found = builder.CreateSelect(builder.CreateIsNotNull(builder.CreateExtractElement(vector, index)),
                                 ConstantInt::get(type, index), found);
  }
  return found;
}

// The floating-point sum and product have a start value, before their vector.
Value* reduce(Builder& builder, IntrinsicInst& reduction) {
  const Intrinsic::ID id = reduction.getIntrinsicID();
  const unsigned opcode = getArithmeticReductionInstruction(id);
  Value* vector = reduction.getArgOperand(reduction.arg_size() - 1);
  Value* result = reduction.arg_size() > 1 ? reduction.getArgOperand(0) : nullptr;
  for (unsigned index = 0; index < length_of(vector); ++index) {
    Value* element = builder.CreateExtractElement(vector, index);
    result = result == nullptr ? element
             : Instruction::isBinaryOp(opcode)
                 ? builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), result, element)
                 : builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), result, element);
  }
  return result;
}

}  // namespace

void expand_vector_intrinsics(Function& kernel) {
  for (IntrinsicInst* call : all<IntrinsicInst>(kernel)) {
    Builder builder(call);
    if (call->getIntrinsicID() == Intrinsic::masked_load) {
      replace(call, builder.CreateAlignedLoad(call->getType(), call->getArgOperand(0), call->getParamAlign(0)));
    } else if (call->getIntrinsicID() == Intrinsic::masked_store) {
      store_elements(builder, *call);
      call->eraseFromParent();
    } else if (call->getIntrinsicID() == Intrinsic::experimental_cttz_elts) {
      replace(call, first_set_element(builder, call->getArgOperand(0), call->getType()));
    } else if (callee_name(call).starts_with("llvm.vector.reduce.")) {
      replace(call, reduce(builder, *call));
    }
  }
}

}  // namespace pk::compiler

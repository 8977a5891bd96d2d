// kernel(float a, ptr x)   ->   kernel(ptr arguments) { body(load arguments, load arguments + 8); }
#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/failure.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/restricted_arguments.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr Align arguments_alignment = Align::Constant<16>();

Value* read_argument(Builder& builder, Value* arguments, Argument& parameter, uint64_t offset) {
  Value* place = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), arguments, offset);
  const Align alignment = commonAlignment(arguments_alignment, offset);
  if (Type* type = parameter.getParamByValType()) {
    // LLVM drops the copy again where the kernel does not write to it.
    AllocaInst* copy = builder.CreateAlloca(type);
    copy->setAlignment(parameter.getParamAlign().valueOrOne());
    builder.CreateMemCpy(copy, copy->getAlign(), place, alignment,
                         parameter.getParent()->getDataLayout().getTypeAllocSize(type));
    parameter.removeAttr(Attribute::ByVal);
    return copy;
  }
  if (parameter.getType()->isIntegerTy(1))
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), place));
  LoadInst* value = builder.CreateAlignedLoad(parameter.getType(), place, alignment);
  if (parameter.hasNoAliasAttr()) value->setMetadata(restricted_argument, MDNode::get(builder.getContext(), {}));
  return value;
}

}  // namespace

void pack_arguments(Program& program) {
  LLVMContext& context = program.module->getContext();
  auto* type = FunctionType::get(Type::getVoidTy(context), {PointerType::get(context, 0)}, false);
  for (const format::Kernel& kernel : program.image.kernels) {
    Function& body = program.function(kernel);
    if (body.arg_size() != kernel.parameters.size())
      fail(kernel.names.front() + " has parameters that can't be passed");
    Function* packed = Function::Create(type, GlobalValue::ExternalLinkage, "", program.module.get());
    packed->takeName(&body);
    packed->setConvergent();
    packed->setDoesNotThrow();
    packed->addParamAttrs(0, AttrBuilder(context)
                                 .addAttribute(Attribute::NoAlias)
                                 .addAttribute(Attribute::ReadOnly)
                                 .addAlignmentAttr(arguments_alignment)
                                 .addDereferenceableAttr(kernel.argument_size));
    body.setName(kernel.symbol + ".body");
    body.setCallingConv(CallingConv::C);
    body.setLinkage(GlobalValue::InternalLinkage);
    body.removeFnAttr(Attribute::NoInline);
    body.addFnAttr(Attribute::AlwaysInline);

    Builder builder(BasicBlock::Create(context, "", packed));
    if (const DISubprogram* source = body.getSubprogram()) {
      packed->setSubprogram(MDNode::replaceWithDistinct(source->clone()));
      builder.SetCurrentDebugLocation(DILocation::get(context, source->getLine(), 1, packed->getSubprogram()));
    }
    SmallVector<Value*> values;
    for (auto [parameter, field] : zip(body.args(), kernel.parameters)) {
      values.push_back(read_argument(builder, packed->getArg(0), parameter, field.offset));
    }
    builder.CreateCall(&body, values);
    builder.CreateRetVoid();
  }
}

}  // namespace pk::compiler

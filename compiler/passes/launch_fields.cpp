// __pk_launch_field(seed)   ->   one more parameter, or a load from behind the packed arguments
#include <polykern/detail/messages.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral primitive = "__pk_launch_field";

void assign_offsets(Function& function, format::Kernel& kernel) {
  kernel.launch_fields.assign(static_cast<size_t>(detail::LaunchField::count), format::none);
  for (const CallInst* use : calls_to(function, primitive)) kernel.launch_fields.at(constant_argument(*use, 0)) = 0;
  for (uint32_t& offset : kernel.launch_fields) {
    if (offset != format::none) offset = std::exchange(kernel.argument_size, kernel.argument_size + 8);
  }
}

}  // namespace

void pass_launch_fields_as_parameters(Program& program) {
  Module& module = *program.module;
  // All threads of a block store the same values there.
  spill_context(program, {primitive}, [&](Type* type) {
    return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), "__pk_spilled",
                              nullptr, GlobalValue::NotThreadLocal, shared_space);
  });
  for (format::Kernel& kernel : program.image.kernels) {
    Function& old = program.function(kernel);
    const uint32_t start = kernel.argument_size;
    assign_offsets(old, kernel);
    if (kernel.argument_size == start) continue;
    SmallVector<Type*> types(old.getFunctionType()->params());
    types.append((kernel.argument_size - start) / 8, Type::getInt64Ty(module.getContext()));
    Function* extended = move_body(old, FunctionType::get(old.getReturnType(), types, false));
    extended->copyAttributesFrom(&old);
    for (auto [from, to] : zip(old.args(), extended->args())) from.replaceAllUsesWith(&to);
    for (CallInst* use : calls_to(*extended, primitive)) {
      replace(use, extended->getArg(old.arg_size() + (kernel.launch_fields[constant_argument(*use, 0)] - start) / 8));
    }
    old.eraseFromParent();
  }
}

void read_launch_fields_from_arguments(Program& program) {
  for (format::Kernel& kernel : program.image.kernels) {
    Function& function = program.function(kernel);
    assign_offsets(function, kernel);
    function.addDereferenceableParamAttr(0, kernel.argument_size);
    for (CallInst* use : calls_to(function, primitive)) {
      Builder builder(use);
      Value* place = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), function.getArg(0),
                                                        kernel.launch_fields[constant_argument(*use, 0)]);
      replace(use, builder.CreateAlignedLoad(use->getType(), place, Align(8)));
    }
  }
}

}  // namespace pk::compiler

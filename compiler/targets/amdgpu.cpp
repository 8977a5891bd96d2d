// LLVM IR to an AMD code object.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/TargetParser.h>

#include "compiler/failure.hpp"
#include "compiler/passes/waits.hpp"
#include "compiler/targets/native.hpp"
#include "compiler/targets/targets.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr unsigned private_space = 5;

std::string feature_list(const Target& target) {
  std::string features = target.native_subgroup_size() == 64 ? "+wavefrontsize64" : "+wavefrontsize32";
  for (const std::string& trait : target.traits) {
    if (trait.ends_with('+') || trait.ends_with('-'))
      features += "," + (trait.back() + trait.substr(0, trait.size() - 1));
  }
  return features;
}

// Here `byval` means a pointer into the caller's private memory, so each callee makes its own copy.
void copy_by_value_arguments(Function& function) {
  for (Argument& argument : function.args()) {
    if (Type* type = argument.getParamByValType(); type != nullptr && !function.empty()) {
      Builder builder(&function.getEntryBlock().front());
      const Align alignment = argument.getParamAlign().valueOrOne();
      AllocaInst* copy = builder.CreateAlloca(type, 0U);
      copy->setAlignment(alignment);
      argument.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, alignment, &argument, alignment, function.getDataLayout().getTypeAllocSize(type));
    }
    argument.removeAttr(Attribute::ByVal);
    argument.removeAttr(Attribute::StructRet);
  }
  for (CallInst* call : all<CallInst>(function)) {
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      call->removeParamAttr(index, Attribute::ByVal);
      call->removeParamAttr(index, Attribute::StructRet);
    }
  }
}

// A kernel reads a struct in place, in the constant memory that holds its arguments. The code
// generator would align a bool like an int, so it arrives as the byte that it is.
void make_kernel(Function& old, const format::Kernel& kernel, const format::Image& image) {
  LLVMContext& context = old.getContext();
  SmallVector<Type*> types;
  for (const Argument& argument : old.args()) {
    Type* type = argument.getType();
    const bool in_place = argument.hasByValAttr() || type->getPrimitiveSizeInBits() > 64;
    types.push_back(in_place               ? PointerType::get(context, constant_space)
                    : type->isIntegerTy(1) ? Type::getInt8Ty(context)
                                           : type);
  }
  Function* function = move_body(old, FunctionType::get(old.getReturnType(), types, false));
  function->setCallingConv(CallingConv::AMDGPU_KERNEL);
  function->setVisibility(GlobalValue::ProtectedVisibility);
  function->addFnAttr(
      "amdgpu-flat-work-group-size",
      "1," + std::to_string(kernel.max_block_threads != 0 ? std::min(kernel.max_block_threads, 1024U) : 1024));
  Builder builder(&function->getEntryBlock().front());
  for (auto [from, to, field] : zip(old.args(), function->args(), kernel.parameters)) {
    const format::Type& type = image.types[field.type];
    const Align alignment(type.alignment);
    Value* value = &to;
    if (to.getType() == from.getType()) {
      function->addParamAttrs(to.getArgNo(), AttrBuilder(context, from.getAttributes()));
    } else if (!to.getType()->isPointerTy()) {
      value = builder.CreateIsNotNull(&to);
    } else {
      function->addParamAttrs(to.getArgNo(), AttrBuilder(context)
                                                 .addByRefAttr(ArrayType::get(builder.getInt8Ty(), type.size))
                                                 .addAlignmentAttr(alignment));
      if (from.hasByValAttr()) {
        AllocaInst* copy = builder.CreateAlloca(from.getParamByValType(), 0U);
        copy->setAlignment(alignment);
        builder.CreateMemCpy(copy, alignment, &to, alignment, type.size);
        value = copy;
      } else {
        value = builder.CreateAlignedLoad(from.getType(), &to, alignment);
      }
    }
    from.replaceAllUsesWith(value);
  }
  old.eraseFromParent();
}

void move_locals_to_private_memory(Function& function) {
  for (AllocaInst* local : all<AllocaInst>(function)) {
    if (local->getAddressSpace() == private_space) continue;
    Builder builder(local);
    AllocaInst* moved = builder.CreateAlloca(local->getAllocatedType(), private_space, local->getArraySize());
    moved->setAlignment(local->getAlign());
    moved->copyMetadata(*local);
    for (User* user : make_early_inc_range(local->users())) {
      auto* marker = dyn_cast<LifetimeIntrinsic>(user);
      if (marker == nullptr) continue;
      Builder(marker).CreateIntrinsic(marker->getIntrinsicID(), {moved->getType()}, {moved});
      marker->eraseFromParent();
    }
    replace(local, builder.CreateAddrSpaceCast(moved, local->getType()));
  }
}

void move_variables_to_global_memory(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.hasLocalLinkage() && !variable.isDeclaration())
      variable.setVisibility(GlobalValue::ProtectedVisibility);
    if (variable.getAddressSpace() != 0 || variable.isDeclaration()) continue;
    auto* moved =
        new GlobalVariable(module, variable.getValueType(), variable.isConstant(), variable.getLinkage(),
                           variable.getInitializer(), "", &variable, GlobalValue::NotThreadLocal, global_space);
    moved->takeName(&variable);
    moved->copyAttributesFrom(&variable);
    variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
    variable.eraseFromParent();
  }
}

// As a convergent call, it is also never copied into the branches before it.
Value* hide_in_register(Builder& builder, Value* value) {
  auto* type = FunctionType::get(value->getType(), {value->getType()}, false);
  CallInst* hidden = builder.CreateCall(InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/true), value);
  hidden->setConvergent();
  return hidden;
}

void lower_library_requests(Module& module, const Target& target) {
  for (const StringRef scope : {"wavefront", "workgroup", "agent"}) {
    for (CallInst* fence : calls_to(module, ("__pk_fence_" + scope).str())) {
      Builder(fence).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                 module.getContext().getOrInsertSyncScopeID(scope));
      fence->eraseFromParent();
    }
  }
  const unsigned generation = AMDGPU::getIsaVersion(target.architecture).Major;
  // Its counter of cycles has 20 bits, and wraps every half millisecond. The one of real time has 64.
  if (generation == 11) {
    for (CallInst* clock : calls_to(module, "llvm.readcyclecounter"))
      replace(clock, Builder(clock).CreateIntrinsic(Intrinsic::readsteadycounter, {}));
  }
  const bool in_halves = generation >= 10 && target.native_subgroup_size() == 64;
  for (CallInst* query : calls_to(module, "__pk_permutes_in_halves")) {
    if (in_halves && generation == 10)
      fail("error: on gfx10, pk:: subgroup operations need waves of 32; leave out wavefrontsize64");
    replace(query, ConstantInt::getBool(module.getContext(), in_halves));
  }
}

}  // namespace

void generate_amdgpu(Program& program) {
  const Target& target = program.target;
  const Machine machine("amdgcn-amd-amdhsa", target.architecture, feature_list(target));
  Module& module = *program.module;
  prepare(program, Machine("nvptx64-nvidia-cuda", "sm_70", ""));
  machine.adopt(module);
  // Every release of ROCm 6 loads version 5, but generic targets exist only from version 6.
  module.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                       target.architecture.ends_with("generic") ? 600 : 500);
  for (const format::Kernel& kernel : program.image.kernels)
    make_kernel(program.function(kernel), kernel, program.image);
  for (Function& function : module) {
    copy_by_value_arguments(function);
    move_locals_to_private_memory(function);
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", target.architecture);
    function.addFnAttr("target-features", feature_list(target));
  }
  move_variables_to_global_memory(module);
  lower_library_requests(module, target);
  optimize_for_gpu(program, machine, lower_amdgpu_atomics);
  inline_waits(module, machine);
  bool calls_library = false;
  for (Function& function : module) calls_library |= take_turns(function, target, hide_in_register);
  if (calls_library) inline_late_calls(program, machine);
  // What was linked since then uses inputs that the optimiser had marked as unneeded.
  for (Function& function : module) {
    for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
      if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("amdgpu-no-"))
        function.removeFnAttr(attribute.getKindAsString());
    }
  }
  machine.run(module, "amdgpu-attributor");
  // The code generator would do it in the way that loses values.
  for (Function& function : module) make_reducible(function, machine);
  if (!write_text(program, machine)) program.image.codes = {link_shared_object(machine.object(module), {})};
}

}  // namespace pk::compiler

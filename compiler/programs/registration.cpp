#include "compiler/programs/registration.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/utilities.hpp"
#include "compiler/programs/managed.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Before the program's own constructors, which may launch kernels.
constexpr int constructor_priority = 101;

// Our names never displace those of NVIDIA's runtime.
void redirect(Module& module, StringRef name, const Twine& ours) {
  Function* function = module.getFunction(name);
  if (function == nullptr || !function->isDeclaration()) return;
  function->replaceAllUsesWith(module.getOrInsertFunction(ours.str(), function->getFunctionType()).getCallee());
  function->eraseFromParent();
}

// A byte whose address is the same throughout an executable or a shared library, and unknown outside it.
GlobalVariable* marker(Module& module, const Twine& name, GlobalValue::LinkageTypes linkage, bool is_defined) {
  Type* byte = Type::getInt8Ty(module.getContext());
  auto* variable =
      new GlobalVariable(module, byte, true, linkage, is_defined ? ConstantInt::get(byte, 0) : nullptr, name);
  variable->setVisibility(GlobalValue::HiddenVisibility);
  return variable;
}

// A pk_embedded_code. Markers for the device's symbols follow it, so the host's linker reports one that is missing or
// defined twice, and takes an archive's member that only device code needs.
Constant* embed(Module& module, const std::string& code, const DeviceSymbols& symbols, bool is_relocatable) {
  LLVMContext& context = module.getContext();
  Constant* bytes = ConstantDataArray::getString(context, code, /*AddNull=*/false);
  auto* data = new GlobalVariable(module, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes, "__pk_code");
  data->setSection(".polykern_code");
  data->setAlignment(Align(1));
  std::vector<Constant*> fields{data, ConstantInt::get(Type::getInt64Ty(context), code.size()),
                                Constant::getNullValue(data->getType())};
  if (is_relocatable) fields.back() = marker(module, "__pk_link_group", GlobalValue::WeakAnyLinkage, true);
  for (const auto& [name, is_weak] : symbols.defined)
    marker(module, "__device__" + name, is_weak ? GlobalValue::WeakAnyLinkage : GlobalValue::ExternalLinkage, true);
  for (const std::string& name : symbols.needed)
    fields.push_back(marker(module, "__device__" + name, GlobalValue::ExternalLinkage, false));
  Constant* description = ConstantStruct::getAnon(fields);
  return new GlobalVariable(module, description->getType(), true, GlobalValue::InternalLinkage, description,
                            "__pk_embedded_code");
}

BasicBlock* start_function(Module& module, StringRef name) {
  LLVMContext& context = module.getContext();
  auto* type = FunctionType::get(Type::getVoidTy(context), false);
  return BasicBlock::Create(context, "", Function::Create(type, GlobalValue::InternalLinkage, name, module));
}

void register_kernel(Builder& builder, Value* code, const HostHandle& handle, bool is_relocatable) {
  // Each object launches its own instance of a template, which uses that object's variables.
  if (!is_relocatable && handle.object->hasLinkOnceLinkage()) {
    handle.object->setComdat(nullptr);
    handle.object->setLinkage(GlobalValue::InternalLinkage);
  }
  Value* name = builder.CreateGlobalString(handle.symbol);
  Value* null = Constant::getNullValue(builder.getPtrTy());
  call(builder, "pk___cudaRegisterFunction", builder.getInt32Ty(),
       {code, handle.object, name, name, builder.getInt32(UINT32_MAX), null, null, null, null, null});
  // A file that g++ compiles knows the kernel by its plain name, and not by that of Clang's stub.
  if (handle.object->hasExternalLinkage() && handle.object->getParent()->getNamedValue(handle.symbol) == nullptr)
    GlobalAlias::create(handle.symbol, handle.object)->setVisibility(handle.object->getVisibility());
}

void register_variable(Builder& builder, Value* code, const HostHandle& handle, bool is_relocatable) {
  auto& variable = *cast<GlobalVariable>(handle.object);
  const DataLayout& layout = variable.getDataLayout();
  Value* name = builder.CreateGlobalString(handle.symbol);
  Value* size = builder.getInt64(layout.getTypeAllocSize(variable.getValueType()));
  if (variable.getSection() != managed_section) {
    call(builder, "pk___cudaRegisterVar", builder.getVoidTy(),
         {code, &variable, name, name, builder.getInt32(0), size, builder.getInt32(handle.is_constant_memory ? 1 : 0),
          builder.getInt32(0)});
    return;
  }
  if (!is_relocatable) variable.setLinkage(GlobalValue::InternalLinkage);
  GlobalVariable* pointer = reach_through_pointer(variable);
  variable.setLinkage(GlobalValue::PrivateLinkage);
  variable.setComdat(nullptr);
  variable.setSection("");
  call(builder, "pk___cudaRegisterManagedVar", builder.getVoidTy(),
       {code, pointer, &variable, name, size, builder.getInt32(variable.getPointerAlignment(layout).value())});
}

}  // namespace

void register_device_code(const ClangPass& host, const SourceOptions& options, const std::string& code,
                          const DeviceSymbols& symbols) {
  Module& module = *host.module();
  redirect(module, "cudaLaunchKernel",
           options.has_stream_per_thread ? "pk_cudaLaunchKernel_ptsz" : "pk_cudaLaunchKernel");
  redirect(module, "__cudaPopCallConfiguration", "pk___cudaPopCallConfiguration");
  for (GlobalVariable* variable : managed_variables(module)) {
    if (!variable->isDeclaration()) continue;
    reach_through_pointer(*variable);
    variable->eraseFromParent();
  }
  if (code.empty()) return;

  Builder builder(start_function(module, "__pk_register_code"));
  auto* kept = new GlobalVariable(module, builder.getPtrTy(), false, GlobalValue::InternalLinkage,
                                  Constant::getNullValue(builder.getPtrTy()), "__pk_registered_code");
  Builder ending(start_function(module, "__pk_unregister_code"));
  call(ending, "pk___cudaUnregisterFatBinary", ending.getVoidTy(), {ending.CreateLoad(ending.getPtrTy(), kept)});
  ending.CreateRetVoid();

  Value* registered = call(builder, "pk___cudaRegisterFatBinary", builder.getPtrTy(),
                           {embed(module, code, symbols, options.is_relocatable)});
  builder.CreateStore(registered, kept);
  for (const HostHandle& handle : host.handles()) {
    if (isa<Function>(handle.object)) {
      register_kernel(builder, registered, handle, options.is_relocatable);
    } else {
      register_variable(builder, registered, handle, options.is_relocatable);
    }
  }
  call(builder, "pk___cudaRegisterFatBinaryEnd", builder.getVoidTy(), {registered});
  call(builder, "atexit", builder.getInt32Ty(), {ending.GetInsertBlock()->getParent()});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, builder.GetInsertBlock()->getParent(), constructor_priority);
}

}  // namespace pk::compiler

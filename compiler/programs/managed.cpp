#include "compiler/programs/managed.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/failure.hpp"
#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

using namespace llvm;

GlobalVariable* reach_through_pointer(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  auto* type = PointerType::getUnqual(module.getContext());
  auto* pointer = new GlobalVariable(module, type, false, variable.getLinkage(),
                                     variable.isDeclaration() ? nullptr : Constant::getNullValue(type), "", nullptr,
                                     GlobalValue::NotThreadLocal, variable.getAddressSpace(), true);
  pointer->takeName(&variable);
  pointer->setAlignment(Align(sizeof(void*)));
  pointer->setVisibility(variable.getVisibility());
  pointer->setDSOLocal(variable.isDSOLocal());

  removeFromUsedLists(module, [&](const Constant* used) { return used == &variable; });
  convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) {
      fail(module.getSourceFileName() + ": error: the address of the __managed__ variable `" +
           demangle(pointer->getName()) + "` is not a constant; take it inside a function");
    }
    auto* phi = dyn_cast<PHINode>(user);
    Builder builder(phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user);
    use.set(builder.CreateAddrSpaceCast(builder.CreateLoad(type, pointer), variable.getType()));
  }
  return pointer;
}

GlobalVariable* copy_to_host(GlobalVariable& variable, Module& host) {
  const DataLayout& layout = variable.getDataLayout();
  Constant* value = variable.getInitializer();
  std::vector<uint8_t> bytes(layout.getTypeAllocSize(value->getType()));
  for (size_t index = 0; index < bytes.size() && !value->isNullValue(); ++index) {
    const Constant* byte =
        ConstantFoldLoadFromConst(value, Type::getInt8Ty(variable.getContext()), APInt(64, index), layout);
    if (!isa_and_nonnull<ConstantInt, UndefValue>(byte)) {
      fail(host.getSourceFileName() + ": error: the __managed__ variable `" + demangle(variable.getName()) +
           "` starts with an address; assign that in a statement");
    }
    if (const auto* number = dyn_cast<ConstantInt>(byte)) bytes[index] = number->getZExtValue();
  }
  Constant* same = ConstantDataArray::get(host.getContext(), bytes);
  // An inline function's is in every object that uses the function.
  auto* copy = new GlobalVariable(host, same->getType(), false, GlobalValue::WeakAnyLinkage, same, variable.getName());
  copy->setVisibility(GlobalValue::HiddenVisibility);
  copy->setAlignment(variable.getPointerAlignment(layout));
  copy->setSection(managed_section);
  return copy;
}

std::vector<GlobalVariable*> managed_variables(Module& module) {
  std::vector<GlobalVariable*> found;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getSection() == managed_section) found.push_back(&variable);
  }
  return found;
}

}  // namespace pk::compiler

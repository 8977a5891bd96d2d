// @tile = addrspace(3) global undef   ->   @tile = external global, section "shared"
//
// As a declaration, a shared variable is safe from passes that take a thread for its only user.
#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

void flatten_address_spaces(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() == 0) continue;
    const bool shared = is_shared(&variable);
    // A length of 0 marks the dynamic one.
    Type* type = shared && variable.isDeclaration() ? ArrayType::get(Type::getInt8Ty(module.getContext()), 0)
                                                    : variable.getValueType();
    auto* flat = new GlobalVariable(
        module, type, variable.isConstant(), shared ? GlobalValue::ExternalLinkage : variable.getLinkage(),
        shared || variable.isDeclaration() ? nullptr : variable.getInitializer(), "", &variable,
        GlobalValue::NotThreadLocal, 0, !shared && variable.isExternallyInitialized());
    flat->takeName(&variable);
    flat->setAlignment(module.getDataLayout().getValueOrABITypeAlignment(variable.getAlign(), type));
    if (shared) flat->setSection(shared_section);
    variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(flat, variable.getType()));
    variable.eraseFromParent();
  }
}

}  // namespace pk::compiler

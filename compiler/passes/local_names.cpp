#include "compiler/passes/local_names.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral name_kind = "pk.name";

}  // namespace

void keep_local_names(Module& module) {
  LLVMContext& context = module.getContext();
  for (Function& function : module) {
    for (AllocaInst* local : all<AllocaInst>(function)) {
      // Only Clang's own temporaries have a dot in their names.
      if (local->getAllocatedType()->isAggregateType() && local->hasName() && !local->getName().contains('.'))
        local->setMetadata(name_kind, MDNode::get(context, MDString::get(context, local->getName())));
    }
  }
}

std::string describe(const AllocaInst& local) {
  const MDNode* name = local.getMetadata(name_kind);
  return name != nullptr ? "`" + cast<MDString>(name->getOperand(0))->getString().str() + "`" : "a temporary value";
}

const Instruction& declaration_of(const AllocaInst& local) {
  for (const User* user : local.users()) {
    const auto* marker = dyn_cast<LifetimeIntrinsic>(user);
    if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start) return *marker;
  }
  return local;
}

void LocalUse::add(AllocaInst& local) {
  const auto size_of = [](const AllocaInst& some) {
    return some.getAllocationSize(some.getDataLayout()).value_or(TypeSize::getZero()).getFixedValue();
  };
  size = SaturatingAdd(size, size_of(local));
  if (largest == nullptr || size_of(local) > size_of(*largest)) largest = &local;
}

void LocalUse::require_at_most(uint64_t most, const format::Kernel& kernel, const Twine& rule) const {
  if (size <= most) return;
  fail_at(declaration_of(*largest), "the local variables of " + kernel.names.front() + " take " + Twine(size) +
                                        " bytes in each thread, and the largest is " + describe(*largest) + "; " +
                                        rule);
}

}  // namespace pk::compiler

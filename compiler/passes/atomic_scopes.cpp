// atomicrmw add (__pk_in_scope(p, Scope::block)), 1   ->   atomicrmw add p, 1 syncscope("block")
//
// Clang has builtins that take a scope, but drops it for NVIDIA's target.
#include "compiler/passes/atomic_scopes.hpp"

namespace pk::compiler {

using namespace llvm;
using detail::Scope;

// The names are those of LLVM's code generator for NVIDIA.
SyncScope::ID identify(Scope scope, LLVMContext& context) {
  if (scope == Scope::system) return SyncScope::System;
  return context.getOrInsertSyncScopeID(scope == Scope::block ? "block" : "device");
}

void scope_atomics(Module& module) {
  for (CallInst* marker : calls_to(module, "__pk_in_scope")) {
    const SyncScope::ID scope = identify(static_cast<Scope>(constant_argument(*marker, 1)), module.getContext());
    for (User* user : marker->users()) {
      if (auto* access = cast<Instruction>(user); access->isAtomic()) setAtomicSyncScopeID(access, scope);
    }
    replace(marker, marker->getArgOperand(0));
  }
}

Scope scope_of(const Instruction& atomic) {
  for (const Scope scope : {Scope::block, Scope::device}) {
    if (getAtomicSyncScopeID(&atomic) == identify(scope, atomic.getContext())) return scope;
  }
  return Scope::system;
}

AtomicOrdering ordering_of(const Instruction& access) {
  if (const auto* load = dyn_cast<LoadInst>(&access)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&access)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) return update->getOrdering();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) return exchange->getMergedOrdering();
  return AtomicOrdering::NotAtomic;
}

bool is_compiler_fence(const Instruction& instruction) {
  return isa<FenceInst>(instruction) && getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread;
}

}  // namespace pk::compiler

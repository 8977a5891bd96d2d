// The threads for which an atomic access is atomic, and between which it orders memory.
#pragma once

#include <polykern/detail/scope.h>

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

// Gives each access through the result of __pk_in_scope that scope. All others keep the system's.
void scope_atomics(llvm::Module& module);

llvm::SyncScope::ID identify(detail::Scope scope, llvm::LLVMContext& context);
detail::Scope scope_of(const llvm::Instruction& atomic);
llvm::AtomicOrdering ordering_of(const llvm::Instruction& access);

// __atomic_signal_fence, which only holds back the optimiser.
bool is_compiler_fence(const llvm::Instruction& instruction);

}  // namespace pk::compiler

// What an atomic access asks for once expand_atomics has run, when compare-and-swap is a call.
#pragma once

#include "compiler/passes/atomic_scopes.hpp"

namespace pk::compiler {

struct Synchronization {
  detail::Scope scope;
  llvm::AtomicOrdering ordering;  // NotAtomic for any other instruction
};

Synchronization synchronization_of(const llvm::Instruction& instruction);

}  // namespace pk::compiler

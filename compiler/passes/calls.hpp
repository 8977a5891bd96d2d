// Which functions may call which, also through pointers.
#pragma once

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

using Functions = llvm::SetVector<llvm::Function*>;

// Those of the module's own functions that the call may reach.
llvm::SmallVector<llvm::Function*> possible_callees(llvm::CallInst& call);

// Every function from which one or more calls may lead to one of `callees`.
Functions possible_callers(const Functions& callees);

}  // namespace pk::compiler

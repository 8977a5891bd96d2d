// load @counter   ->   load (load @counter), for a __managed__ variable, on the host and on the device
//
// The runtime allocates the variable, and sets both pointers.
#pragma once

#include <llvm/IR/GlobalVariable.h>

namespace pk::compiler {

// The macro __managed__ puts a variable there.
inline constexpr llvm::StringLiteral managed_section = "__pk_managed";

// Gives the pointer, which takes over the variable's name and linkage. The variable is left without uses.
llvm::GlobalVariable* reach_through_pointer(llvm::GlobalVariable& variable);

// Defines a variable with the same first bytes in the host's module, which has another context.
llvm::GlobalVariable* copy_to_host(llvm::GlobalVariable& variable, llvm::Module& host);

// A snapshot, with the declarations too.
std::vector<llvm::GlobalVariable*> managed_variables(llvm::Module& module);

}  // namespace pk::compiler

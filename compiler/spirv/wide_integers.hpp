// Arithmetic on integers of more than 64 bits, held as 64-bit limbs from the lowest up. The top limb
// has just the bits that remain.
#pragma once

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

using Limbs = llvm::SmallVector<llvm::Value*, 4>;

// Turns division and remainder into loops of the other operations.
void expand_wide_divisions(llvm::Function& function);

// The limbs of an integer operation, comparison or conversion.
Limbs expand_wide(Builder& builder, llvm::Instruction& operation, const Limbs& left, const Limbs& right);

}  // namespace pk::compiler

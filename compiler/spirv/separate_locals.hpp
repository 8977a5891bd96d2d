// Which local variables can be arrays of 8- or 16-bit elements, apart from the words that hold all the others.
#pragma once

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

// The attribute of a kernel whose device has such integers. Other kernels get no such arrays.
inline constexpr llvm::StringLiteral has_narrow_types = "pk.has_narrow_types";

// Appends to `arrays`. For each pointer into one of them, the result has that array's position there.
llvm::DenseMap<const llvm::Value*, unsigned> separate_locals(llvm::Function& kernel, std::vector<LocalArray>& arrays);

}  // namespace pk::compiler

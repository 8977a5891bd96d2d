// Turns the matrix primitives (headers/polykern/detail/matrix.h) into each target's instructions.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// After the always-inline functions are inlined, and before the target's library is linked.
void lower_matrices(Program& program);

// On CUDA, after optimisation: tells each load and store which memory it accesses.
void narrow_matrix_pointers(llvm::Module& module);

// On the CPU and for SPIR-V, after optimisation: decides where a warp must meet around its loads and stores.
void settle_matrix_meetings(llvm::Function& function, const Target& target);

// On the CPU, once the kernels are cut into parts.
void define_matrix_scratch(llvm::Module& module);

// On Vulkan, after optimisation.
void join_products(llvm::Function& kernel, const Target& target);

// On Vulkan, a product is a call of the first: (the unit's number, the registers of A, B and C) to a handle. Calls of
// the second follow at once: (handle, number) to a register of the result. Both names end in the unit's number.
inline constexpr llvm::StringLiteral unit_product_prefix = "__pk_matrix_unit.product.";
inline constexpr llvm::StringLiteral unit_result_prefix = "__pk_matrix_unit.result.";

}  // namespace pk::compiler

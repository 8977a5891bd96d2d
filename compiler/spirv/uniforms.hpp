// Constant variables that a kernel reads through a uniform buffer. docs/kernel-abi.md says how it is bound.
#pragma once

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

inline constexpr uint64_t max_uniform_size = 64 << 10;
inline constexpr uint64_t uniform_alignment = 16;

// (address of the block of variables, bytes of constants at its start) to that address. Constants are reached from it.
inline constexpr llvm::StringLiteral constants_name = "pk.constants";

// An index to the element of one, two or four words. The number of words ends the name.
inline constexpr llvm::StringLiteral uniform_prefix = "pk.uniform.";

// Returns the size of the buffer, or 0 if the kernel needs none.
uint32_t read_constants_as_uniforms(llvm::Function& kernel);

}  // namespace pk::compiler

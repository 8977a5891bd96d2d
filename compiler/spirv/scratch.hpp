// Shared variables that a Vulkan device has no room for. They go into the buffer of move_locals_to_scratch.
#pragma once

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

// The first comes before the threads are scheduled, which stores their addresses.
void mark_movable_shared(llvm::Module& module, const Target& target);
void move_shared_to_scratch(llvm::Function& kernel, const Target& target);

// (size) to the address of the block's own memory of that size. A kernel calls it at most once.
inline constexpr llvm::StringLiteral block_scratch_name = "pk.block_scratch";

}  // namespace pk::compiler

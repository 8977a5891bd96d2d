// Atomics that many threads, or the host too, may apply to one word.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// Whether the kernel has an atomic update of the system's scope, and ends without another thread's help.
bool updates_system_memory_unaided(llvm::Function& kernel);

// Makes one compare-and-swap serve all the lanes that apply atomicInc or atomicDec to one word.
void combine_counters(llvm::Function& kernel, const Target& target);

}  // namespace pk::compiler

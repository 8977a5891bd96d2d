// The barrier among all blocks of a cooperative launch.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// It comes once faults have become returns, and adds calls of the target's library.
void lower_grid_sync(Program& program);

// Whether the address is of that barrier's own memory, at which a thread waits only for other blocks.
bool is_grid_state(const llvm::Value* address);

}  // namespace pk::compiler

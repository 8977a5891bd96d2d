// Blocks that wait for each other, as in CUB's look-back, where each reads what the blocks before it have published.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// On a device that does not promise progress, makes a wait for another block a fault once it has gone on for long.
void limit_waits(Program& program);

// Sets PK_KERNEL_WAITS, once all that a kernel polls with has been inlined.
void mark_waiting_kernels(Program& program);

// Leaves no atomic load or store of 16 bytes, which is what a block publishes a status and a `double` with.
void lower_wide_accesses(Program& program);

}  // namespace pk::compiler

// Calls through pointers, for targets that have none.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// The module must have no recursion by name. Afterwards it has none at all, and no function's address is taken.
void switch_on_pointers(Program& program);

}  // namespace pk::compiler

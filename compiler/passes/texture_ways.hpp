#pragma once

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

// Defines __pk_texture_way. It comes after inlining and SROA, and before anything numbers a kernel's sites.
void choose_texture_ways(Program& program, const Machine& machine);

}  // namespace pk::compiler

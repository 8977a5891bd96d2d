// What one PTX instruction does.
#pragma once

#include "compiler/ptx/operands.hpp"

namespace pk::compiler::ptx {

// Any but a branch, and without its guard.
void emit_instruction(const Statement& instruction, Operands& operands);

}  // namespace pk::compiler::ptx

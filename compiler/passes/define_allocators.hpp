// malloc, free, and the global operators new and delete, for a source that does not define its own.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

bool is_allocator(llvm::StringRef symbol);

void define_allocators(Program& program);

}  // namespace pk::compiler

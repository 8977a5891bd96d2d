#pragma once

#include <llvm/IR/LLVMContext.h>

#include "format/protocol.hpp"

namespace pk::compiler {

// Its errors end the run.
llvm::LLVMContext& make_context();

format::Reply compile(const format::Request& request);

}  // namespace pk::compiler

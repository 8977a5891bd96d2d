// Clang's options for one pass over a source of a whole program.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>

#include "compiler/frontend/files.hpp"
#include "compiler/programs/source_options.hpp"

namespace pk::compiler {

// A `cuda_arch` of 0 is the host's pass. `files` gets the header that comes before the source.
std::shared_ptr<clang::CompilerInvocation> make_invocation(const SourceOptions& options, uint32_t cuda_arch,
                                                           Files& files);

}  // namespace pk::compiler

// Clang's options for one source of a module.
#pragma once

#include <memory>

#include "compiler/frontend/files.hpp"
#include "compiler/program.hpp"

namespace clang {
class CompilerInvocation;
}

namespace pk::compiler {

std::shared_ptr<clang::CompilerInvocation> make_invocation(const Program& program, size_t source,
                                                           bool has_system_headers, Files& files);

}  // namespace pk::compiler

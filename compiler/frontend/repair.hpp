// Edits the compiler's copy of a source where Clang refuses what nvcc takes. Each says whether it
// changed anything. Nothing is built from text with errors: the caller parses it again.
#pragma once

#include "compiler/frontend/parse.hpp"

namespace pk::compiler {

// asm("mov.u32 %0, %laneid;")   ->   asm("mov.u32 %0, %%laneid;")
bool escape_register_names(const ParseResult& result, Files& files);

bool drop_stray_pragmas(const ParseResult& result, Files& files);

// Leaves out repeated typedefs, and each host declaration that uses a name which only host headers
// have, whose error it adds to `dropped_errors`. Device code that needed such a declaration fails the next time.
bool drop_host_declarations(const ParseResult& result, Files& files, std::string& dropped_errors);

}  // namespace pk::compiler

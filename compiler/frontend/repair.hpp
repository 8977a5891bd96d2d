// Edits the compiler's copy of a source where Clang refuses what nvcc takes. Each says whether it
// changed anything. Nothing is built from text with errors: the caller parses it again.
#pragma once

#include "compiler/frontend/parse.hpp"

namespace pk::compiler {

// asm("mov.u32 %0, %laneid;")   ->   asm("mov.u32 %0, %%laneid;")
bool escape_register_names(const ParseResult& result, Files& files);

bool drop_stray_pragmas(const ParseResult& result, Files& files);

// kernel << <grid, block>> >()   ->   kernel <<< grid, block>>> (), as formatters of C++ leave launches
bool join_launch_brackets(const ParseResult& result, Files& files);

// kernel<<<{2, 3}, 4>>>()   ->   kernel<<<dim3{2, 3}, 4>>>()
bool name_launch_shapes(const ParseResult& result, Files& files);

// typedef unsigned long long uint64_t;   replaces the built-in name, which is that of unsigned long.
bool accept_own_typedefs(const ParseResult& result, Repairs& repairs);

// Leaves out each host declaration that needs an absent header or another such declaration.
// Device code that could have used one fails the next time.
bool drop_host_declarations(const ParseResult& result, Files& files, Repairs& repairs);

}  // namespace pk::compiler

// One run of Clang over one source.
#pragma once

#include <llvm/IR/Module.h>

#include <set>
#include <string>
#include <vector>

#include "compiler/frontend/files.hpp"
#include "compiler/frontend/left_out.hpp"
#include "compiler/frontend/parse_result.hpp"
#include "compiler/program.hpp"

namespace clang {
class Diagnostic;
}  // namespace clang

namespace pk::compiler {

// Its place and its problem, without the text. It never is Problem::host_name.
ParseError locate_error(const clang::Diagnostic& diagnostic);

// What earlier parses have led to, besides edits of the files.
struct Repairs {
  std::vector<LeftOut> left_out;
  std::string errors;               // of the declarations that were left out
  std::set<Position> own_typedefs;  // the places of their names
  bool has_system_headers = false;
};

// Skips the bodies of host functions. On success it adds the kernels and variables to the image.
ParseResult parse(Program& program, size_t source, Files& files, const Repairs& repairs, llvm::LLVMContext& context);

}  // namespace pk::compiler

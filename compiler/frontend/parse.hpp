// One run of Clang over one source.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <string>
#include <vector>

#include "compiler/frontend/files.hpp"
#include "compiler/program.hpp"

namespace pk::compiler {

// A source gets one such variable for each instantiation, with its number appended.
inline constexpr llvm::StringLiteral instantiation_prefix = "__pk_instantiation_";

struct ParseError {
  std::string file;
  unsigned offset = 0;
  bool is_unknown_name = false;  // as host code gives, whose headers are absent
  bool is_bare_percent = false;  // in inline PTX; the place is where it is spelled
  std::string text;              // with its notes
};

struct ParseResult {
  std::unique_ptr<llvm::Module> module;  // null after errors
  std::vector<ParseError> errors;
  std::string warnings;
  // For each file, the offsets where it says __global__, __device__ and the like.
  std::map<std::string, std::vector<unsigned>> device_marks;
};

// Skips the bodies of host functions. On success it adds the kernels and variables to the image.
ParseResult parse(Program& program, size_t source, Files& files, llvm::LLVMContext& context);

}  // namespace pk::compiler

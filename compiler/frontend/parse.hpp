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

// The errors that repair.hpp can do something about.
enum class Problem : uint8_t {
  other,
  unknown_name,      // as host code gives, whose headers are absent
  repeated_typedef,  // of a built-in integer type, by another type of the same size and sign
  bare_percent,      // in inline PTX; the place is where it is spelled
  stray_pragma,      // #pragma unroll before something that is no loop
};

struct ParseError {
  std::string file;
  unsigned offset = 0;
  Problem problem = Problem::other;
  std::string text;  // with its notes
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

// One run of Clang over one source.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/frontend/files.hpp"
#include "compiler/frontend/left_out.hpp"
#include "compiler/program.hpp"

namespace clang {
class Diagnostic;
class SourceManager;
}  // namespace clang

namespace pk::compiler {

// The errors that repair.hpp can do something about.
enum class Problem : uint8_t {
  other,
  host_name,           // an unknown name that an absent header may have
  poisoned_name,       // see left_out.hpp
  doubtful_condition,  // see conditions.hpp
  failed_assertion,
  repeated_typedef,  // of a built-in integer type, by another type of the same size and sign
  bare_percent,      // in inline PTX; the place is where it is spelled
  stray_pragma,      // #pragma unroll before something that is no loop, twice, or with a count under 1
};

// A file and an offset in it. What a macro expands to is where the macro is used.
using Position = std::pair<std::string, unsigned>;
Position position(const clang::SourceManager& sources, clang::SourceLocation location);

struct ParseError {
  std::string file;
  unsigned offset = 0;
  Problem problem = Problem::other;
  std::string text;  // with its notes
  bool may_need_host_header = false;
  bool is_in_system_header = false;
  bool is_in_instantiation = false;  // one that the request asks for
};

// Its place and its problem, without the text. It never is Problem::host_name.
ParseError locate_error(const clang::Diagnostic& diagnostic);

struct ParseResult {
  std::unique_ptr<llvm::Module> module;  // null after errors
  std::vector<ParseError> errors;
  std::string warnings;
  // What the preprocessor made of the user's files, if there are errors.
  std::vector<Token> tokens;
  std::vector<std::string> files;
  std::map<Position, std::string> effects;     // each as a text that has the same one; see effects.hpp
  std::map<std::string, unsigned> inclusions;  // how often each file was read
};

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

// A source sees either Polykern's own headers alone, with stand-ins for the host's, or the system's as well.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
class PreprocessorOptions;
}  // namespace clang

namespace pk::compiler {

// Those of the g++ in PATH, in order. Empty where there is none.
const std::vector<std::string>& system_folders();

// Whether the file is an empty or a partial version of a header that the compiler brings in place of the real one.
bool is_stand_in(llvm::StringRef path);

// The text that gives a source the kernel language and CUDA's runtime beside the system's headers.
std::string prologue(const clang::PreprocessorOptions& options);

// Our headers know by __POLYKERN_NVCC__ that the system's are there. A source module's own files must not see it.
void hide_program_macro(clang::Preprocessor& preprocessor);

}  // namespace pk::compiler

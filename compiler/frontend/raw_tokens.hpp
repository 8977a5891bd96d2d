// The tokens of a text as it is written, before preprocessing.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace pk::compiler {

struct RawToken {
  llvm::StringRef text;        // a piece of the whole
  bool is_identifier = false;  // or a keyword
  bool in_directive = false;
};

// A zero byte must follow the text.
std::vector<RawToken> raw_tokens(llvm::StringRef text, size_t begin = 0, size_t end = llvm::StringRef::npos);

}  // namespace pk::compiler

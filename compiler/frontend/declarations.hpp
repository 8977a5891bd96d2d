// Finds declarations in text that does not compile, from its tokens alone.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace pk::compiler {

struct TextRange {
  unsigned begin;
  unsigned end;

  bool contains(unsigned offset) const { return begin <= offset && offset < end; }
};

// The declaration or member function around `offset`, unless it holds one of `device_marks`.
std::optional<TextRange> host_declaration_at(llvm::StringRef text, unsigned offset,
                                             llvm::ArrayRef<unsigned> device_marks);

// Turns its tokens into spaces. Lines, columns and preprocessor directives stay as they were.
void blank(std::string& text, TextRange range);

}  // namespace pk::compiler

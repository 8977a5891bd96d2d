// The text of one `asm` statement, as a tree.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pk::compiler::ptx {

// Thrown for what can't be translated. It is an error only if a kernel still reaches the statement once it is
// optimised.
struct Refusal {
  std::string reason;
};

[[noreturn]] inline void refuse(const llvm::Twine& reason) { throw Refusal{reason.str()}; }

struct Operand {
  enum class Kind : uint8_t { name, integer, real, operation, list, address };

  Kind kind;
  std::string text;   // a name, or an operator
  uint64_t bits = 0;  // of an integer, or of a float or a double
  bool is_single = false;
  std::vector<Operand> parts;
};

// An instruction's name, split at its dots.
struct Spelling {
  std::string text;
  std::vector<std::string> words;

  bool has(llvm::StringRef word) const;
  // Empty if it names fewer types.
  llvm::StringRef type(unsigned index) const;
};

// 0 for a word that is no type.
unsigned type_bits(llvm::StringRef word);

// In a pattern such as "add.sat?.s32|u32", each word is a choice, and `?` marks an optional one. The first word and the
// types must come in the pattern's order.
bool matches(llvm::StringRef pattern, const Spelling& spelling);

struct Statement {
  enum class Kind : uint8_t { instruction, label, registers, block };

  Kind kind;
  Spelling spelling;
  std::optional<Operand> guard;
  std::vector<Operand> operands;  // or the names that it declares
  std::vector<Statement> body;
  bool is_closed = false;  // a later `asm` statement may close a block
};

// A block. The operands of the `asm` statement are the names $0, $1 and so on.
Statement parse(llvm::StringRef text);

}  // namespace pk::compiler::ptx

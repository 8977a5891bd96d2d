// Reads and writes the operands of PTX instructions.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "compiler/ptx/instruction_library.hpp"
#include "compiler/target.hpp"

namespace pk::compiler::ptx {

struct LastingRegister {
  unsigned number;
  bool is_predicate;
};

// What all the statements of a module share.
struct Context {
  const Target& target;
  InstructionLibrary library;
  // The registers that one `asm` statement declares for later ones.
  llvm::StringMap<LastingRegister> lasting_registers;
};

// A number to the address of a 64-bit register that outlasts its `asm` statement. The carry flag is number 0.
inline constexpr llvm::StringLiteral lasting_register_name = "__pk_ptx_register";
inline constexpr llvm::StringLiteral exit_name = "__pk_ptx_exit";

// The low bits of `value`, padded with zeros. A predicate is whether any bit is set.
llvm::Value* as_type(Builder& builder, llvm::Value* value, llvm::Type* type);

class Operands {
 public:
  Operands(Context& context, Builder& builder) : context(context), builder(builder) {}

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  llvm::Value* declare(llvm::StringRef name, llvm::Type* type);
  void declare(const Statement& declaration, bool lasts);
  void alias(llvm::StringRef name, llvm::StringRef other) { scopes_.back()[name] = Register(scopes_.back()[other]); }

  // The elements of a vector, or the operand itself.
  std::vector<Operand> elements(const Operand& operand) const;

  bool is_predicate(const Operand& operand) const;

  // `is_signed` says how a selected byte or half, such as `a.b1`, is extended.
  llvm::Value* read(const Operand& operand, llvm::Type* type, bool is_signed = false);
  void write(const Operand& operand, llvm::Value* value);

  // An address in brackets as a generic pointer. `space` is PTX's word for it, or empty.
  llvm::Value* pointer(const Operand& operand, llvm::StringRef space);

  // Between generic pointers and the 32-bit addresses of shared memory.
  llvm::Value* to_shared(llvm::Value* pointer);
  llvm::Value* from_shared(llvm::Value* address);

  Context& context;
  Builder& builder;

 private:
  struct Register {
    llvm::Value* place = nullptr;
    llvm::Type* type = nullptr;
    unsigned element_count = 0;  // of a vector, whose elements are registers of their own
  };

  const Register* find(llvm::StringRef name) const;
  std::optional<Register> locate(llvm::StringRef name);
  llvm::Value* read_name(llvm::StringRef name, bool is_signed);
  llvm::Value* compute(const Operand& operation, llvm::Type* type);

  std::vector<llvm::StringMap<Register>> scopes_;
};

}  // namespace pk::compiler::ptx

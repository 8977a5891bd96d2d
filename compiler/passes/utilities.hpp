// Small helpers that many passes share.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace pk::compiler {

using Builder = llvm::IRBuilder<>;

// Clang's address spaces for nvptx64, which AMD's share.
inline constexpr unsigned global_space = 1;
inline constexpr unsigned shared_space = 3;
inline constexpr unsigned constant_space = 4;

// A snapshot, so that the caller may change the function as it goes.
template <class Kind = llvm::Instruction>
std::vector<Kind*> all(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

// Empty unless `value` is a direct call.
llvm::StringRef callee_name(const llvm::Value* value);
std::vector<llvm::CallInst*> calls_to(llvm::Function& function, llvm::StringRef name);
std::vector<llvm::CallInst*> calls_to(llvm::Module& module, llvm::StringRef name);
uint64_t constant_argument(const llvm::CallInst& call, unsigned index);

// These declare the function where the module lacks it. A pure one depends only on its arguments.
llvm::CallInst* call(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                     llvm::ArrayRef<llvm::Value*> arguments = {});
llvm::CallInst* call_pure(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments = {});

void replace(llvm::Instruction* old, llvm::Value* replacement);

// A function of another type that takes over the name and the body. The caller replaces the old
// one's arguments and erases it.
llvm::Function* move_body(llvm::Function& old, llvm::FunctionType* type);

// Every function and variable that `root` may use, itself included.
llvm::SetVector<llvm::GlobalObject*> reachable(llvm::GlobalObject& root);

struct SourceLine {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

// The innermost place in the user's own files.
SourceLine source_line(const llvm::Instruction& instruction);
[[noreturn]] void fail_at(const llvm::Instruction& instruction, const llvm::Twine& message);

// Keeps the line information only where the front end asked for tables of it.
void drop_lines_unless_wanted(llvm::Module& module);

// Without the line information.
std::string as_text(const llvm::Module& module);

}  // namespace pk::compiler

// An #if that tests a macro of an absent header may take the wrong branch. That is an error unless only
// host functions can tell.
#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/StringSet.h>

#include "compiler/frontend/declarations.hpp"
#include "compiler/frontend/host_names.hpp"

namespace pk::compiler {

// A place whose meaning hangs on `macro`: a whole conditional, or the use of a macro that one defines.
struct Doubt {
  clang::SourceLocation place;
  std::string macro;
  bool is_macro_use = false;
  bool holds_code = false;  // false for a conditional with directives alone
  bool holds_only_host_functions = false;
};

class Conditions : public clang::PPCallbacks {
 public:
  Conditions(clang::Preprocessor& preprocessor, const AbsentHeaders& absent, std::vector<Doubt>& doubts)
      : preprocessor_(preprocessor), absent_(absent), doubts_(doubts) {}

  void If(clang::SourceLocation place, clang::SourceRange condition, ConditionValueKind value) override;
  void Elif(clang::SourceLocation place, clang::SourceRange condition, ConditionValueKind value,
            clang::SourceLocation start) override;
  void Ifdef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Ifndef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Endif(clang::SourceLocation place, clang::SourceLocation start) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange range,
                    const clang::MacroArgs* arguments) override;

 private:
  void test_condition(clang::SourceLocation start, clang::SourceLocation place);
  void test_name(clang::SourceLocation start, llvm::StringRef name, llvm::StringSet<>& seen);

  clang::Preprocessor& preprocessor_;
  const AbsentHeaders& absent_;
  std::vector<Doubt>& doubts_;
  llvm::DenseMap<clang::SourceLocation, std::string> open_;  // by where each conditional starts
  llvm::StringMap<std::string> derived_;                     // the macros that those define, and their causes
};

// Whether device code may mean something else for it. `next` is the number of the token at or after its place.
bool can_reach_device_code(const Doubt& doubt, size_t next, llvm::ArrayRef<Declaration> declarations);

}  // namespace pk::compiler

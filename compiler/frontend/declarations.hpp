// Finds declarations in text that does not compile, from its tokens alone.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pk::compiler {

// A token after preprocessing. All those of one macro's use have the place of that use.
struct Token {
  std::string text;
  bool is_identifier = false;
  unsigned file = 0;
  unsigned begin = 0;
  unsigned end = 0;
};

// The text of the token for a _Pragma that changes layouts.
inline constexpr llvm::StringLiteral packing_pragma = "_Pragma";

// What stands for the names that no identifier spells.
inline constexpr llvm::StringLiteral constructor_name = "a constructor";
inline constexpr llvm::StringLiteral conversion_name = "a conversion";
inline constexpr llvm::StringLiteral deduction_guide_name = "a deduction guide";
inline constexpr llvm::StringLiteral unnamed_class_name = "an unnamed class";

// The name of the operator with this spelling. Comparisons share one, as C++ rewrites one into another.
std::string operator_name(llvm::StringRef spelling);

// A name that a declaration gives a meaning to.
struct DeclaredName {
  enum class Kind : uint8_t {
    host_function,  // which device code can't call
    function,       // constexpr, or a template's specialization
    class_type,
    class_specialization,
    other,
  };

  std::string name;
  std::string scope;  // the innermost class or namespace; empty for the global one
  Kind kind = Kind::other;
  bool is_member = false;
  bool is_friend = false;
  bool has_default_arguments = false;
  std::vector<Token> arguments;  // what a specialization is for, with the brackets
  std::vector<Token> parameters;
};

struct Declaration {
  size_t begin = 0;  // these two count tokens
  size_t end = 0;
  std::optional<size_t> parent;  // the class that it is a member of
  std::vector<DeclaredName> names;
  bool must_stay = false;           // it says __device__ or the like, or has effects that its names don't tell
  bool shapes_parent = false;       // it decides its class's layout, or device code may call it unseen
  std::string full_specialization;  // the class, if it defines one such as `S<int>`
};

// Those of namespaces and of classes, each class before its members.
std::vector<Declaration> find_declarations(llvm::ArrayRef<Token> tokens);

bool has_device_mark(llvm::ArrayRef<Token> tokens);

}  // namespace pk::compiler

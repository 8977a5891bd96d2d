#include "compiler/frontend/absent_classes.hpp"

#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

using Words = std::initializer_list<llvm::StringRef>;

bool is(llvm::StringRef text, Words words) { return llvm::is_contained(words, text); }

bool converts_from_built_in_type(llvm::StringRef name) {
  return is(name,
            {"any", "atomic", "bitset", "complex", "function", "shared_ptr", "string", "string_view", "unique_ptr"});
}

// Most classes of the absent standard headers have their header's name.
bool is_standard_class(llvm::StringRef name) {
  return find_resource("host/" + name.str()) || name.ends_with("stream") || converts_from_built_in_type(name);
}

// Whether an item of a list in brackets, before any with a default, is such a class, or points or refers to one.
bool has_item(llvm::ArrayRef<Token> list, llvm::function_ref<bool(llvm::StringRef name, bool in_std)> is_wanted) {
  ptrdiff_t depth = 0;
  bool found = false;
  for (size_t index = 0; index < list.size(); ++index) {
    const llvm::StringRef text = list[index].text;
    if (is(text, {"<", "(", "[", "{"})) ++depth;
    if (is(text, {">", ">>", ">>>", ")", "]", "}"})) depth -= std::ssize(text);
    if (depth > 1) continue;
    if (text == "=") return false;
    if (found && (text == "," || depth <= 0)) return true;
    if (text == "::") found = false;
    if (!list[index].is_identifier) continue;
    // A parameter's own name follows its type.
    const llvm::StringRef previous = list[index - 1].text;
    if (is(previous, {"<", "(", ",", "::"}) || (previous == "const" && is(list[index - 2].text, {"<", "(", ","}))) {
      found = is_wanted(text, previous == "::" && list[index - 2].text == "std");
    }
  }
  return false;
}

}  // namespace

bool AbsentClasses::rule_out_match(const DeclaredName& name) const {
  return has_item(name.arguments, [&](llvm::StringRef item, bool in_std) {
    return in_std ? is_standard_class(item)
                  : !remaining.contains(item) && (left_out.contains(item) || is_standard_class(item));
  });
}

bool AbsentClasses::rule_out_call(const DeclaredName& name) const {
  return has_item(name.parameters, [&](llvm::StringRef item, bool in_std) {
    return (in_std || !remaining.contains(item)) && is_standard_class(item) && !converts_from_built_in_type(item);
  });
}

}  // namespace pk::compiler

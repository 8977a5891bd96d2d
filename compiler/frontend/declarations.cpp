#include "compiler/frontend/declarations.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace pk::compiler {
namespace {

using Kind = DeclaredName::Kind;
using Words = std::initializer_list<llvm::StringRef>;

struct Scope {
  std::string name;
  std::string namespace_name;
  std::optional<size_t> owner;  // a class's declaration
};

// What has been read of one declaration.
struct Reading {
  bool says(Words wanted) const {
    return llvm::any_of(wanted, [&](llvm::StringRef word) { return llvm::is_contained(words, word); });
  }

  Scope scope;
  size_t index = 0;
  std::vector<llvm::StringRef> words;  // the keywords and signs outside all brackets
  std::string qualifier;
  std::string type_name;  // of the class or enumeration that it defines
  bool is_full_specialization = false;
  bool is_instantiation = false;
  bool has_parameters = false;
  bool has_object = false;
};

class Splitter {
 public:
  explicit Splitter(llvm::ArrayRef<Token> tokens) : tokens_(tokens), closers_(tokens.size(), tokens.size()) {
    std::vector<size_t> open;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (opens(at)) open.push_back(at);
      if (!is(at, {")", "]", "}"}) || open.empty()) continue;
      closers_[open.back()] = at;
      open.pop_back();
    }
  }

  std::vector<Declaration> run() && {
    split(0, tokens_.size(), {});
    return std::move(found_);
  }

 private:
  llvm::StringRef text(size_t at) const { return at < tokens_.size() ? llvm::StringRef(tokens_[at].text) : ";"; }
  bool is(size_t at, Words words) const { return llvm::is_contained(words, text(at)); }
  bool is_identifier(size_t at) const { return at < tokens_.size() && tokens_[at].is_identifier; }
  bool opens(size_t at) const { return is(at, {"(", "[", "{"}); }
  size_t after(size_t at) const { return std::min((opens(at) ? closers_[at] : at) + 1, tokens_.size()); }
  llvm::ArrayRef<Token> slice(size_t begin, size_t end) const { return tokens_.slice(begin, end - begin); }

  // Stays at `start` unless template arguments begin there.
  size_t after_angles(size_t start) const {
    if (text(start) != "<") return start;
    ptrdiff_t depth = 0;
    for (size_t at = start; !is(at, {";", ")", "}"}); at = after(at)) {
      if (text(at) == "<" && (at == start || is_identifier(at - 1) || text(at - 1) == "template")) ++depth;
      if (is(at, {">", ">>", ">>>"})) depth -= std::ssize(text(at));
      if (depth <= 0) return at + 1;
    }
    return start;
  }

  size_t after_attributes(size_t at) const {
    for (;;) {
      if (is(at, {"__attribute__", "alignas", "asm"}) && text(at + 1) == "(") {
        at = after(at + 1);
      } else if (text(at) == "[" && text(at + 1) == "[") {
        at = after(at);
      } else {
        return at;
      }
    }
  }

  size_t find(size_t at, size_t end, Words stops) const {
    while (at < end && !is(at, stops)) at = is_identifier(at) ? after_angles(at + 1) : after(at);
    return std::min(at, end);
  }

  void split(size_t at, size_t end, const Scope& scope) {
    while (at < end) {
      const size_t stop = find(at, end, {"{", ";", "=", "}"});
      const bool is_namespace = text(at + (text(at) == "inline" ? 1 : 0)) == "namespace";
      if (text(stop) == "{" && (is_namespace || (text(at) == "extern" && stop == at + 2))) {
        // Lookups see through unnamed and inline namespaces.
        Scope inner = scope;
        for (size_t name = at; text(at) == "namespace" && name < stop; name = after(name)) {
          if (is_identifier(name) && text(name - 1) != "inline") inner.name = inner.namespace_name = text(name);
        }
        split(stop + 1, closers_[stop], inner);
        at = after(stop);
      } else if (is(at, {"public", "protected", "private", ":", ";", "}", packing_pragma})) {
        ++at;
      } else {
        at = take(at, end, scope);
      }
    }
  }

  size_t take(size_t begin, size_t end, const Scope& scope) {
    Reading reading{.scope = scope, .index = found_.size()};
    found_.push_back({.begin = begin, .parent = scope.owner});
    size_t at = begin;
    bool has_body = false;
    while (at < end && text(at) != ";" && !has_body) {
      if (reading.has_parameters && text(at) == "{") {
        at = after(at);
        // Other braces may come first: a member's initial value, or a requirement.
        has_body = !is(at, {"{", ",", "catch", "&&", "||", "..."});
      } else {
        at = read(at, end, reading);
      }
    }
    Declaration& declaration = found_[reading.index];
    declaration.end = std::min(has_body ? at : at + 1, end);
    const llvm::ArrayRef<Token> own = slice(begin, declaration.end);
    declaration.must_stay = has_device_mark(own) || (text(begin) == "using" && text(begin + 1) == "enum") ||
                            llvm::any_of(own, [](const Token& token) { return token.text == packing_pragma; });
    const bool is_field = reading.has_object || (declaration.names.empty() && !reading.has_parameters);
    declaration.shapes_parent |= reading.says({"virtual", "override", "final", "~"}) ||
                                 (is_field && !reading.says({"static", "typedef", "using", "friend", "static_assert"}));
    if (reading.is_instantiation) declaration.names.clear();
    return declaration.end;
  }

  // Reads one part of a declaration, and gives the start of the next.
  size_t read(size_t at, size_t end, Reading& reading) {
    if (const size_t next = after_attributes(at); next != at) return next;
    if (is(at, {"decltype", "typeof", "noexcept", "explicit", "requires"}) && text(at + 1) == "(") return after(at + 1);
    if (text(at) == "template") {
      reading.is_full_specialization |= text(at + 1) == "<" && text(at + 2) == ">";
      reading.is_instantiation |= text(at + 1) != "<" && reading.qualifier.empty();
      return after_angles(at + 1);
    }
    if (text(at) == "=") return find(at, end, {",", ";"});
    if (text(at) == "," && !reading.says({":"})) reading.has_parameters = false;
    if (reading.has_parameters) {
      if (is(at, {":", "override", "final"})) reading.words.push_back(text(at));
      return is_identifier(at) ? after_angles(at + 1) : after(at);
    }
    if (text(at) == "operator") return read_operator(at, end, reading);
    if (text(at) == ":") return find(at, end, {"{", ",", ";"});
    if (text(at) == "{") return read_braces(at, reading);
    if (is_nested_declarator(at) || (text(at) == "[" && reading.says({"auto"}))) {
      // `(*name)(int)`, or the names of a structured binding.
      for (size_t inner = at + 1; inner < closers_[at]; inner = after(inner)) {
        if (is_identifier(inner) && text(inner + 1) != "::") add(reading, text(inner), Kind::other);
      }
      reading.has_object = true;
    }
    if (is_identifier(at)) return read_name(at, end, reading);
    reading.words.push_back(text(at));
    return after(at);
  }

  bool is_nested_declarator(size_t at) const {
    return text(at) == "(" && is(after(at), {"(", "["}) && after_attributes(after(at)) == after(at);
  }

  size_t read_name(size_t at, size_t end, Reading& reading) {
    const size_t name_end = after_angles(at + 1);
    const size_t next = after_attributes(name_end);
    if (text(next) == "::") {
      reading.qualifier = text(at);
      return next + 1;
    }
    if (!is(next, {"(", "[", "=", ";", ",", "{", ":", "final"}) || is_nested_declarator(next)) {
      reading.qualifier.clear();
      return next;
    }
    const llvm::ArrayRef<Token> arguments = slice(at + 1, name_end);
    if (text(next) == "(" && !reading.says({"typedef"})) return read_function(text(at).str(), arguments, next, reading);
    const llvm::StringRef last = reading.words.empty() ? "" : reading.words.back();
    const bool names_type = llvm::is_contained({"struct", "class", "union", "enum"}, last) &&
                            (text(next) != "=" && text(next) != "[" && text(next) != ",") &&
                            !(is_identifier(at - 1) || text(at - 1) == "}");
    if (!names_type) {
      reading.has_object = true;
      // Whatever a using-declaration brings from a host header joins the overloads that are there.
      const bool is_import = reading.says({"using"}) && text(next) != "=";
      if (is_import) reading.qualifier.clear();
      if (!is_import || !reading.says({"namespace"})) {
        add(reading, text(at), is_import ? Kind::host_function : Kind::other, arguments);
      }
      return next;
    }
    reading.type_name = text(at);
    if (reading.is_full_specialization && !arguments.empty() && !reading.scope.owner) {
      std::string& spelling = found_[reading.index].full_specialization;
      size_t start = at;
      while (text(start - 1) == "::" && is_identifier(start - 2)) start -= 2;
      for (const Token& token : slice(start, name_end)) spelling += token.text + " ";
    }
    if (!reading.says({"friend"})) {
      add(reading, text(at), arguments.empty() ? Kind::class_type : Kind::class_specialization, arguments);
    }
    return find(next, end, {"{", ";"});
  }

  size_t read_operator(size_t at, size_t end, Reading& reading) {
    const size_t parameters = find(after(at + 1), end, {"(", ";"});
    const bool is_conversion = is_identifier(at + 1) || text(at + 1) == "::" ||
                               (llvm::isAlpha(text(at + 1).front()) && !is(at + 1, {"new", "delete"}));
    std::string spelling = text(at + 1).str();
    if (opens(at + 1)) spelling += text(at + 2);
    if (text(parameters) != "(") return parameters;
    return read_function(is_conversion ? conversion_name.str() : operator_name(spelling), {}, parameters, reading);
  }

  size_t read_function(std::string name, llvm::ArrayRef<Token> arguments, size_t parameters, Reading& reading) {
    reading.has_parameters = true;
    const size_t next = after(parameters);
    const bool has_defaults = find(parameters + 1, next, {"="}) != next;
    if (text(next) == "->" && !reading.says({"auto"})) {
      found_[reading.index].names.push_back({.name = deduction_guide_name.str(), .scope = name});
      return next;
    }
    if (reading.scope.owner && name == reading.scope.name) name = constructor_name;
    if (name == constructor_name || name == operator_name("=")) {
      const size_t first_end = find(parameters + 1, next, {","});
      const size_t type = parameters + (text(parameters + 1) == "const" ? 2 : 1);
      found_[reading.index].shapes_parent |= text(type) == reading.scope.name && (first_end == next || has_defaults);
    }
    const bool is_constant = reading.says({"constexpr", "consteval"});
    const bool is_implicit = !is_identifier(parameters - 1) || name == constructor_name || name == conversion_name ||
                             llvm::is_contained({"begin", "end"}, name);
    found_[reading.index].shapes_parent |= is_constant && is_implicit && !reading.says({"friend"});
    const bool is_for_host = !is_constant && !reading.is_full_specialization;
    if (reading.is_full_specialization && arguments.empty() && reading.qualifier.empty()) {
      arguments = slice(parameters, next);
    }
    if (DeclaredName* added = add(reading, name, is_for_host ? Kind::host_function : Kind::function, arguments)) {
      added->has_default_arguments = has_defaults;
      added->parameters = slice(parameters, next).vec();
    }
    return next;
  }

  size_t read_braces(size_t at, Reading& reading) {
    if (reading.has_object) return after(at);
    if (reading.says({"enum"})) {
      for (size_t name = at + 1; !reading.says({"class", "struct"}) && name < closers_[at];
           name = find(name, closers_[at], {","}) + 1) {
        add(reading, text(name), Kind::other);
      }
    } else if (reading.says({"struct", "class", "union"})) {
      const size_t first = found_.size();
      split(at + 1, closers_[at],
            {reading.type_name.empty() ? unnamed_class_name.str() : reading.type_name, reading.scope.namespace_name,
             reading.index});
      // The members of an anonymous union belong to the scope around it.
      if (reading.type_name.empty() && text(after(at)) == ";") {
        reading.has_object = true;
        for (const Declaration& member : llvm::drop_begin(found_, first)) {
          for (const DeclaredName& name : member.names) add(reading, name.name, Kind::other);
        }
      }
    }
    return after(at);
  }

  DeclaredName* add(Reading& reading, llvm::StringRef name, Kind kind, llvm::ArrayRef<Token> arguments = {}) {
    const std::string qualifier = std::exchange(reading.qualifier, {});
    // A qualified name was declared before, and is an error to use without its definition.
    if (!qualifier.empty() && !reading.is_full_specialization && arguments.empty()) return nullptr;
    const bool is_friend = reading.says({"friend"});
    const std::string& scope = is_friend ? reading.scope.namespace_name : reading.scope.name;
    return &found_[reading.index].names.emplace_back(DeclaredName{.name = name.str(),
                                                                  .scope = qualifier.empty() ? scope : qualifier,
                                                                  .kind = kind,
                                                                  .is_member = reading.scope.owner && !is_friend,
                                                                  .is_friend = is_friend,
                                                                  .arguments = arguments.vec()});
  }

  llvm::ArrayRef<Token> tokens_;
  std::vector<size_t> closers_;
  std::vector<Declaration> found_;
};

}  // namespace

std::string operator_name(llvm::StringRef spelling) {
  return llvm::is_contained({"==", "!=", "<", ">", "<=", ">=", "<=>"}, spelling) ? "a comparison"
                                                                                 : "operator" + spelling.str();
}

std::vector<Declaration> find_declarations(llvm::ArrayRef<Token> tokens) { return Splitter(tokens).run(); }

bool has_device_mark(llvm::ArrayRef<Token> tokens) {
  for (; tokens.size() > 3; tokens = tokens.drop_front()) {
    if (tokens[0].text == "__attribute__" &&
        llvm::is_contained({"global", "device", "constant", "shared"}, llvm::StringRef(tokens[3].text)))
      return true;
  }
  return false;
}

}  // namespace pk::compiler

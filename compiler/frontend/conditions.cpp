#include "compiler/frontend/conditions.hpp"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/frontend/raw_tokens.hpp"
#include "compiler/frontend/system_headers.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

std::vector<RawToken> tokens_between(const clang::SourceManager& sources, clang::SourceLocation begin, size_t end) {
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const llvm::StringRef text = sources.getBufferData(file);
  return raw_tokens(text, text.rfind('#', offset), end);
}

bool is_host_function(const Declaration& declaration) {
  return !declaration.must_stay && !declaration.shapes_parent &&
         llvm::all_of(declaration.names,
                      [](const DeclaredName& name) { return name.kind == DeclaredName::Kind::host_function; });
}

std::string macro_cause(llvm::StringRef macro) {
  return ("the macro " + macro +
          ", which a host header that counts as empty may define; pass its value as a define, or #undef it")
      .str();
}

// #ifndef NAME, and then #define NAME with no value.
bool is_include_guard(const clang::SourceManager& sources, clang::SourceLocation start) {
  constexpr size_t reach = 1024;
  const std::vector<RawToken> tokens = tokens_between(sources, start, sources.getFileOffset(start) + reach);
  return tokens.size() > 5 && tokens[4].text == "define" && tokens[5].text == tokens[2].text &&
         (tokens.size() == 6 || tokens[6].text == "#" || !tokens[6].in_directive);
}

// Whether the directive that begins so changes the code after it in ways that no macro's name tells.
bool has_wide_effect(llvm::ArrayRef<RawToken> directive) {
  if (directive.size() < 3) return false;
  if (directive[1].text == "pragma") {
    return llvm::is_contained({"pack", "push_macro", "pop_macro", "once", "STDC", "clang"}, directive[2].text);
  }
  if (directive[1].text != "include") return false;
  const llvm::StringRef line = llvm::StringRef(directive[2].text.data()).split('\n').first;
  const std::string header = line.drop_front().split('>').first.str();
  return !line.starts_with("<") || !(find_resource("host/" + header) || find_resource("include/" + header));
}

}  // namespace

bool Conditions::is_users(clang::SourceLocation place) const {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  return !sources.isInSystemHeader(place) && !sources.isInPredefinedFile(place);
}

bool Conditions::is_absent(llvm::StringRef macro) const {
  return !preprocessor_.isMacroDefined(macro) && !undefined_.contains(macro) &&
         (absent_.lists(macro) || absent_.may_have(macro));
}

void Conditions::InclusionDirective(clang::SourceLocation place, const clang::Token& /*directive*/,
                                    llvm::StringRef name, bool /*angled*/, clang::CharSourceRange /*range*/,
                                    clang::OptionalFileEntryRef file, llvm::StringRef /*folder*/,
                                    llvm::StringRef /*relative*/, const clang::Module* /*module*/, bool /*imported*/,
                                    clang::SrcMgr::CharacteristicKind /*kind*/) {
  if (!file || !is_users(place) || !is_stand_in(file->getName()) || !absent_.add(name)) return;
  AbsentMacros added;
  added.add(name);
  for (const llvm::StringRef macro : defined_.keys()) {
    if (added.replaces(macro)) derived_.try_emplace(macro, macro_cause(macro));
  }
  for (auto& entry : llvm::make_early_inc_range(undefined_)) {
    if (added.replaces(entry.getKey()) || added.may_have(entry.getKey())) undefined_.erase(entry.getKey());
  }
}

void Conditions::HasInclude(clang::SourceLocation place, llvm::StringRef name, bool /*angled*/,
                            clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind /*kind*/) {
  if (!is_users(place) || (file && !(is_stand_in(file->getName()) && AbsentMacros::is_librarys_header(name)))) return;
  const bool system_has_it = llvm::any_of(system_folders(), [&](const std::string& folder) {
    return preprocessor_.getFileManager().getOptionalFileRef(folder + "/" + name.str()).has_value();
  });
  if (system_has_it != file.has_value()) {
    cause_ = ("whether the host header " + name + " exists; test a define of your own instead").str();
  }
}

void Conditions::test_name(llvm::StringRef name) {
  if (!cause_.empty()) return;
  if (const auto derived = derived_.find(name); derived != derived_.end()) {
    cause_ = derived->second;
  } else if (is_absent(name)) {
    cause_ = macro_cause(name);
  }
}

void Conditions::end_condition(clang::SourceLocation place) {
  if (!open_.empty() && open_.back().empty() && is_users(place)) open_.back() = cause_;
  cause_.clear();
}

void Conditions::If(clang::SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind /*value*/) {
  open_.emplace_back();
  end_condition(place);
}

void Conditions::Elif(clang::SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind /*value*/,
                      clang::SourceLocation /*start*/) {
  end_condition(place);
}

void Conditions::Ifdef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) {
  open_.emplace_back();
  Elifdef(place, name, macro);
}

void Conditions::Ifndef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) {
  Ifdef(place, name, macro);
  // A source's guard may well begin with a library's prefix.
  const llvm::StringRef tested = name.getIdentifierInfo()->getName();
  if (!open_.back().empty() && !absent_.lists(tested) && !derived_.contains(tested) &&
      is_include_guard(preprocessor_.getSourceManager(), place))
    open_.back().clear();
}

void Conditions::Elifdef(clang::SourceLocation place, const clang::Token& name,
                         const clang::MacroDefinition& /*macro*/) {
  if (is_users(place)) test_name(name.getIdentifierInfo()->getName());
  end_condition(place);
}

void Conditions::Elifndef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) {
  Elifdef(place, name, macro);
}

void Conditions::Endif(clang::SourceLocation place, clang::SourceLocation start) {
  if (open_.empty()) return;
  if (!open_.back().empty()) doubt_conditional(start, place, open_.back());
  open_.pop_back();
}

void Conditions::doubt_conditional(clang::SourceLocation start, clang::SourceLocation end, const std::string& cause) {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  const std::vector<RawToken> tokens = tokens_between(sources, start, sources.getFileOffset(end));
  std::vector<Token> code;
  bool is_marked = false;
  llvm::StringRef previous;
  for (const auto& [index, token] : llvm::enumerate(tokens)) {
    if (!token.in_directive) {
      const bool is_keyword =
          token.is_identifier && preprocessor_.getIdentifierInfo(token.text)->isKeyword(preprocessor_.getLangOpts());
      code.push_back({token.text.str(), token.is_identifier && !is_keyword});
      is_marked |= llvm::is_contained({"__global__", "__device__", "__constant__", "__shared__"}, token.text);
    } else if (previous == "define" || previous == "undef") {
      derived_.try_emplace(token.text, cause);
    } else if (token.text == "#") {
      is_marked |= has_wide_effect(llvm::ArrayRef(tokens).drop_front(index));
    }
    previous = token.text;
  }
  // The branch that was skipped may use it through any macro.
  if (!code.empty()) derived_.try_emplace("__COUNTER__", cause);
  doubts_.push_back({start, cause, false, is_marked || !code.empty(),
                     !is_marked && llvm::all_of(find_declarations(code), is_host_function)});
}

void Conditions::MacroDefined(const clang::Token& name, const clang::MacroDirective* /*macro*/) {
  if (is_users(name.getLocation())) defined_.insert(name.getIdentifierInfo()->getName());
}

void Conditions::MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                                const clang::MacroDirective* /*directive*/) {
  if (!is_users(name.getLocation())) return;
  const llvm::StringRef macro = name.getIdentifierInfo()->getName();
  defined_.erase(macro);
  derived_.erase(macro);
  undefined_.insert(macro);
}

void Conditions::MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange range,
                              const clang::MacroArgs* arguments) {
  const auto doubt = [&](const std::string& cause) {
    if (preprocessor_.isParsingIfOrElifDirective()) {
      cause_ = cause;
    } else {
      doubts_.push_back({range.getBegin(), cause, true, true, false});
    }
  };
  if (const auto derived = derived_.find(name.getIdentifierInfo()->getName()); derived != derived_.end())
    return doubt(derived->second);

  // Elsewhere an absent macro is an unknown name, but # and ## would take its name for its value.
  const auto spells = [](const clang::Token& token) { return token.isOneOf(clang::tok::hash, clang::tok::hashhash); };
  const clang::MacroInfo& definition = *macro.getMacroInfo();
  if (arguments == nullptr || llvm::none_of(definition.tokens(), spells) || !is_users(range.getBegin())) return;
  for (unsigned index = 0; index < arguments->getNumMacroArguments(); ++index) {
    for (const clang::Token* token = arguments->getUnexpArgument(index); token->isNot(clang::tok::eof); ++token) {
      // Only an argument that another macro passed on can have been expanded.
      if (token->is(clang::tok::identifier) && token->getLocation().isMacroID() &&
          is_absent(token->getIdentifierInfo()->getName()))
        return doubt(macro_cause(token->getIdentifierInfo()->getName()));
    }
  }
}

bool can_reach_device_code(const Doubt& doubt, size_t next, llvm::ArrayRef<Declaration> declarations) {
  if (!doubt.holds_code) return false;
  const auto innermost = llvm::find_if(llvm::reverse(declarations), [&](const Declaration& declaration) {
    return declaration.begin < next + (doubt.is_macro_use ? 1 : 0) && next < declaration.end;
  });
  if (innermost == declarations.rend()) return !doubt.holds_only_host_functions;
  const bool is_between_members = llvm::any_of(
      innermost->names, [](const DeclaredName& name) { return name.kind == DeclaredName::Kind::class_type; });
  return is_between_members ? !doubt.holds_only_host_functions : !is_host_function(*innermost);
}

}  // namespace pk::compiler

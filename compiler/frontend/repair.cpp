#include "compiler/frontend/repair.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <set>

#include "compiler/frontend/raw_tokens.hpp"
#include "compiler/frontend/reflect.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

bool is_in_users_file(const ParseError& error) { return !error.file.empty() && !error.file.starts_with(resource_root); }

llvm::StringRef read(Files& files, const std::string& name) { return (*files.getBufferForFile(name))->getBuffer(); }

// Whether the directive that begins so is about the statements beside it. Without them, it would be about the file.
bool belongs_to_statements(llvm::ArrayRef<RawToken> directive) {
  if (directive.size() < 3 || directive[1].text != "pragma") return false;
  const llvm::StringRef name = directive[directive[2].text == "clang" && directive.size() > 3 ? 3 : 2].text;
  return llvm::is_contained({"STDC", "float_control", "fp", "loop", "unroll", "nounroll"}, name);
}

// Turns the tokens in each range of offsets into spaces. Lines, columns and the other directives stay.
void blank(std::string& text, const std::map<unsigned, unsigned>& ranges) {
  const std::string original = text;
  const std::vector<RawToken> tokens = raw_tokens(original);
  bool directive_goes = false;
  for (const auto& [index, token] : llvm::enumerate(tokens)) {
    const auto begin = static_cast<unsigned>(token.text.data() - original.data());
    const auto later = ranges.upper_bound(begin);
    if (token.text == "#") directive_goes = belongs_to_statements(llvm::ArrayRef(tokens).drop_front(index));
    if ((token.in_directive && !directive_goes) || later == ranges.begin() || std::prev(later)->second <= begin)
      continue;
    std::replace_if(&text[begin], &text[begin + token.text.size()], [](char letter) { return letter != '\n'; }, ' ');
  }
}

// Chooses the declarations to leave out after one parse.
class Pruner {
 public:
  Pruner(const ParseResult& result, Repairs& repairs)
      : result_(result),
        repairs_(repairs),
        declarations_(find_declarations(result.tokens)),
        owners_(result.tokens.size()) {
    for (const auto& [index, declaration] : llvm::enumerate(declarations_)) {
      for (size_t token = declaration.begin; token < declaration.end; ++token) owners_[token] = index;
    }
    for (const auto& [index, token] : llvm::enumerate(result.tokens))
      tokens_at_[{token.file, token.begin}].push_back(index);
    for (const LeftOut& name : repairs.left_out) {
      gone_.insert(name.name);
      if (name.name == constructor_name || name.name == conversion_name) gone_.insert(name.scope);
    }
  }

  void consider(const ParseError& error) {
    const auto file = static_cast<unsigned>(llvm::find(result_.files, error.file) - result_.files.begin());
    const auto later = tokens_at_.upper_bound({file, error.offset});
    if (later == tokens_at_.begin()) return;
    const auto& [place, tokens] = *std::prev(later);
    if (place.first != file) return;
    std::set<size_t> group;
    if (!gather(tokens, group) || !llvm::any_of(group, [&](size_t one) { return is_excused(error, one); })) return;
    for (const size_t index : group) chosen_.try_emplace(index, &error);
  }

  bool apply(Files& files) {
    std::map<unsigned, std::map<unsigned, unsigned>> ranges;
    std::map<unsigned, std::map<unsigned, std::string>> placeholders;
    std::set<const ParseError*> noted;
    size_t done = 0;
    for (const auto& [index, error] : chosen_) {
      const Declaration& declaration = declarations_[index];
      if (declaration.begin < done) continue;
      done = declaration.end;
      std::map<unsigned, unsigned> starts;
      for (const Token& token : tokens_of(declaration)) {
        unsigned& end = ranges[token.file][starts.try_emplace(token.file, token.begin).first->second];
        end = std::max(end, token.end);
      }
      if (noted.insert(error).second) repairs_.errors += error->text;
      const Token& first = result_.tokens[declaration.begin];
      if (const std::string text = poison(declaration); !text.empty()) placeholders[first.file][first.begin] += text;
    }
    for (const auto& [file, blanked] : ranges) {
      const llvm::StringRef original = read(files, result_.files[file]);
      std::string text = original.str();
      blank(text, blanked);
      for (const auto& [place, effect] : result_.effects) {
        if (place.first == result_.files[file] && text[place.second] != original[place.second])
          placeholders[file][place.second] += effect;
      }
      for (const auto& [offset, placeholder] : llvm::reverse(placeholders[file])) {
        text.replace(offset, std::min(text.find_first_not_of(' ', offset) - offset, placeholder.size()), placeholder);
      }
      files.set(result_.files[file], std::move(text));
    }
    return !chosen_.empty();
  }

 private:
  llvm::ArrayRef<Token> tokens_of(const Declaration& declaration) const {
    return llvm::ArrayRef(result_.tokens).slice(declaration.begin, declaration.end - declaration.begin);
  }

  // Adds what must go with these tokens: their declarations, the classes that can't do without those,
  // and whatever else comes from the same text, as a macro's other declarations do. Fails at device code.
  bool gather(llvm::ArrayRef<size_t> tokens, std::set<size_t>& group) const {
    std::vector<size_t> pending = tokens.vec();
    std::set<std::pair<unsigned, unsigned>> seen;
    while (!pending.empty()) {
      const size_t next = pending.back();
      pending.pop_back();
      std::optional<size_t> index = owners_[next];
      if (!index && result_.tokens[next].text == ";") continue;
      if (!index) return false;
      while (declarations_[*index].parent && must_stay_in_class(declarations_[*index])) {
        index = declarations_[*index].parent;
      }
      if (declarations_[*index].must_stay) return false;
      if (!group.insert(*index).second) continue;
      for (const Token& token : tokens_of(declarations_[*index])) {
        if (!seen.insert({token.file, token.begin}).second) continue;
        if (has_varying_effects(result_.files[token.file], token.begin, tokens_of(declarations_[*index]).back()))
          return false;
        const std::vector<size_t>& same = tokens_at_.at({token.file, token.begin});
        if (same.size() > 1) llvm::append_range(pending, same);
      }
    }
    return !group.empty();
  }

  // In a file that is read twice, the same text may have another effect each time.
  bool has_varying_effects(const std::string& file, unsigned begin, const Token& last) const {
    const auto next = result_.effects.lower_bound({file, begin});
    return next != result_.effects.end() && next->first < Position(file, last.end) && result_.inclusions.at(file) > 1;
  }

  bool must_stay_in_class(const Declaration& member) const {
    return member.shapes_parent || llvm::any_of(tokens_of(member), [](const Token& token) {
             return token.text.starts_with(placeholder_prefix);
           });
  }

  bool is_excused(const ParseError& error, size_t index) const {
    // Every source is asked for every instantiation, and one that no source has is an error in the end.
    const auto instantiates = [](const Token& token) { return token.text.starts_with(instantiation_prefix); };
    if (llvm::any_of(tokens_of(declarations_[index]), instantiates)) return true;
    if (error.problem != Problem::other) {
      return error.problem == Problem::host_name || error.problem == Problem::poisoned_name;
    }
    // Errors of any kind follow from what was left out before.
    return llvm::any_of(tokens_of(declarations_[index]),
                        [&](const Token& token) { return token.is_identifier && gone_.contains(token.text); });
  }

  // Gives the text to put in the declaration's place.
  std::string poison(const Declaration& declaration) {
    std::string text;
    for (const DeclaredName& name : declaration.names) {
      LeftOut& added = repairs_.left_out.emplace_back(name, result_.files[result_.tokens[declaration.begin].file]);
      const std::string placeholder = placeholder_prefix.str() + std::to_string(repairs_.left_out.size());
      if (name.name == constructor_name) {
        // A class without constructors is an aggregate, and others can't use its padding.
        text += name.scope + "(struct " + placeholder + "&);";
      } else if (name.kind == DeclaredName::Kind::class_specialization && !declaration.full_specialization.empty()) {
        text += "using " + placeholder + "=" + declaration.full_specialization + ";";
        added.alias = placeholder;
      }
    }
    return text;
  }

  const ParseResult& result_;
  Repairs& repairs_;
  std::vector<Declaration> declarations_;
  std::vector<std::optional<size_t>> owners_;  // each token's innermost declaration
  std::map<std::pair<unsigned, unsigned>, std::vector<size_t>> tokens_at_;
  llvm::StringSet<> gone_;
  std::map<size_t, const ParseError*> chosen_;
};

}  // namespace

bool escape_register_names(const ParseResult& result, Files& files) {
  std::map<std::string, std::set<size_t>> places;
  for (const ParseError& error : result.errors) {
    if (error.problem != Problem::bare_percent || !is_in_users_file(error)) continue;
    // Clang takes the first letter for a modifier, and points just behind it.
    const llvm::StringRef text = read(files, error.file);
    const size_t percent = text.rfind('%', error.offset + 1);
    const bool is_near = percent != llvm::StringRef::npos && percent > 0 && percent + 2 >= error.offset;
    if (is_near && text[percent - 1] != '%' && llvm::isAlpha(text[percent + 1])) places[error.file].insert(percent);
  }
  for (const auto& [file, offsets] : places) {
    std::string text = read(files, file).str();
    for (const size_t offset : llvm::reverse(offsets)) text.insert(offset, "%");
    files.set(file, std::move(text));
  }
  return !places.empty();
}

bool drop_stray_pragmas(const ParseResult& result, Files& files) {
  bool changed = false;
  for (const ParseError& error : result.errors) {
    if (error.problem != Problem::stray_pragma || !is_in_users_file(error)) continue;
    std::string text = read(files, error.file).str();
    const size_t name = text.rfind("unroll", error.offset);
    const size_t start = name == std::string::npos ? name : text.rfind('#', name);
    if (start == std::string::npos || llvm::StringRef(text).slice(start + 1, name).trim() != "pragma") continue;
    const size_t length = llvm::StringRef(text).slice(start, text.find('\n', start)).size();
    files.set(error.file, text.replace(start, length, length, ' '));
    changed = true;
  }
  return changed;
}

bool join_launch_brackets(const ParseResult& result, Files& files) {
  llvm::StringSet<> seen;
  bool changed = false;
  for (const ParseError& error : result.errors) {
    if (!is_in_users_file(error) || !seen.insert(error.file).second) continue;
    const llvm::StringRef original = read(files, error.file);
    std::string text = original.str();
    const std::vector<RawToken> tokens = raw_tokens(original);
    bool is_in_launch = false;
    for (size_t index = 1; index + 1 < tokens.size(); ++index) {
      const llvm::StringRef first = tokens[index].text;
      const llvm::StringRef second = tokens[index + 1].text;
      const bool opens = first == "<<" && second == "<" && tokens[index - 1].text != "operator";
      is_in_launch = opens || (is_in_launch && first != ";");
      if (!opens && !(is_in_launch && first == ">>" && second == ">")) continue;
      char* const gap = &text[first.end() - original.begin()];
      char* const last = &text[second.begin() - original.begin()];
      std::rotate(gap, last, last + 1);
    }
    if (text == original) continue;
    files.set(error.file, std::move(text));
    changed = true;
  }
  return changed;
}

bool name_launch_shapes(const ParseResult& result, Files& files) {
  std::set<Position> places;
  for (const ParseError& error : result.errors) {
    if (!is_in_users_file(error)) continue;
    const llvm::StringRef text = read(files, error.file);
    const llvm::StringRef before = text.take_front(error.offset).rtrim();
    const size_t start = before.rfind("<<<");
    if (start != llvm::StringRef::npos && !before.substr(start).contains(">>>") &&
        (before.ends_with("<") || before.ends_with(",")) && text.substr(error.offset).starts_with("{"))
      places.emplace(error.file, error.offset);
  }
  for (const auto& [file, offset] : llvm::reverse(places))
    files.set(file, read(files, file).str().insert(offset, "dim3"));
  return !places.empty();
}

bool accept_own_typedefs(const ParseResult& result, Repairs& repairs) {
  bool changed = false;
  for (const ParseError& error : result.errors) {
    if (error.problem == Problem::repeated_typedef)
      changed |= repairs.own_typedefs.emplace(error.file, error.offset).second;
  }
  return changed;
}

bool drop_host_declarations(const ParseResult& result, Files& files, Repairs& repairs) {
  Pruner pruner(result, repairs);
  for (const ParseError& error : result.errors) pruner.consider(error);
  return pruner.apply(files);
}

}  // namespace pk::compiler

#include "compiler/frontend/repair.hpp"

#include <llvm/ADT/StringExtras.h>

#include <set>

#include "compiler/frontend/declarations.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

bool is_in_users_file(const ParseError& error) { return !error.file.empty() && !error.file.starts_with(resource_root); }

llvm::StringRef read(Files& files, const std::string& name) { return (*files.getBufferForFile(name))->getBuffer(); }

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

bool drop_host_declarations(const ParseResult& result, Files& files, std::string& dropped_errors) {
  std::map<std::string, std::vector<TextRange>> dropped;
  for (const ParseError& error : result.errors) {
    if ((error.problem != Problem::unknown_name && error.problem != Problem::repeated_typedef) ||
        !is_in_users_file(error))
      continue;
    const auto known = dropped.find(error.file);
    if (known != dropped.end() &&
        llvm::any_of(known->second, [&](TextRange range) { return range.contains(error.offset); }))
      continue;
    const auto marks = result.device_marks.find(error.file);
    const auto range = host_declaration_at(
        read(files, error.file), error.offset,
        marks != result.device_marks.end() ? llvm::ArrayRef(marks->second) : llvm::ArrayRef<unsigned>());
    if (!range) continue;
    dropped[error.file].push_back(*range);
    if (error.problem == Problem::unknown_name) dropped_errors += error.text;
  }
  for (const auto& [file, ranges] : dropped) {
    std::string text = read(files, file).str();
    for (const TextRange range : ranges) blank(text, range);
    files.set(file, std::move(text));
  }
  return !dropped.empty();
}

}  // namespace pk::compiler

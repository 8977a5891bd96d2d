#include "compiler/resources.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "compiler/failure.hpp"

struct EmbeddedFile {
  const char* name;
  const char* begin;
  const char* end;
};

// Sorted by name; embed.cmake writes them.
extern "C" const EmbeddedFile pk_embedded_files[];
extern "C" const size_t pk_embedded_file_count;

namespace pk::compiler {
namespace {

std::map<std::string, std::string> overrides;

std::optional<std::string> overriding_path(llvm::StringRef name) {
  for (const auto& [prefix, path] : overrides) {
    if (name.consume_front(prefix)) return path + name.str();
  }
  return std::nullopt;
}

const EmbeddedFile* first_not_before(llvm::StringRef name) {
  const std::span files(pk_embedded_files, pk_embedded_file_count);
  const auto found = std::ranges::partition_point(files, [&](const EmbeddedFile& file) { return file.name < name; });
  return found == files.end() ? nullptr : &*found;
}

}  // namespace

std::optional<llvm::StringRef> find_resource(llvm::StringRef name) {
  if (const auto path = overriding_path(name)) {
    static std::vector<std::unique_ptr<llvm::MemoryBuffer>> loaded;
    auto buffer = llvm::MemoryBuffer::getFile(*path);
    if (!buffer) return std::nullopt;
    return loaded.emplace_back(std::move(*buffer))->getBuffer();
  }
  const EmbeddedFile* file = first_not_before(name);
  if (file == nullptr || file->name != name) return std::nullopt;
  return llvm::StringRef(file->begin, file->end - file->begin);
}

llvm::StringRef resource(llvm::StringRef name) {
  const auto found = find_resource(name);
  if (!found) fail("the compiler was built without " + name, PK_ERROR_INTERNAL);
  return *found;
}

bool is_resource_folder(llvm::StringRef name) {
  if (const auto path = overriding_path(name)) return llvm::sys::fs::is_directory(*path);
  const std::string prefix = name.str() + "/";
  const EmbeddedFile* file = first_not_before(prefix);
  return file != nullptr && llvm::StringRef(file->name).starts_with(prefix);
}

void override_resource(const std::string& name, const std::string& path) { overrides[name] = path; }

bool is_overridden(llvm::StringRef name) { return overriding_path(name).has_value(); }

}  // namespace pk::compiler

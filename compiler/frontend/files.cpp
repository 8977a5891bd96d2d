#include "compiler/frontend/files.hpp"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

#include <tuple>

#include "compiler/failure.hpp"
#include "compiler/resources.hpp"
#include "format/limits.hpp"

namespace pk::compiler {
namespace {

class OpenFile : public llvm::vfs::File {
 public:
  OpenFile(llvm::vfs::Status status, llvm::StringRef contents) : status_(std::move(status)), contents_(contents) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t /*size*/,
                                                               bool /*terminated*/, bool /*changing*/) override {
    return llvm::MemoryBuffer::getMemBuffer(contents_, name.str());
  }

 private:
  llvm::vfs::Status status_;
  llvm::StringRef contents_;
};

void check_size(llvm::StringRef path, uint64_t size) {
  if (size <= format::max_source_size) return;
  fail(path + " is larger than the limit of " + llvm::Twine(format::max_source_size >> 20) + " MiB for a source file",
       PK_ERROR_OUT_OF_RANGE);
}

}  // namespace

void check_encoding(llvm::StringRef path, llvm::StringRef text) {
  if (const char* encoding = clang::SrcMgr::ContentCache::getInvalidBOM(text)) {
    fail(path + " is encoded as " + encoding + "; save it as UTF-8");
  }
  constexpr size_t start_size = 256;
  if (text.take_front(start_size).rtrim('\0').contains('\0')) {
    fail(path + " has zero bytes, so it is a binary file, or text in UTF-16 or UTF-32; give source text in UTF-8");
  }
}

Files::Files(const std::string& directory) : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()) {
  // Only relative paths need it, and they fail by themselves where the folder is gone.
  if (!directory.empty()) std::ignore = ProxyFileSystem::setCurrentWorkingDirectory(directory);
}

std::string Files::absolute(const llvm::Twine& path) const {
  llvm::SmallString<256> result;
  path.toVector(result);
  std::ignore = makeAbsolute(result);
  // On the disk, ".." after a symbolic link does not lead to the folder written before it.
  const bool is_virtual = result.starts_with(resource_root) || result.starts_with((memory_header_folder + "/").str());
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/is_virtual);
  return std::string(result);
}

Files::Entry Files::invent(llvm::StringRef contents, bool is_folder) {
  return {{UINT64_MAX, ++invented_}, contents, is_folder};
}

void Files::set(const llvm::Twine& path, std::string contents) {
  const std::string name = absolute(path);
  check_size(name, contents.size());
  const Entry entry = invent(*storage_.emplace_back(std::make_unique<std::string>(std::move(contents))), false);
  // Other spellings of the same file change with it.
  if (const auto old = entries_.find(name); old != entries_.end() && old->second) {
    const auto id = old->second->id;
    for (auto& [other, found] : entries_) {
      if (found && found->id == id) found = entry;
    }
  }
  entries_.insert_or_assign(name, entry);
}

llvm::ErrorOr<Files::Entry> Files::load(const std::string& path) {
  if (llvm::StringRef name = path; name.consume_front(resource_root)) {
    if (const auto contents = find_resource(name)) return invent(*contents, false);
    if (is_resource_folder(name)) return invent({}, true);
    return std::make_error_code(std::errc::no_such_file_or_directory);
  }
  const auto status = ProxyFileSystem::status(path);
  if (!status) {
    const auto inside = entries_.lower_bound(path + "/");
    if (inside != entries_.end() && inside->second && inside->first.starts_with(path + "/")) return invent({}, true);
    hashes_[path] = "";
    return status.getError();
  }
  if (status->isDirectory()) return Entry{status->getUniqueID(), {}, true};
  if (!status->isRegularFile()) return std::make_error_code(std::errc::not_supported);
  check_size(path, status->getSize());
  const auto buffer = getUnderlyingFS().getBufferForFile(path);
  if (!buffer) return buffer.getError();
  const std::string& contents = *storage_.emplace_back(std::make_unique<std::string>((*buffer)->getBuffer()));
  hashes_[path] = format::hash(contents);
  return Entry{status->getUniqueID(), contents};
}

llvm::ErrorOr<Files::Entry> Files::find(const std::string& path) {
  const auto known = entries_.find(path);
  return known != entries_.end() ? known->second : entries_.emplace(path, load(path)).first->second;
}

llvm::ErrorOr<llvm::vfs::Status> Files::status(const llvm::Twine& path) {
  using llvm::sys::fs::file_type;
  const auto entry = find(absolute(path));
  if (!entry) return entry.getError();
  return llvm::vfs::Status(path, entry->id, {}, 0, 0, entry->contents.size(),
                           entry->is_folder ? file_type::directory_file : file_type::regular_file,
                           llvm::sys::fs::all_read);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> Files::openFileForRead(const llvm::Twine& path) {
  const auto found = status(path);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
  return std::make_unique<OpenFile>(*found, find(absolute(path))->contents);
}

std::vector<format::Dependency> Files::dependencies() const {
  std::vector<format::Dependency> result;
  result.reserve(hashes_.size());
  for (const auto& [path, hash] : hashes_) result.push_back({path, hash});
  return result;
}

}  // namespace pk::compiler

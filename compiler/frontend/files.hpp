// The files that Clang sees: the embedded ones, the request's, and the disk's.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <string>
#include <vector>

#include "format/protocol.hpp"

namespace pk::compiler {

// Where the request's in-memory headers are, if their names are relative.
inline constexpr llvm::StringLiteral memory_header_folder = "/headers";

// Fails for UTF-16 and the like, and for what is not text at all.
void check_encoding(llvm::StringRef path, llvm::StringRef text);

// Reads each disk file once, so that the cache's record of it is of the very bytes compiled.
class Files : public llvm::vfs::ProxyFileSystem {
 public:
  explicit Files(const std::string& directory);

  // Takes the place of whatever is at `path`.
  void set(const llvm::Twine& path, std::string contents);

  // Takes back all that was set after a call of `keep`.
  void keep() { kept_ = entries_; }
  void revert() { entries_ = kept_; }

  // What was read from the disk, and what was looked for there in vain.
  std::vector<format::Dependency> dependencies() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

 private:
  struct Entry {
    llvm::sys::fs::UniqueID id;
    llvm::StringRef contents;
    bool is_folder = false;
  };

  std::string absolute(const llvm::Twine& path) const;
  llvm::ErrorOr<Entry> find(const std::string& path);
  llvm::ErrorOr<Entry> load(const std::string& path);
  Entry invent(llvm::StringRef contents, bool is_folder);

  std::map<std::string, llvm::ErrorOr<Entry>> entries_;
  std::map<std::string, llvm::ErrorOr<Entry>> kept_;
  std::map<std::string, std::string> hashes_;
  std::vector<std::unique_ptr<std::string>> storage_;
  uint64_t invented_ = 0;
};

}  // namespace pk::compiler

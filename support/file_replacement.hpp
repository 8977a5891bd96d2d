// A user's file on its way. A regular one is first written to a draft beside it, so that a failure leaves the old one.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <random>
#include <stdexcept>

#include "support/descriptor.hpp"

namespace pk::support {

// A symbolic link stays, and so do a file's permissions. Pipes, devices and open descriptors such as /dev/stdout are
// written in place. Each failure is an exception that names the file and the cause.
class FileReplacement {
 public:
  explicit FileReplacement(std::string path) : path_(std::move(path)), destination_(destination_of(path_)) {
    is_there_ = stat(path_.c_str(), &old_) == 0;
    if (!is_there_ && (errno != ENOENT || path_.empty())) fail();
    is_replaced_ = !is_there_ || (S_ISREG(old_.st_mode) && !names_own_descriptor(destination_));
    if (is_there_ && is_replaced_ && access(path_.c_str(), W_OK) != 0) fail();
  }

  FileReplacement(const FileReplacement&) = delete;
  FileReplacement& operator=(const FileReplacement&) = delete;

  ~FileReplacement() {
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  bool is_there() const { return is_there_; }
  bool is_replaced() const { return is_replaced_; }
  bool replaces_same_file(const FileReplacement& other) const {
    return is_replaced_ && destination_ == other.destination_;
  }

  Descriptor open() {
    Descriptor file(is_replaced_ ? open_draft() : open_in_place());
    if (!file) fail();
    if (is_there_ && is_replaced_) {
      // Only root may keep another's ownership. A group that can't be kept must not pass its rights to ours.
      const bool keeps_group =
          fchown(file.get(), old_.st_uid, old_.st_gid) == 0 || fchown(file.get(), -1, old_.st_gid) == 0;
      fchmod(file.get(), old_.st_mode & (keeps_group ? 0777 : 0707));
    }
    return file;
  }

  // Some file systems report a full disk only now.
  void finish(const Descriptor& file) const {
    if (is_replaced_ && fsync(file.get()) != 0) fail();
  }

  void commit() {
    if (!draft_.empty() && rename(draft_.c_str(), destination_.c_str()) != 0) fail();
    draft_.clear();
  }

  // With errno's cause.
  [[noreturn]] void fail() const { fail(std::generic_category().message(errno)); }

 private:
  using Path = std::filesystem::path;

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error("can't write " + path_ + ": " + cause);
  }

  static bool names_own_descriptor(const Path& path) {
    std::error_code absent;
    return is_symlink(path, absent) && equivalent(path.parent_path(), "/proc/self/fd", absent);
  }

  // Where the path's links lead, whether or not a file is there.
  static Path destination_of(const Path& name) {
    constexpr int most_links = 40;
    std::error_code absent;
    Path path = absolute(name, absent);
    for (int links = 0; links < most_links && is_symlink(path, absent) && !names_own_descriptor(path); ++links) {
      path = path.parent_path() / read_symlink(path);
    }
    const Path folder = canonical(path.parent_path(), absent);
    return absent ? path : folder / path.filename();
  }

  int open_draft() {
    const Path draft = destination_.parent_path() / (".polykern-" + std::to_string(std::random_device()()));
    const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_there_ ? 0600 : 0666);
    if (descriptor >= 0) draft_ = draft;
    if (descriptor < 0 && is_there_) {
      fail("its folder takes no new file to replace it with (" + std::generic_category().message(errno) + ")");
    }
    return descriptor;
  }

  // Opening a descriptor's file again would start at its beginning, over what it holds.
  int open_in_place() const {
    if (names_own_descriptor(destination_)) return fcntl(std::stoi(destination_.filename()), F_DUPFD_CLOEXEC, 0);
    return ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  }

  std::string path_;
  Path destination_, draft_;
  struct stat old_{};
  bool is_there_, is_replaced_;
};

}  // namespace pk::support

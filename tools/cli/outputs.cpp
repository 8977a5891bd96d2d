#include "outputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <list>
#include <random>

#include "library.hpp"

namespace pk::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(std::string_view name) { fail("can't write {}: {}", name, std::strerror(errno)); }

void write_to(FILE* file, std::string_view name, std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) fail_to_write(name);
  if (std::fflush(file) != 0 || std::ferror(file) != 0) fail_to_write(name);
}

bool names_own_descriptor(const fs::path& path) {
  std::error_code absent;
  return fs::is_symlink(path, absent) && fs::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

// Where the path's links lead, whether or not a file is there.
fs::path destination_of(const std::string& name) {
  constexpr int most_links = 40;
  std::error_code absent;
  fs::path path = fs::absolute(name, absent);
  for (int links = 0; links < most_links && fs::is_symlink(path, absent) && !names_own_descriptor(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  const fs::path folder = fs::canonical(path.parent_path(), absent);
  return absent ? path : folder / path.filename();
}

// One file on its way. A regular one is first written to a draft beside it.
class Output {
 public:
  explicit Output(const OutputFile& file) : file_(file), destination_(destination_of(file.path)) {
    is_there_ = stat(file.path.c_str(), &old_) == 0;
    if (!is_there_ && (errno != ENOENT || file.path.empty())) fail_to_write(file.path);
    is_replaced_ = !is_there_ || (S_ISREG(old_.st_mode) && !names_own_descriptor(destination_));
    if (is_there_ && is_replaced_ && access(file.path.c_str(), W_OK) != 0) fail_to_write(file.path);
  }

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  ~Output() {
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  bool is_replaced() const { return is_replaced_; }
  bool replaces_same_file(const Output& other) const { return is_replaced_ && destination_ == other.destination_; }

  void write() {
    const int descriptor = is_replaced_ ? open_draft() : open_in_place();
    const std::unique_ptr<FILE, int (*)(FILE*)> stream(descriptor >= 0 ? fdopen(descriptor, "wb") : nullptr,
                                                       std::fclose);
    if (!stream) fail_to_write(file_.path);
    write_to(stream.get(), file_.path, file_.bytes);
    if (!is_replaced_) return;
    if (is_there_) {
      // Only root may keep another's ownership. A group that can't be kept must not pass its rights to ours.
      const bool keeps_group =
          fchown(descriptor, old_.st_uid, old_.st_gid) == 0 || fchown(descriptor, -1, old_.st_gid) == 0;
      fchmod(descriptor, old_.st_mode & (keeps_group ? 0777 : 0707));
    }
    // Some file systems report a full disk only now.
    if (fsync(descriptor) != 0) fail_to_write(file_.path);
  }

  void commit() {
    if (is_replaced_ && std::rename(draft_.c_str(), destination_.c_str()) != 0) fail_to_write(file_.path);
    draft_.clear();
  }

 private:
  int open_draft() {
    const fs::path draft = destination_.parent_path() / fmt::format(".polykern-{:08x}", std::random_device()());
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_there_ ? 0600 : 0666);
    if (descriptor >= 0) draft_ = draft;
    if (descriptor < 0 && is_there_) {
      fail("can't write {}: its folder takes no new file to replace it with ({})", file_.path, std::strerror(errno));
    }
    return descriptor;
  }

  // Opening a descriptor's file again would start at its beginning, over what it holds.
  int open_in_place() const {
    if (names_own_descriptor(destination_)) return dup(std::stoi(destination_.filename()));
    return open(file_.path.c_str(), O_WRONLY | O_CLOEXEC);
  }

  const OutputFile& file_;
  fs::path destination_, draft_;
  struct stat old_{};
  bool is_there_, is_replaced_;
};

}  // namespace

void write_outputs(const std::vector<OutputFile>& files, std::string_view text) {
  std::list<Output> outputs;
  for (const OutputFile& file : files) {
    const Output& added = outputs.emplace_back(file);
    for (const Output& other : outputs) {
      if (&other != &added && added.replaces_same_file(other)) {
        fail("{} is named for two outputs; give each a file of its own", file.path);
      }
    }
  }
  print("");
  // The signal would leave the drafts behind.
  if (!files.empty()) std::signal(SIGPIPE, SIG_IGN);
  // What can be taken back comes first.
  for (const bool is_replaced : {true, false}) {
    for (Output& output : outputs) {
      if (output.is_replaced() == is_replaced) output.write();
    }
  }
  print(text);
  for (Output& output : outputs) output.commit();
}

void print(std::string_view text) { write_to(stdout, "to standard output", text); }

void refuse_to_overwrite(const std::string& source, const std::string& output) {
  std::error_code absent;
  if (fs::equivalent(source, output, absent)) {
    fail("{} is also the kernel's file, and would be overwritten; name another output", output);
  }
}

}  // namespace pk::cli

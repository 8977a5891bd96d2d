// File descriptors.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

namespace pk::support {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

  // On failure, errno says why.
  bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
    }
    return true;
  }

 private:
  int number_;
};

inline Descriptor duplicate(int number) {
  Descriptor copy(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) throw std::system_error(errno, std::generic_category(), "a file descriptor can't be copied");
  return copy;
}

// A nameless file, positioned at its start. Its number is never that of a standard stream, even
// where the host has closed those.
inline Descriptor memory_file(std::string_view contents) {
  const Descriptor created(memfd_create("polykern", MFD_CLOEXEC));
  Descriptor file(created ? fcntl(created.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1);
  if (!file || !file.write(contents) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "a file in memory can't be made");
  }
  return file;
}

}  // namespace pk::support

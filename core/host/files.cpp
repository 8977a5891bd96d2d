#include "core/host/files.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "support/error.hpp"

namespace pk::core {

std::optional<std::string> read_all(const support::Descriptor& file, uint64_t limit) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return {};
  std::string bytes;
  size_t size = 0;
  // Pipes state no size, and one more byte lets a single read reach a regular file's end.
  for (size_t room = static_cast<size_t>(status.st_size) + 1; room <= limit + 1 && size <= limit;) {
    bytes.resize(room);
    const ssize_t count = read(file.get(), bytes.data() + size, room - size);
    if (count < 0 && errno != EINTR) return {};
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0) size += static_cast<size_t>(count);
    if (size == room) room = std::min(2 * room, limit + 1);
  }
  errno = EFBIG;
  return {};
}

std::optional<std::string> read_regular_file(const std::string& path) {
  const support::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return read_all(file);
}

std::string read_user_file(const std::string& path, const char* what, uint64_t limit) {
  const support::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (auto bytes = file ? read_all(file, limit) : std::nullopt) return std::move(*bytes);
  const int cause = errno;
  if (cause == EFBIG) fail(PK_ERROR_OUT_OF_RANGE, "{} `{}` is past the limit of {} MiB", what, path, limit >> 20);
  fail(PK_ERROR_NOT_FOUND, "{} `{}` can't be read: {}", what, path, describe_errno(cause));
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

}  // namespace pk::core

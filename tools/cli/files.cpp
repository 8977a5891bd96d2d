#include "files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "library.hpp"

namespace pk::cli {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

void write_to(FILE* file, std::string_view name, std::string_view bytes) {
  if (file == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fflush(file) != 0) {
    fail("can't write {}: {}", name, std::strerror(errno));
  }
}

}  // namespace

std::string read_file(const std::string& path, uint64_t limit) {
  static std::map<std::string, std::string> pipes;
  if (const auto known = pipes.find(path); known != pipes.end()) return known->second.substr(0, limit);
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes;
  char piece[1 << 16];
  while (file && bytes.size() < limit && !std::feof(file.get()) && !std::ferror(file.get())) {
    bytes.append(piece, std::fread(piece, 1, std::min<uint64_t>(sizeof piece, limit - bytes.size()), file.get()));
  }
  if (!file || std::ferror(file.get())) fail("can't read {}: {}", path, std::strerror(errno));
  if (std::error_code absent; std::filesystem::is_fifo(path, absent)) pipes[path] = bytes;
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  write_to(File(std::fopen(path.c_str(), "wb"), std::fclose).get(), path, bytes);
}

void print(std::string_view text) { write_to(stdout, "to standard output", text); }

void refuse_to_overwrite(const std::string& source, const std::string& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(source, output, absent)) {
    fail("{} is also the kernel's file, and would be overwritten; name another output", output);
  }
}

}  // namespace pk::cli

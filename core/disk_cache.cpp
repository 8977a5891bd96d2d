// An entry is FOLDER/D/DIGEST, where D is the digest's first digit. It holds the digest again, a
// checksum and the bytes. Each of the 16 subfolders keeps to its share of the size limit, so a
// store scans only one of them.
#include "core/disk_cache.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "format/protocol.hpp"

namespace pk::core::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr size_t digest_size = 32;
constexpr std::string_view extension = ".pkcache";
constexpr uint64_t subfolder_count = 16;
constexpr uint64_t default_limit_mib = 1024;

// Empty if there is nowhere to keep a cache.
fs::path entry_path(const std::string& digest) {
  fs::path folder = environment("POLYKERN_CACHE_DIR");
  if (folder.empty() && environment("XDG_CACHE_HOME").starts_with('/')) {
    folder = fs::path(environment("XDG_CACHE_HOME")) / "polykern";
  }
  if (folder.empty() && environment("HOME").starts_with('/'))
    folder = fs::path(environment("HOME")) / ".cache/polykern";
  return folder.empty() ? folder : folder / digest.substr(0, 1) / (digest + std::string(extension));
}

uint64_t subfolder_limit() {
  const std::string_view setting = environment("POLYKERN_CACHE_SIZE_MIB");
  uint32_t mib = 0;
  const auto [end, error] = std::from_chars(setting.begin(), setting.end(), mib);
  return ((error == std::errc{} && end == setting.end() ? mib : default_limit_mib) << 20) / subfolder_count;
}

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

// Removes the entries used longest ago. The user may keep other files here, which are not ours to remove.
void shrink(const fs::path& subfolder, uint64_t limit) {
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(subfolder, error), end; file != end; file.increment(error)) {
    struct stat status{};
    if (file->path().filename().native().find(extension) != digest_size) continue;
    if (lstat(file->path().c_str(), &status) != 0) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<uint64_t>(status.st_size), *file});
    total += entries.back().size;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= limit) break;
    unlink(entry.path.c_str());
    total -= entry.size;
  }
}

}  // namespace

std::optional<std::string> load(std::string_view key) {
  const std::string digest = format::hash(key);
  const fs::path path = entry_path(digest);
  const system::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return {};
  // Entries hold code that this process will run.
  if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    log("cache: {} is ignored, since another user could have written it", path.native());
    return {};
  }
  std::optional<std::string> entry = read_all(file);
  if (!entry || entry->size() < 2 * digest_size ||
      !entry->starts_with(digest + format::hash(std::string_view(*entry).substr(2 * digest_size)))) {
    log("cache: {} is damaged", path.native());
    return {};
  }
  constexpr time_t use_resolution_seconds = 600;
  if (std::time(nullptr) - status.st_mtime > use_resolution_seconds) futimens(file.get(), nullptr);
  entry->erase(0, 2 * digest_size);
  return entry;
}

void store(std::string_view key, std::string_view bytes) {
  const std::string digest = format::hash(key);
  const fs::path path = entry_path(digest);
  const uint64_t limit = subfolder_limit();
  if (path.empty() || bytes.size() + 2 * digest_size > limit) return;
  make_private_folders(path.parent_path());
  std::string draft = path.native() + ".XXXXXX";
  const system::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file || !file.write(digest + format::hash(bytes)) || !file.write(bytes) ||
      rename(draft.c_str(), path.c_str()) != 0) {
    log("cache: {} can't be written: {}", path.native(), describe_errno(errno));
    if (file) unlink(draft.c_str());
    return;
  }
  shrink(path.parent_path(), limit);
}

}  // namespace pk::core::disk_cache

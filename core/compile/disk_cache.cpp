// An entry is FOLDER/D/DIGEST, where D is the digest's first digit. It holds the digest again, a
// checksum and the bytes. Each of the 16 subfolders keeps to its share of the size limit, so a
// store scans only one of them.
#include "core/compile/disk_cache.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <set>
#include <vector>

#include "core/host/files.hpp"
#include "core/host/setting.hpp"
#include "format/protocol.hpp"
#include "support/caller.hpp"

namespace pk::core::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr size_t digest_size = 32;
constexpr std::string_view extension = ".pkcache";
constexpr std::string_view draft_suffix = ".XXXXXX";
constexpr std::string_view digits = "0123456789abcdef";
constexpr support::NumberSetting size_mib{.name = "POLYKERN_CACHE_SIZE_MIB", .usual = 1024};

// Empty if there is nowhere to keep a cache.
fs::path folder() {
  if (const std::string_view chosen = environment("POLYKERN_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const std::string_view caches = environment("XDG_CACHE_HOME"); caches.starts_with('/')) {
    return fs::path(caches) / "polykern";
  }
  const std::string_view home = environment("HOME");
  return home.starts_with('/') ? fs::path(home) / ".cache/polykern" : fs::path();
}

fs::path entry_path(const std::string& digest) {
  const fs::path root = folder();
  return root.empty() ? root : root / digest.substr(0, 1) / (digest + std::string(extension));
}

uint64_t size_limit() { return uint64_t{value_of(size_mib)} << 20; }

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

struct Entry {
  std::pair<time_t, long> used;
  uint64_t size;
  fs::path path;
};

// The user may keep other files here, which are not ours. A killed process may have left a draft.
bool is_entry_or_draft(std::string_view name) {
  if (name.find_first_not_of(digits) != digest_size || !name.substr(digest_size).starts_with(extension)) return false;
  const std::string_view rest = name.substr(digest_size + extension.size());
  return rest.empty() || (rest.size() == draft_suffix.size() && rest.starts_with('.'));
}

std::vector<Entry> entries_in(const fs::path& subfolder, std::error_code& error) {
  std::vector<Entry> entries;
  for (fs::directory_iterator file(subfolder, error), end; file != end; file.increment(error)) {
    struct stat status{};
    if (!is_entry_or_draft(file->path().filename().native())) continue;
    if (lstat(file->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<uint64_t>(status.st_size), *file});
  }
  return entries;
}

std::vector<Entry> all_entries(const fs::path& root) {
  std::vector<Entry> all;
  if (root.empty()) return all;
  for (const char digit : digits) {
    const fs::path subfolder = root / std::string(1, digit);
    std::error_code error;
    std::ranges::move(entries_in(subfolder, error), std::back_inserter(all));
    if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
      fail(PK_ERROR_UNAVAILABLE, "the cache's folder `{}` can't be read: {}", subfolder.native(), error.message());
    }
  }
  return all;
}

uint64_t total_size(const std::vector<Entry>& entries) {
  uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.size;
  return total;
}

// Removes the entries used longest ago.
void shrink(const fs::path& subfolder, uint64_t limit) {
  std::error_code ignored;
  std::vector<Entry> entries = entries_in(subfolder, ignored);
  uint64_t total = total_size(entries);
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= limit) break;
    unlink(entry.path.c_str());
    total -= entry.size;
  }
}

pk_cache_info describe() {
  std::error_code no_working_directory;
  const fs::path root = fs::absolute(folder(), no_working_directory);
  const std::vector<Entry> entries = all_entries(root);
  const uint64_t limit = size_limit();
  // The environment may name another folder later, and each path that we give out must last.
  struct Paths : std::set<std::string> {};
  const std::lock_guard lock(global_mutex(Lock::compiled));
  return {.path = immortal<Paths>().insert(root).first->c_str(),
          .entry_count = entries.size(),
          .size = total_size(entries),
          .size_limit = limit};
}

void remove_entries() {
  std::string problem;
  for (const Entry& entry : all_entries(folder())) {
    if (unlink(entry.path.c_str()) == 0 || errno == ENOENT) continue;
    problem = text("the cache's entry `{}` can't be removed: {}", entry.path.native(), describe_errno(errno));
  }
  if (!problem.empty()) throw Error(PK_ERROR_UNAVAILABLE, problem);
}

}  // namespace

std::optional<std::string> load(std::string_view key) {
  const std::string digest = format::hash(key);
  const fs::path path = entry_path(digest);
  const support::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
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
  const uint64_t limit = size_limit() / digits.size();
  if (path.empty() || bytes.size() + 2 * digest_size > limit) return;
  make_private_folders(path.parent_path());
  std::string draft = path.native() + std::string(draft_suffix);
  const support::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file || !file.write(digest + format::hash(bytes)) || !file.write(bytes) ||
      rename(draft.c_str(), path.c_str()) != 0) {
    log("cache: {} can't be written: {}", path.native(), describe_errno(errno));
    if (file) unlink(draft.c_str());
    return;
  }
  shrink(path.parent_path(), limit);
}

}  // namespace pk::core::disk_cache

using namespace pk::core;

pk_status pk_cache_get_info(pk_cache_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    output.set(disk_cache::describe());
  });
}

pk_status pk_cache_clear() { return guard(__func__, disk_cache::remove_entries); }

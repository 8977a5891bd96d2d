#include "support/process.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>
#include <filesystem>

namespace pk::support {
namespace {

constinit std::array<std::mutex, static_cast<size_t>(Lock::count)> mutexes;

void lock_all() {
  for (std::mutex& mutex : mutexes) mutex.lock();
}

void unlock_all() {
  for (std::mutex& mutex : mutexes) mutex.unlock();
}

struct Location {
  Location() {
    Dl_info library{};
    std::error_code ignored;
    dladdr(&mutexes, &library);
    folder = std::filesystem::canonical(library.dli_fname, ignored).parent_path();
  }
  std::string folder;
};

// The path that the library was loaded by may be relative, so it is resolved before any chdir.
[[gnu::constructor]] void on_load() {
  library_folder();
  pthread_atfork(lock_all, unlock_all, unlock_all);
}

}  // namespace

std::mutex& global_mutex(Lock lock) { return mutexes.at(static_cast<size_t>(lock)); }

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

const std::string& library_folder() { return immortal<Location>().folder; }

}  // namespace pk::support

// State that the whole process shares, kept safe across fork and exit.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <new>
#include <string>
#include <string_view>

namespace pk::support {

// The one instance of T. It is never destroyed, since static destructors and other threads may call
// the library while the process exits.
template <class T>
T& immortal() {
  alignas(T) static std::array<std::byte, sizeof(T)> storage;
  static T* const instance = new (storage.data()) T;
  return *instance;
}

// In the order in which they may be nested. A fork takes them all, so the child finds none held.
enum class Lock { backends, array_tables, test_calls, compiled, trace, addresses, faults, failures, count };
std::mutex& global_mutex(Lock lock);

// Empty if it is not set.
std::string_view environment(const char* name);

// Whether the variable is set, to anything but nothing or 0.
inline bool is_switched_on(const char* name) { return !environment(name).empty() && environment(name) != "0"; }

// The folder of libpolykern.so, as an absolute path.
const std::string& library_folder();

}  // namespace pk::support

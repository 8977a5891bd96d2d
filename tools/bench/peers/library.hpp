// A peer's library, opened at run time so that the benchmark also runs where it is absent.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <stdexcept>
#include <string>

namespace pk::bench {

class Library {
 public:
  // Opens the first of `names` that it can. It stays open.
  Library(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const function = dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace pk::bench

// A header's function, from the Library that `library()` returns. It is looked up once, under the
// name that the header's macros give it.
#define PK_NAME_OF(function) #function
#define PK_LOADED(function)                                                              \
  ([] {                                                                                  \
    static auto* const found = library().find<decltype(function)>(PK_NAME_OF(function)); \
    return found;                                                                        \
  }())

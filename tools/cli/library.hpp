// The C interface with exceptions and ownership.
#pragma once

#include <fmt/core.h>
#include <polykern/polykern.h>

#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace pk::cli {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

struct LibraryError : std::runtime_error {
  explicit LibraryError(pk_status status) : runtime_error(pk_status_message(status)), code(pk_status_code(status)) {}
  pk_code code;
};

inline void check(pk_status status) {
  if (status != PK_OK) throw LibraryError(status);
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, pk_status (*)(Handle)>;

// Calls `create(args..., &handle)` and owns the handle.
template <class Handle, class Create, class... Args>
Owned<Handle> make(pk_status (*release)(Handle), Create create, Args... args) {
  Handle handle = nullptr;
  check(create(args..., &handle));
  return {handle, release};
}

template <class Subject, class Info>
Info get_info(pk_status (*get)(Subject, Info*), Subject subject) {
  Info info{.struct_size = sizeof(Info)};
  check(get(subject, &info));
  return info;
}

}  // namespace pk::cli

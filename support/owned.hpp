// For the parts of the library that are built on its public functions.
#pragma once

#include <polykern/array.h>
#include <polykern/texture.h>

#include <memory>
#include <type_traits>

#include "support/error.hpp"

namespace pk::support {

inline void check(pk_status status) {
  if (status != PK_OK) fail(pk_status_code(status), "{}", pk_status_message(status));
}

struct Release {
  void operator()(pk_device handle) const { pk_device_release(handle); }
  void operator()(pk_queue handle) const { pk_queue_release(handle); }
  void operator()(pk_event handle) const { pk_event_release(handle); }
  void operator()(pk_buffer handle) const { pk_buffer_release(handle); }
  void operator()(pk_module handle) const { pk_module_release(handle); }
  void operator()(pk_kernel handle) const { pk_kernel_release(handle); }
  void operator()(pk_graph handle) const { pk_graph_release(handle); }
  void operator()(pk_array handle) const { pk_array_release(handle); }
  void operator()(pk_texture handle) const { pk_texture_release(handle); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls a function whose last parameter receives a handle.
template <class Handle, class Function, class... Arguments>
Owned<Handle> make(Function function, const Arguments&... arguments) {
  Handle handle = nullptr;
  check(function(arguments..., &handle));
  return Owned<Handle>(handle);
}

template <class Subject, class Info>
Info info_from(pk_status (*get)(Subject, Info*), std::type_identity_t<Subject> subject) {
  Info info{.struct_size = sizeof info};
  check(get(subject, &info));
  return info;
}

}  // namespace pk::support

// Where the kit meets the C interface: statuses, owned handles, and the objects behind its own handles.
#pragma once

#include <polykern/testing.h>

#include <memory>
#include <mutex>
#include <unordered_map>

#include "array/error.hpp"

namespace pk::testing {

using array::check;
using array::export_to;
using array::fail;
using array::given;
using array::imported;
using array::output;
using array::text;

// A verdict, or a callback's failure. It reaches the caller as it is.
struct Outcome : std::exception {
  explicit Outcome(pk_status status) : status(status) {}
  pk_status status;
};

template <class... Values>
[[noreturn]] void conclude(pk_code code, fmt::format_string<const Values&...> pattern, const Values&... values) {
  throw Outcome(pk_status_create(code, array::vtext(pattern, fmt::make_format_args(values...)).c_str()));
}

// The body of a public function.
template <class Body>
pk_status entry(const char* function, const Body& body) {
  try {
    body();
    return PK_OK;
  } catch (const Outcome& outcome) {
    return outcome.status;
  } catch (const std::exception&) {
    return array::current_status(function);
  }
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, pk_status (*)(Handle)>;

// Calls `create(arguments..., &handle)` and owns the handle.
template <class Handle, class Create, class... Arguments>
Owned<Handle> make(pk_status (*release)(Handle), Create create, const Arguments&... arguments) {
  Handle handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, release};
}

template <class Subject, class Info>
Info info_from(pk_status (*get)(Subject, Info*), std::type_identity_t<Subject> subject) {
  Info info{.struct_size = sizeof info};
  check(get(subject, &info));
  return info;
}

// Guards every Registry, also across a fork.
std::mutex& registry_mutex();

// The objects that callers may name, so that a stale or stray name is an error.
template <class Object>
class Registry {
 public:
  static void add(const void* name, std::shared_ptr<Object> object) {
    const std::lock_guard lock(registry_mutex());
    objects()[name] = std::move(object);
  }

  // These two give null for a name that is not there.
  static std::shared_ptr<Object> find(const void* name) {
    const std::lock_guard lock(registry_mutex());
    const auto found = objects().find(name);
    return found != objects().end() ? found->second : nullptr;
  }

  static std::shared_ptr<Object> remove(const void* name) {
    const std::lock_guard lock(registry_mutex());
    const auto node = objects().extract(name);
    return node ? node.mapped() : nullptr;
  }

 private:
  // It is never destroyed, so that static objects may release their handles.
  static auto& objects() {
    static auto* const instance = new std::unordered_map<const void*, std::shared_ptr<Object>>;
    return *instance;
  }
};

}  // namespace pk::testing

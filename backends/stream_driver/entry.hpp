// A function of a driver library, found by name when the plugin starts.
#pragma once

#include <dlfcn.h>

#include <polykern/plugin.hpp>
#include <string>

namespace pk::stream_driver {

using plugin::Error;

// Throws the Error for a failed call. Each driver defines it for its own type of result.
template <class Result>
[[noreturn]] void fail(Result result, const char* call);

enum class Need { required, optional };

template <class Function>
class Entry;

template <class Result, class... Parameters>
class Entry<Result(Parameters...)> {
 public:
  Entry(void* library, const char* name, Need need = Need::required)
      : function_(reinterpret_cast<Result (*)(Parameters...)>(dlsym(library, name))), name_(name) {
    if (function_ == nullptr && need == Need::required) {
      throw Error(PK_ERROR_UNAVAILABLE, std::string("the driver is too old: it has no ") + name, "update the driver");
    }
  }

  bool exists() const { return function_ != nullptr; }
  Result attempt(Parameters... arguments) const { return function_(arguments...); }
  void operator()(Parameters... arguments) const { check(function_(arguments...)); }

  // Success is zero in both drivers.
  void check(Result result) const {
    if (result != Result{}) [[unlikely]] {
      fail(result, name_);
    }
  }

 private:
  Result (*function_)(Parameters...);
  const char* name_;
};

}  // namespace pk::stream_driver

// A member of a table that has a member `library`. The vendor's header renames a function to the
// version that matches its declaration, so the name is quoted only after that has happened.
#define PK_QUOTE(name) #name
#define PK_ENTRY(member, function, ...) \
  Entry<decltype(function)> member { library, PK_QUOTE(function), __VA_ARGS__ }

// Errors are exceptions inside the library, and become a status at the ABI's edge.
#pragma once

#include <fmt/core.h>
#include <polykern/polykern.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace pk::support {

struct Error : std::runtime_error {
  Error(pk_code code, const std::string& message) : std::runtime_error(message), code(code) {}
  pk_code code;
};

// A mistake in the call itself, such as a null pointer. Its message gets the function's name.
struct CallError : Error {
  using Error::Error;
};

// A kernel's fault. `kind` is a pk_fault.
struct FaultError : Error {
  FaultError(uint32_t kind, const std::string& message) : Error(PK_ERROR_KERNEL_FAULT, message), kind(kind) {}
  uint32_t kind;
};

// A verdict, or a callback's failure, which reaches the caller as it is.
struct FinalStatus : std::exception {
  explicit FinalStatus(pk_status status) : status(status) {}
  pk_status status;
};

std::string format_text(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
std::string text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return format_text(format, fmt::make_format_args(arguments...));
}

template <class Kind = Error, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(pk_code code, fmt::format_string<Arguments...> format,
                                                 Arguments&&... arguments) {
  throw Kind(code, format_text(format, fmt::make_format_args(arguments...)));
}

bool logging();
void write_log(const std::string& line);

template <class... Arguments>
void log(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (logging()) write_log(format_text(format, fmt::make_format_args(arguments...)));
}

// The items with commas between them; a long list is cut short.
template <class Items>
std::string listed(const Items& items) {
  constexpr size_t most = 20;
  std::string result;
  size_t count = 0;
  for (const auto& item : items) {
    if (count == most) return text("{} and {} more", result, items.size() - most);
    result += text("{}`{}`", count++ == 0 ? "" : ", ", item);
  }
  return result;
}

// Which messages get the name of the public function that failed.
enum class Naming { call_errors, all };

pk_status to_status(const char* function, const std::exception& error, Naming naming) noexcept;

// The body of a public function.
template <Naming naming = Naming::call_errors, class Body>
pk_status guard(const char* function, Body&& body) {
  try {
    std::forward<Body>(body)();
    return PK_OK;
  } catch (const std::exception& error) {
    return to_status(function, error, naming);
  }
}

// The same in the array library and the testing kit, whose messages name no kernel or device of their own.
template <class Body>
pk_status named_guard(const char* function, Body&& body) {
  return guard<Naming::all>(function, std::forward<Body>(body));
}

}  // namespace pk::support

namespace pk::core {
using namespace support;
}

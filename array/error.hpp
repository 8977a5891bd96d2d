// Errors are exceptions inside the array library, and become a status at its edge.
#pragma once

#include <fmt/core.h>
#include <polykern/array.h>

#include <cstring>
#include <exception>
#include <span>
#include <string>

namespace pk::array {

struct Failure : std::exception {
  Failure(pk_code code, std::string message) : code(code), message(std::move(message)) {}
  const char* what() const noexcept override { return message.c_str(); }

  pk_code code;
  std::string message;
};

std::string vtext(fmt::string_view pattern, fmt::format_args values);

template <class... Values>
std::string text(fmt::format_string<const Values&...> pattern, const Values&... values) {
  return vtext(pattern, fmt::make_format_args(values...));
}

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(pk_code code, fmt::format_string<const Values&...> pattern,
                                                 const Values&... values) {
  throw Failure(code, vtext(pattern, fmt::make_format_args(values...)));
}

inline void check(pk_status status) {
  if (status != PK_OK) fail(pk_status_code(status), "{}", pk_status_message(status));
}

// Of the exception that is being handled.
pk_status current_status(const char* function) noexcept;

// The body of a public function.
template <class Body>
pk_status entry(const char* function, const Body& body) {
  try {
    body();
    return PK_OK;
  } catch (const std::exception&) {
    return current_status(function);
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) fail(PK_ERROR_INVALID_ARGUMENT, "`{}` is null", name);
  return *pointer;
}

template <class T>
std::span<T> given(T* items, uint32_t count, const char* name) {
  return {count != 0 ? &given(items, name) : items, count};
}

// An output of a public function, which is zero until the function succeeds.
template <class T>
T& output(T* pointer, const char* name) {
  return given(pointer, name) = {};
}

// These copy between the caller's version of a struct that starts with its size, and ours.
void import_struct(void* ours, size_t size, const void* theirs, const char* name);
void export_struct(const void* ours, size_t size, void* theirs, const char* name);

// Null gives zeros.
template <class T>
T imported(const T* theirs, const char* name) {
  T ours{};
  if (theirs != nullptr) import_struct(&ours, sizeof ours, theirs, name);
  return ours;
}

template <class T>
void export_to(T* theirs, const T& ours = {}) {
  export_struct(&ours, sizeof ours, theirs, "info");
}

}  // namespace pk::array

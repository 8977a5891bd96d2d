#include "support/error.hpp"

#include <fmt/format.h>
#include <polykern/runtime.h>

#include <array>
#include <cstdio>
#include <new>

#include "support/process.hpp"

namespace pk::support {
namespace {

// A status is a fault's kind above a serial number above its code, so it needs no release.
constexpr unsigned code_bits = 8;
constexpr unsigned fault_shift = 60;

struct Failures {
  struct Entry {
    uint64_t status = 0;
    std::string message;
  };
  Entry& entry(uint64_t status) { return entries.at((status >> code_bits) % entries.size()); }

  uint64_t serial = 0;
  std::array<Entry, 1024> entries;
};

const char* describe(pk_code code) {
  static constexpr std::array descriptions = {"success",
                                              "an argument is invalid",
                                              "a handle is null, released or of the wrong kind",
                                              "a range or size is past its limit",
                                              "memory has run out",
                                              "a file, kernel or variable was not found",
                                              "a backend, a device or the compiler can't run here",
                                              "the device lacks a feature",
                                              "the source does not compile",
                                              "the code is damaged or for another device",
                                              "a kernel faulted",
                                              "the device was lost",
                                              "the time ran out",
                                              "the driver failed",
                                              "Polykern failed",
                                              "an element type does not suit the operation",
                                              "results differ",
                                              "a check could not decide",
                                              "a matrix is singular, indefinite or not finite"};
  return code < descriptions.size() ? descriptions.at(code) : "an unknown error";
}

pk_code code_of(const std::exception& error) {
  if (const auto* own = dynamic_cast<const Error*>(&error)) return own->code;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return PK_ERROR_OUT_OF_MEMORY;
  if (dynamic_cast<const std::length_error*>(&error) != nullptr) return PK_ERROR_OUT_OF_RANGE;
  return dynamic_cast<const std::system_error*>(&error) != nullptr ? PK_ERROR_UNAVAILABLE : PK_ERROR_INTERNAL;
}

// Call it under Lock::failures.
const char* message_of(pk_status status) {
  const auto bits = reinterpret_cast<uintptr_t>(status);
  const Failures::Entry& entry = immortal<Failures>().entry(bits);
  return bits != 0 && entry.status == bits ? entry.message.c_str() : describe(pk_status_code(status));
}

// A thread_local string would be gone by the time a static destructor asks for a message.
std::string& message_of_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* message) { delete static_cast<std::string*>(message); });
    return created;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new std::string);
  return *static_cast<std::string*>(pthread_getspecific(key));
}

}  // namespace

std::string format_text(fmt::string_view format, fmt::format_args arguments) { return fmt::vformat(format, arguments); }

bool logging() {
  static const bool enabled = is_switched_on("POLYKERN_LOG");
  return enabled;
}

void write_log(const std::string& line) { std::fprintf(stderr, "polykern: %s\n", line.c_str()); }

pk_status to_status(const char* function, const std::exception& error, Naming naming) noexcept {
  if (const auto* given = dynamic_cast<const FinalStatus*>(&error)) return given->status;
  const pk_code code = code_of(error);
  uint64_t status = code;
  if (const auto* fault = dynamic_cast<const FaultError*>(&error)) status |= uint64_t{fault->kind} << fault_shift;
  try {
    std::string message = error.what();
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) message = "the host is out of memory";
    if (naming == Naming::all || dynamic_cast<const Error*>(&error) == nullptr ||
        dynamic_cast<const CallError*>(&error) != nullptr) {
      message = text("{}: {}", function, message);
    }
    if (code != PK_ERROR_TIMEOUT) log("{} failed: {}", function, message);
    const std::lock_guard lock(global_mutex(Lock::failures));
    auto& failures = immortal<Failures>();
    status |= ++failures.serial << code_bits;
    failures.entry(status) = {status, std::move(message)};
  } catch (const std::bad_alloc&) {
    status = code;
  }
  return reinterpret_cast<pk_status>(status);
}

}  // namespace pk::support

using namespace pk::support;

const char* pk_version() { return POLYKERN_VERSION; }

pk_status pk_status_create(pk_code code, const char* message) {
  if (code == PK_SUCCESS) return PK_OK;
  return guard("a library's call", [&] {
    if (code >> code_bits != 0) fail(PK_ERROR_INVALID_ARGUMENT, "pk_status_create: {} is no status code", code);
    throw Error(code, message != nullptr ? message : describe(code));
  });
}

pk_code pk_status_code(pk_status status) { return reinterpret_cast<uintptr_t>(status) & ((1U << code_bits) - 1); }

pk_fault pk_status_fault(pk_status status) { return reinterpret_cast<uintptr_t>(status) >> fault_shift; }

const char* pk_status_message(pk_status status) {
  try {
    const std::lock_guard lock(global_mutex(Lock::failures));
    return message_of_thread().assign(message_of(status)).c_str();
  } catch (const std::bad_alloc&) {
    return describe(pk_status_code(status));
  }
}

uint64_t pk_status_copy_message(pk_status status, char* text, uint64_t capacity) {
  const std::lock_guard lock(global_mutex(Lock::failures));
  const std::string_view message = message_of(status);
  if (text != nullptr && capacity != 0) text[message.copy(text, capacity - 1)] = '\0';
  return message.size();
}

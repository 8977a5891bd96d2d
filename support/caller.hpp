// Reading what callers pass, and writing what they get back.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "support/error.hpp"

namespace pk::support {

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`{}` is null", name);
  return pointer;
}

template <class T>
std::span<T> required_array(T* items, uint64_t count, const char* name) {
  return {count == 0 ? items : required(items, name), count};
}

template <class... Outputs>
void clear(Outputs*... outputs) {
  ((outputs != nullptr ? void(*outputs = Outputs{}) : void()), ...);
}

template <class T>
T& cleared(T* output, const char* name) {
  return *required(output, name) = T{};
}

// The size that a sized struct states. Reading it through the struct's type would assume its length.
inline uint64_t stated_size(const void* sized, const char* name) {
  constexpr uint64_t limit = 4096;
  uint64_t size = 0;
  std::memcpy(&size, required(sized, name), sizeof size);
  if (size <= sizeof size || size > limit) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`{}` has a struct_size of {}; set it to the struct's sizeof", name,
                    size);
  }
  return size;
}

// Members that a shorter struct lacks are zero. A longer one must not use what we don't know.
template <class T>
T read_sized(const T* sized, const char* name) {
  const uint64_t size = stated_size(sized, name);
  if (size == sizeof(T)) return *sized;
  const auto* bytes = reinterpret_cast<const char*>(sized);
  if (size > sizeof(T) && std::any_of(bytes + sizeof(T), bytes + size, [](char byte) { return byte != 0; })) {
    fail<CallError>(PK_ERROR_UNSUPPORTED, "`{}` sets members that Polykern {} does not know; update the library", name,
                    pk_version());
  }
  T value{};
  std::memcpy(&value, bytes, std::min<uint64_t>(size, sizeof value));
  return value;
}

// The same for options, where null gives zeros.
template <class T>
T read_optional(const T* sized, const char* name) {
  return sized != nullptr ? read_sized(sized, name) : T{};
}

// Clears a caller's sized struct at once, and fills in as much as it has room for.
template <class T>
class SizedOutput {
 public:
  SizedOutput(T* sized, const char* name) : size_(stated_size(sized, name)), bytes_(reinterpret_cast<char*>(sized)) {
    std::memset(bytes_ + head, 0, size_ - head);
  }

  void set(const T& value) const {
    std::memcpy(bytes_ + head, reinterpret_cast<const char*>(&value) + head, std::min(size_, sizeof value) - head);
  }

 private:
  static constexpr size_t head = sizeof(T::struct_size);
  size_t size_;
  char* bytes_;
};

inline void check_flags(uint64_t flags, uint64_t known) {
  if ((flags & ~known) != 0) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the flags {:#x} are unknown", flags & ~known);
}

// `alignment` is a power of two.
constexpr uint64_t round_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & ~(alignment - 1); }

constexpr bool fits(uint64_t offset, uint64_t size, uint64_t whole) {
  return offset <= whole && size <= whole - offset;
}

}  // namespace pk::support

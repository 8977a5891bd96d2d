// Errors, and the handles that release themselves. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_HANDLE_HPP
#define POLYKERN_CPP_HANDLE_HPP

#include <polykern/polykern.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace pk {

class Error : public std::runtime_error {
 public:
  Error(pk_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  pk_code code() const noexcept { return code_; }

 private:
  pk_code code_;
};

inline void check(pk_status status) {
  if (status != nullptr) throw Error(pk_status_code(status), pk_status_message(status));
}

// Marks a constructor that takes over a C handle.
inline constexpr struct Adopt {
} adopt;

// Marks one that leaves the handle to its owner, who keeps it alive meanwhile.
inline constexpr struct Borrow {
} borrow;

namespace detail {

// Calls a C function whose last parameter is its result.
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

template <class Sized>
Sized sized() {
  Sized value{};
  value.struct_size = sizeof value;
  return value;
}

template <class Info, class Function, class Subject>
Info info_of(Function function, Subject subject) {
  auto info = sized<Info>();
  check(function(subject, &info));
  return info;
}

template <class Raw, pk_status (*release)(Raw)>
class Handle {
 public:
  Handle() = default;
  Handle(Adopt, Raw handle) : handle_(handle, release) {}
  Handle(Borrow, Raw handle) : handle_(std::shared_ptr<void>(), handle) {}

  Raw get() const noexcept { return handle_.get(); }
  explicit operator bool() const noexcept { return get() != nullptr; }

 protected:
  template <class Function, class... Arguments>
  void create(Function function, Arguments... arguments) {
    handle_.reset(result_of<Raw>(function, arguments...), release);
  }

 private:
  std::shared_ptr<std::remove_pointer_t<Raw>> handle_;
};

template <class T>
uint64_t bytes_of(uint64_t count) {
  if (count >= PK_WHOLE_SIZE / sizeof(T)) {
    throw Error(PK_ERROR_OUT_OF_RANGE, std::to_string(count) + " elements are more than any buffer holds");
  }
  return count * sizeof(T);
}

// The PK_TYPE_* of a number or an enumeration, else PK_TYPE_STRUCT. Bytes have no type.
template <class T>
constexpr uint32_t kind_of() {
  if constexpr (std::is_same_v<T, std::byte>) return PK_TYPE_OPAQUE;
  if constexpr (std::is_enum_v<T> && !std::is_same_v<T, std::byte>) return kind_of<std::underlying_type_t<T>>();
  if (!std::is_arithmetic_v<T> || sizeof(T) > sizeof(uint64_t)) return PK_TYPE_STRUCT;
  if (std::is_same_v<T, bool>) return PK_TYPE_BOOL;
  if (std::is_floating_point_v<T>) return PK_TYPE_FLOAT;
  return std::is_signed_v<T> ? PK_TYPE_INT : PK_TYPE_UINT;
}

// Has `fill` write the elements. A std::vector<bool> has no such storage of its own.
template <class T, class Fill>
std::vector<T> read_vector(uint64_t count, Fill fill) {
  if constexpr (std::is_same_v<T, bool>) {
    const auto values = std::make_unique<bool[]>(count);
    fill(values.get(), count);
    return std::vector<bool>(values.get(), values.get() + count);
  } else {
    std::vector<T> values(count);
    fill(values.data(), count);
    return values;
  }
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> result;
  for (const std::string& string : strings) result.push_back(string.c_str());
  return result;
}

}  // namespace detail

}  // namespace pk

#endif

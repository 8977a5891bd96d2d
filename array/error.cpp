#define FMT_HEADER_ONLY
#include "array/error.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pk::array {
namespace {

size_t stated_size(const void* sized, const char* name) {
  uint64_t size = 0;
  std::memcpy(&size, &given(static_cast<const char*>(sized), name), sizeof size);
  if (size <= sizeof size || size > 4096) {
    fail(PK_ERROR_INVALID_ARGUMENT, "`{}` has a struct_size of {}; set it to the struct's sizeof", name, size);
  }
  return size;
}

}  // namespace

std::string vtext(fmt::string_view pattern, fmt::format_args values) { return fmt::vformat(pattern, values); }

pk_status current_status(const char* function) noexcept {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      const auto* failure = dynamic_cast<const Failure*>(&error);
      return pk_status_create(failure != nullptr ? failure->code : pk_code{PK_ERROR_INTERNAL},
                              text("{}: {}", function, error.what()).c_str());
    }
  } catch (const std::bad_alloc&) {
    return pk_status_create(PK_ERROR_OUT_OF_MEMORY, "the host is out of memory");
  }
}

void import_struct(void* ours, size_t size, const void* theirs, const char* name) {
  const std::span bytes(static_cast<const char*>(theirs), stated_size(theirs, name));
  const size_t shared = std::min(size, bytes.size());
  if (std::ranges::any_of(bytes.subspan(shared), [](char byte) { return byte != 0; })) {
    fail(PK_ERROR_UNSUPPORTED, "`{}` sets members that Polykern {} does not know; update the library", name,
         pk_version());
  }
  std::memcpy(ours, theirs, shared);
}

void export_struct(const void* ours, size_t size, void* theirs, const char* name) {
  const uint64_t their_size = stated_size(theirs, name);
  std::memset(theirs, 0, their_size);
  std::memcpy(theirs, ours, std::min(size, their_size));
  std::memcpy(theirs, &their_size, sizeof their_size);
}

}  // namespace pk::array

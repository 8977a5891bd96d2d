// Puts a test's own code around a function of the driver.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <string_view>

namespace pk::test {

// A function that calls `Body` with the real one and then its own arguments.
template <class Body, class Result, class... Arguments>
PFN_vkVoidFunction wrap(Result (*real)(Arguments...), Body /*body*/) {
  static Result (*saved)(Arguments...) = nullptr;
  saved = real;
  return reinterpret_cast<PFN_vkVoidFunction>(
      +[](Arguments... arguments) -> Result { return Body{}(saved, arguments...); });
}

// `found`, or under `linux_driver` a function around it.
PFN_vkVoidFunction under_linux_driver(const char* name, PFN_vkVoidFunction found);

}  // namespace pk::test

// For a function with the variables `name` and `found`.
#define PK_WRAP(function, ...) \
  if (std::string_view(name) == #function) return wrap(reinterpret_cast<PFN_##function>(found), __VA_ARGS__)

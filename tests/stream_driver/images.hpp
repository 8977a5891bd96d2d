// Native images, for the tests of both stream-driver plugins.
#pragma once

#include <string>

#include "support/harness.hpp"

namespace pk::test {

// Its parameters have padding between them and after them.
inline constexpr const char* padded_kernel = R"(
  extern "C" __global__ void combine(char tens, double* out, short ones) { *out = tens * 10 + ones; }
)";

// Loads a bundle of padded_kernel for `target`.
pk_status try_bundle(pk_device on, const char* target);

pk_status try_native(const std::string& image);

// `image` holds padded_kernel.
void check_native_kernel(const std::string& image);

// Every cut of `image` is refused, and no change of a byte in `first` to `last` crashes.
void check_damage(const std::string& image, size_t first, size_t last);

}  // namespace pk::test

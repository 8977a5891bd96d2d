// How a 64-bit pointer on SPIR-V says that it is no device address. The library and the compiler's passes both include
// this file.
#pragma once

namespace pk::compiler {

// A set of these.
using Spaces = unsigned;
inline constexpr Spaces in_global = 1;
inline constexpr Spaces in_shared = 2;
inline constexpr Spaces in_private = 4;
inline constexpr Spaces in_arguments = 8;

inline constexpr unsigned tag_shift = 56;

constexpr unsigned long long tag_of(Spaces space) { return 0x70 + space; }

}  // namespace pk::compiler

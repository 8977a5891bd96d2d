// POLYKERN_DEBUG, and what kernels that check their pointers may touch.
#pragma once

#include "core/launch/arguments.hpp"

namespace pk::core {

bool debugging();

inline bool is_debugged(const Kernel& kernel) {
  return debugging() || kernel.offset_of(detail::LaunchField::extents) != format::none;
}

// What a kernel may touch through its arguments.
std::vector<detail::Extent> extents_of(const PackedArguments& packed, std::span<const pk_arg> args);

}  // namespace pk::core

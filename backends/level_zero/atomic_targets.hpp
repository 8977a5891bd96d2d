// Which of a kernel's arguments hold the addresses that its atomics update.
#pragma once

#include "spirv/binary.hpp"

namespace pk::level_zero {

// Eight bytes of one of the entry point's parameters.
struct AddressArgument {
  uint32_t parameter;
  uint32_t offset;
  auto operator<=>(const AddressArgument&) const = default;
};

// With `is_packed`, the first parameter stands for what it points to, as a compiled kernel's does. An address that the
// kernel loads from a buffer is not followed.
std::set<AddressArgument> find_atomic_targets(const spirv::Binary& binary, const std::string& symbol, bool is_packed);

}  // namespace pk::level_zero

// Intel's driver may walk a block of several rows along y first, and its subgroups then don't hold
// consecutive threads. So such a block is launched as one row, with code that still sees its shape.
#pragma once

#include <array>

#include "spirv/binary.hpp"

namespace pk::level_zero {

using Block = std::array<uint32_t, 3>;

// A compiled kernel's module, changed to run as one row of all the threads of `block`.
std::string as_one_row(const spirv::Binary& binary, const Block& block);

}  // namespace pk::level_zero

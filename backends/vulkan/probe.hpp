// Vulkan lets a driver split a multiply-add and approximate division and square root, and offers no
// way to ask. So we run them once on hard cases, and remember the answer on disk.
#pragma once

#include "transfers.hpp"

namespace pk::vulkan {

// Those of fma32, exact32, fma64 and exact64 that hold, and the matrix units, each followed by a comma.
std::string probed_traits(Context& context, Transfers& transfers);

}  // namespace pk::vulkan

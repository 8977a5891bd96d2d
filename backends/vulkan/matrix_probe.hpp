// Vulkan does not say which lane holds which element of a cooperative matrix. So we load matrices whose elements are
// their own positions, and look at what each lane got.
#pragma once

#include "transfers.hpp"

namespace pk::vulkan {

// The trait of each matrix unit that kernels can use, each followed by a comma.
std::string probed_matrix_traits(Context& context, Transfers& transfers);

}  // namespace pk::vulkan

// Stream-ordered memory. It all comes from the core's pool, so one of CUDA's pools is only an account of its use.
#pragma once

#include "compat/runtime/allocation.hpp"

namespace pk::cudart {

// Device memory that counts as the graphs' own.
AllocationRef allocate_for_graph(Device& device, size_t size);

}  // namespace pk::cudart

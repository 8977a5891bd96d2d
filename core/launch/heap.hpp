// Each device's heap, for malloc and new in kernels.
#pragma once

#include "core/memory/buffer.hpp"

namespace pk::core {

// It is allocated at the first call. Call it without a queue's lock.
std::shared_ptr<Buffer> heap_of(PooledDevice& device);

}  // namespace pk::core

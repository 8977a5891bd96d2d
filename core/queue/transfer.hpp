// Copies between a buffer and ordinary host memory.
#pragma once

#include "core/memory/buffer.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {

// `source` may be reused on return.
void upload(Queue& queue, const Range& destination, const void* source);

// Waits for its own work, and reports no fault.
void download(Queue& queue, void* destination, const Range& source);

}  // namespace pk::core

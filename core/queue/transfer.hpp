// Copies between a buffer and ordinary host memory.
#pragma once

#include "core/memory/buffer.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {

// Up to here, a copy of the caller's bytes costs less than a wait for the queue.
inline constexpr uint64_t largest_staged_on_host = uint64_t{256} << 10;

// Waits until the host may touch a range.
void acquire(Queue& queue, Access access);

// `source` may be reused on return.
void upload(Queue& queue, const Range& destination, const void* source);

// Waits for its own work, and reports no fault.
void download(Queue& queue, void* destination, const Range& source);

}  // namespace pk::core

// Buffers over memory that the caller owns.
#pragma once

#include <polykern/interop.h>

#include "core/memory/buffer.hpp"

namespace pk::core {

std::shared_ptr<Buffer> wrap(PooledDevice& device, void* host, uint64_t size);

// Its contents are ready once `producer` is done.
pk_buffer import_memory(PooledDevice& device, const pk_borrowed_memory& memory, Timeline& producer);

}  // namespace pk::core

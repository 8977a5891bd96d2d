// Buffers over memory that the caller owns.
#pragma once

#include "core/memory/buffer.hpp"

namespace pk::core {

std::shared_ptr<Buffer> wrap(Device& device, void* host, uint64_t size);

// Borrowed memory may be dropped under any lock, so its owner is told by the device's returner. Only a public
// release knows that it holds none. While this is set, memory that has no work left puts its callback there.
inline thread_local constinit OwnerCallback* callback_of_release = nullptr;

template <class Release>
pk_status release_and_tell_owner(Release release) {
  OwnerCallback tell_owner;
  OwnerCallback*& place = callback_of_release;
  place = &tell_owner;
  pk_status status = release();
  place = nullptr;
  if (tell_owner) tell_owner();
  return status;
}

}  // namespace pk::core

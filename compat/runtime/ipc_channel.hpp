// Brings an object's description, with a file descriptor, from the process that offers it to one that has its ticket.
#pragma once

#include <polykern/runtime.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>

namespace pk::cudart {

// What CUDA's handles of 64 bytes hold. Both numbers are random.
struct Ticket {
  using Number = std::array<uint32_t, 8>;
  Number process;
  Number object;
};

// Gives nothing once the object is gone. The caller closes the descriptor. It runs on another thread.
using Describe = std::function<std::optional<pk_ipc_memory>()>;

// The offer stands while `object` lives, and a second call gives the same ticket.
Ticket offer(const std::shared_ptr<void>& object, Describe describe);

// The caller closes the descriptor.
pk_ipc_memory redeem(const Ticket& ticket);

}  // namespace pk::cudart

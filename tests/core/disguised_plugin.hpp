// A test plugin that runs everything on the CPU plugin, but claims to be a GPU with little memory.
// The variable DISGUISE_NAME, for the name that it is installed under, changes it in one way.
#pragma once

#include <atomic>
#include <cstdint>

namespace pk::test {

inline constexpr uint64_t disguised_memory_size = uint64_t{64} << 20;

// Exported as `disguised_state`.
struct DisguisedState {
  std::atomic<int> starts;
  std::atomic<int> queries;
  std::atomic<int> events_recorded;
  std::atomic<int> waits_between_queues;
  std::atomic<int> allocations;
  std::atomic<int> live_objects;       // queues, modules, kernels and memory
  std::atomic<int> kernels_destroyed;  // counted before the pause of the disguise "slow-release"
  std::atomic<bool> lost;
  std::atomic<bool> shut_down;  // from then on, destroying an object aborts
};

}  // namespace pk::test

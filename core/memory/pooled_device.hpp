// A device with its memory.
#pragma once

#include "core/memory/address_map.hpp"
#include "core/memory/copy_team.hpp"
#include "core/memory/pool.hpp"
#include "support/handles.hpp"

namespace pk::core {

class PooledDevice : public Device {
 public:
  using Handle = pk_device;
  static constexpr Kind handle_kind = Kind::device;

  // Releasing the last one gives the idle memory back.
  pk_device new_handle();

  Pool& pool() { return pool_; }
  AddressMap& addresses() { return addresses_; }
  CopyTeam& copy_team() { return copy_team_; }

  // Two at once might each get some of the compute units, and wait for the rest for ever.
  Usage& cooperative_launches() { return cooperative_launches_; }

  // For wrapped memory, which must be let go before its owner can see that the work is done.
  Reaper& wrapped_memory_reaper() { return wrapped_memory_reaper_; }

  // For imported memory, whose owner's callback is told.
  Reaper& imported_memory_reaper() { return imported_memory_reaper_; }

  std::array<Reaper*, 3> reapers() { return {&reaper(), &wrapped_memory_reaper_, &imported_memory_reaper_}; }

 protected:
  using Device::Device;

 private:
  std::atomic<uint64_t> handle_count_{0};
  Reaper wrapped_memory_reaper_{*this};
  Reaper imported_memory_reaper_{*this};
  AddressMap addresses_;
  CopyTeam copy_team_;
  Usage cooperative_launches_{Usage::Sharing::exclusive};
  alignas(64) Pool pool_{*this};
};

inline PooledDevice& device_of(pk_device handle) { return look_up_immortal<PooledDevice>(handle); }

}  // namespace pk::core

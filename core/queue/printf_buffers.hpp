// The memory into which a queue's kernels print.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "core/memory/pooled_device.hpp"

namespace pk::core {

// The host may read an area only while no kernel writes it. So a wait seals the current area, and
// work that another thread submits meanwhile gets a new one. It is guarded by the queue's lock.
class PrintfBuffers {
 public:
  struct Area;

  static std::shared_ptr<Area> make_area(PooledDevice& device);

  bool can_serve() const { return !areas_.empty() && areas_.back().use_count() == 1; }
  void adopt(std::shared_ptr<Area> area, uint64_t completed);

  // Gives the address for the work with that ticket.
  uint64_t use(uint64_t ticket);

  // The seal holds while the result lives.
  std::shared_ptr<const void> seal() const;

  // Takes what the work up to a ticket that is done has printed.
  std::string collect(uint64_t completed);
  bool pending() const;

 private:
  void harvest(uint64_t completed);

  std::deque<std::shared_ptr<Area>> areas_;  // the current one is last
  std::string output_;
};

}  // namespace pk::core

// A queue's side of what kernels report: the fault record and the printf buffer.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>

#include "core/memory/pool.hpp"
#include "format/image.hpp"

namespace pk::core {

using SharedImage = std::shared_ptr<const format::Image>;

struct MessageNeeds {
  bool fault = false;
  bool output = false;
  std::span<const SharedImage> images;  // of the kernels, to word their faults
  bool any() const { return fault || output; }
};

struct MessageAddresses {
  uint64_t fault = 0;
  uint64_t output = 0;
  bool operator==(const MessageAddresses&) const = default;
};

inline uint64_t kernel_id(const format::Kernel& kernel) { return reinterpret_cast<uintptr_t>(&kernel); }

// The host may read an area only while no kernel writes it. So a wait seals the current area, and
// work that another thread submits meanwhile gets a new one. It is guarded by the queue's lock.
class Messages {
 public:
  struct Area;

  struct Report {
    std::string output;
    std::string fault;  // the first, or empty
  };

  static std::shared_ptr<Area> make_area(Device& device, const MessageNeeds& needs);

  bool can_serve(const MessageNeeds& needs) const;
  void adopt(std::shared_ptr<Area> area, uint64_t completed);
  MessageAddresses use(const MessageNeeds& needs, uint64_t ticket);

  // The seal holds while the result lives.
  std::shared_ptr<const void> seal() const;

  // Takes what the work up to a ticket that is done has reported.
  Report collect(uint64_t completed);
  bool pending() const;

 private:
  void harvest(uint64_t completed);

  std::deque<std::shared_ptr<Area>> areas_;  // the current one is last
  Report report_;
};

}  // namespace pk::core

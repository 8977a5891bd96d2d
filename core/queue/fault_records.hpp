// The memory into which kernels write their faults. Each launch has a record of its own, which tells whose results
// are spoilt.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/memory/pooled_device.hpp"
#include "format/image.hpp"

namespace pk::core {

using SharedImage = std::shared_ptr<const format::Image>;

inline uint64_t kernel_id(const format::Kernel& kernel) { return reinterpret_cast<uintptr_t>(&kernel); }

// Records for one queue, whose lock guards them. A single one may be taken again and again, as by a graph's replays.
class FaultRecords {
 public:
  FaultRecords(PooledDevice& device, uint32_t count);

  bool are_all_taken() const { return taken_ >= count_; }

  // Gives the index of a record for kernels of those images.
  uint32_t take(std::span<const SharedImage> images);
  uint64_t address(uint32_t index) const;

  // Where kernels can't use atomics on pinned memory, the records are on the device. These are then what the queue
  // must run before the first launch, and after each.
  std::optional<pk_plugin_fill> first_step() const;
  std::optional<pk_plugin_copy> last_step(uint32_t index) const;
  void note_cleared() { is_cleared_ = true; }

  // The launch may still be running.
  bool is_claimed(uint32_t index) const;

  // Of a launch that is done, or null.
  std::shared_ptr<Fault> fault(uint32_t index);

  // It needs no lock.
  bool has_faulted() const { return has_faulted_; }

 private:
  uint64_t size() const { return count_ * sizeof(detail::FaultRecord); }

  uint32_t count_;
  uint64_t taken_ = 0;
  Pool::Lease on_host_;
  Pool::Lease on_device_;
  bool is_cleared_ = false;
  std::vector<SharedImage> images_;
  std::shared_ptr<Fault> latest_fault_;
  std::atomic<bool> has_faulted_{false};
};

}  // namespace pk::core

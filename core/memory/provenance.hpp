// Which faults a piece of work's results depend on: its own, and those of the work that made its inputs.
//
// Work is enqueued long before anyone knows whether it faults. So each launch that can fault, and all work that uses
// its results, gets a node with links to its inputs' nodes. Once the work is done, its queue settles the node, and
// the links to settled nodes give way to their faults. Work that no such launch feeds has no node.
#pragma once

#include <atomic>
#include <memory>

#include "core/device/timeline.hpp"
#include "core/memory/fault.hpp"
#include "support/small_vector.hpp"

namespace pk::core {

// Lock::faults guards it, once other threads can reach it.
class Provenance {
 public:
  using Inputs = support::SmallVector<std::shared_ptr<Provenance>, 3>;

  explicit Provenance(Point work) : work_(work) {}

  // One that stands for no work, and only gathers its inputs.
  Provenance() = default;

  // These two need no lock. Both are false until the node and all behind it are settled.
  bool is_sound() const { return state_.load(std::memory_order_acquire) == State::sound; }
  bool has_faulted() const { return state_.load(std::memory_order_acquire) == State::faulted; }

  // A thread whose read has failed may read the same data again, and what it then computes from it. These need no lock.
  bool is_known_to(ThreadNumber thread) const { return last_told_.load(std::memory_order_relaxed) == thread; }
  void note_known_to(ThreadNumber thread) { last_told_.store(thread, std::memory_order_relaxed); }

  void add_input(std::shared_ptr<Provenance> input) { inputs_.emplace_back(std::move(input)); }

  // The work is done, with this fault of its own or with null.
  void settle(const std::shared_ptr<Fault>& own);

  // Takes in what has been settled since. Without it, the next two are out of date.
  void update();
  Faults& faults() { return faults_; }
  bool is_empty() const { return faults_.empty() && inputs_.empty(); }

  // The work that has yet to be settled, of its own and behind it.
  Fence unsettled_work();

 private:
  enum class State : uint8_t { open, sound, faulted };

  bool is_settled() const { return work_.queue == nullptr; }
  void absorb_settled_inputs();
  void publish_state();
  void add_fault(const std::shared_ptr<Fault>& fault);

  std::atomic<State> state_{State::open};
  std::atomic<ThreadNumber> last_told_{0};
  Point work_;
  uint64_t last_walk_ = 0;
  Inputs inputs_;
  Faults faults_;
};

}  // namespace pk::core

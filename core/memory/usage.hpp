// Which work has touched a piece of memory, and what its contents were computed by.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "core/device/timeline.hpp"
#include "core/memory/provenance.hpp"

namespace pk::core {

// Whoever holds the last reference to the resource may use it without the lock.
class Usage {
 public:
  // The reads of an exclusive one follow each other, even on unordered queues.
  enum class Sharing : bool { usual, exclusive };
  Usage() = default;
  explicit Usage(Sharing sharing) : sharing_(sharing) {}

  // `owner` is any address that only this thread uses. It may lock twice, and then unlocks at once.
  bool try_lock(const void* owner) {
    const void* holder = nullptr;
    return holder_.compare_exchange_strong(holder, owner, std::memory_order_acquire) || holder == owner;
  }

  void unlock(const void* owner) {
    if (holder_.load(std::memory_order_relaxed) == owner) holder_.store(nullptr, std::memory_order_release);
  }

  // The usual case, in which there is nothing to wait for.
  bool is_only_used_by(const Timeline& queue) const { return only_user_ == &queue; }

  // Whether another library's work may conflict with this access.
  bool is_lent(bool writes) const { return (writes ? loans_ : writing_loans_) != 0; }

  // These five take the lock themselves.
  void begin_loan(bool writes);
  void end_loan(Timeline& borrower, bool writes);
  Fence inherited();
  std::shared_ptr<Provenance> current_provenance();
  void forget_provenance();

  // Visits the work that must come before an access. Even an unordered queue starts after the memory's last owner.
  template <class Visit>
  void for_each_conflict(bool writes, bool is_ordered, Visit visit) const {
    if (!is_ordered || !has_ordered_write_) std::ranges::for_each(inherited_.points(), visit);
    if (is_ordered) std::ranges::for_each(writes_.points(), visit);
    if ((is_ordered && writes) || sharing_ == Sharing::exclusive) std::ranges::for_each(reads_.points(), visit);
  }

  // An ordered access is one that comes after all of its conflicts.
  void note(Point point, bool writes, bool is_ordered = false) {
    if (!is_only_used_by(*point.queue)) note_new_user(*point.queue, writes && is_ordered);
    (writes ? writes_ : reads_).add(point);
  }

  void note_writes(const Fence& work) {
    for (const Point point : work.points()) note(point, true);
  }

  // The memory goes to a new owner.
  void hand_on() {
    if (!reads_.points().empty() || !writes_.points().empty()) inherit_uses();
    exposed.store(false, std::memory_order_relaxed);
  }

  // From what is known already, without asking the driver.
  bool is_done() const { return reads_.is_done() && writes_.is_done() && inherited_.is_done(); }
  Fence fence() const;

  // Its raw address is out, so any queue may be using it.
  std::atomic<bool> exposed{false};

  // Null where no kernel that can fault has had a part in the contents.
  std::shared_ptr<Provenance> provenance;

 private:
  class Lock;

  void note_new_user(const Timeline& queue, bool follows_all);
  void inherit_uses();

  std::atomic<const void*> holder_{nullptr};
  const Timeline* only_user_ = nullptr;  // a queue whose later work is after all uses, if there is no loan
  Fence reads_;
  Fence writes_;
  Fence inherited_;                 // the uses by the memory's last owner
  bool has_ordered_write_ = false;  // so that what follows writes_ follows inherited_ too
  Sharing sharing_ = Sharing::usual;
  uint32_t loans_ = 0;
  uint32_t writing_loans_ = 0;
};

struct Access {
  Usage* usage;
  bool writes;
  bool replaces = false;  // nothing of the old contents is left
  bool operator==(const Access&) const = default;
};

}  // namespace pk::core

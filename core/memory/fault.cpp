#include "core/memory/fault.hpp"

#include <algorithm>
#include <atomic>

namespace pk::core {
namespace {

constinit std::atomic<ThreadNumber> thread_count{0};

thread_local constinit struct {
  ThreadNumber number = 0;
  uint64_t waits = 0;
} this_thread;

}  // namespace

ThreadNumber this_thread_number() {
  if (this_thread.number == 0) this_thread.number = ++thread_count;
  return this_thread.number;
}

void accept_known_faults() { ++this_thread.waits; }

bool Fault::is_accepted() const {
  const Telling* telling = find(this_thread_number());
  return telling != nullptr && telling->waits_before != this_thread.waits;
}

void Fault::tell() {
  if (!is_known_to(this_thread_number())) told_.push_back({this_thread.number, this_thread.waits});
}

const Fault::Telling* Fault::find(ThreadNumber thread) const {
  const auto found = std::ranges::find(told_, thread, &Telling::thread);
  return found != told_.end() ? &*found : nullptr;
}

}  // namespace pk::core

#include "compat/runtime/ipc_event.hpp"

#include <array>
#include <atomic>

#include "compat/runtime/failure.hpp"
#include "support/threads.hpp"

namespace pk::cudart {

// Records on different streams may be reached in any order, so each of the recent ones has a place of its own.
struct IpcEvent::Records {
  struct Place {
    std::atomic<uint64_t> reached;
    std::atomic<pid_t> recorder;
  };

  Place& place_of(uint64_t number) { return places[number % places.size()]; }

  std::atomic<uint64_t> latest;
  std::array<Place, 1024> places;
};

IpcEvent::IpcEvent() : IpcEvent(support::memory_file(std::string(sizeof(Records), 0))) {}

IpcEvent::IpcEvent(support::Descriptor file) : file_(std::move(file)) {
  void* mapping = mmap(nullptr, sizeof(Records), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  require(mapping != MAP_FAILED, "the event's memory can't be mapped", cudaErrorMapBufferObjectFailed);
  records_ = static_cast<Records*>(mapping);
}

IpcEvent::~IpcEvent() { munmap(records_, sizeof(Records)); }

pk_status IpcEvent::record(pk_queue queue, uint64_t& number) {
  using Pending = std::pair<std::shared_ptr<IpcEvent>, uint64_t>;
  const auto reach = [](void* data) {
    const std::unique_ptr<Pending> pending(static_cast<Pending*>(data));
    std::atomic<uint64_t>& reached = pending->first->records_->place_of(pending->second).reached;
    for (uint64_t seen = 0; seen < pending->second && !reached.compare_exchange_weak(seen, pending->second);) continue;
  };
  number = ++records_->latest;
  records_->place_of(number).recorder = getpid();
  auto* pending = new Pending(shared_from_this(), number);
  pk_status status = pk_queue_call(queue, reach, pending);
  if (status != PK_OK) reach(pending);
  return status;
}

uint64_t IpcEvent::latest() const { return records_->latest; }

bool IpcEvent::is_reached(uint64_t number) const {
  const Records::Place& place = records_->place_of(number);
  if (place.reached >= number) return true;
  const bool has_ended = kill(place.recorder, 0) != 0 && errno == ESRCH;
  if (place.reached >= number) return true;
  require(!has_ended, "the process that recorded the event has ended before its work did", cudaErrorLaunchFailure);
  return false;
}

void IpcEvent::wait(uint64_t number) const {
  for (support::Spin spin(std::chrono::microseconds(200)); !is_reached(number);) {
    if (!spin.next()) usleep(50);
  }
}

}  // namespace pk::cudart

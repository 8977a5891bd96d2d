// Streams, with the ordering rules of the default stream, and events.
#pragma once

#include "compat/runtime/device.hpp"
#include "compat/runtime/ipc_event.hpp"

namespace pk::cudart {

struct Capture;
class Stream;
struct DeviceStreams;

using StreamRef = std::shared_ptr<Stream>;
using Marker = std::shared_ptr<pk_event_t>;

// Where captured work goes: into the graph of `capture`, after the nodes `ends`.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> ends;
};

class Stream {
 public:
  enum class Kind { legacy, blocking, non_blocking };

  Stream(Device& owner, Kind rules, int wanted_priority);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  // Calls `add` with the queue, after what the default stream's rules put first. `add` returns a pk_status.
  template <class Add>
  void enqueue(Add add) {
    if (is_ordered_here_) join();
    const pk_status status = add(queue_.get());
    note_work();
    device.check(status);
  }

  Marker mark(bool is_timed);
  void wait_for(const Marker& marker, const Device& origin);

  // These two report faults and deliver printf output.
  void synchronize();
  bool is_idle();

  // The same, if it has had work since and is idle now.
  void poll();

  // After a wait, does the same for the streams whose work that wait may have covered.
  void check_others() const;
  void note_awaited() { is_awaited_ = true; }

  // For a caller that adds work of its own.
  pk_queue lend_queue();

  // Its work goes on, and the default stream still waits for it.
  void close();

  Device& device;
  const Kind kind;
  const unsigned long long id;
  const int priority;
  cudaStream_t handle = cudaStreamLegacy;
  CapturePoint captured;  // under the lock of the captures

 private:
  void join();
  void note_work();
  void follow(Stream& other);

  DeviceStreams& siblings_;
  Owned<pk_queue> queue_;

  // On cuda the driver applies the default stream's rules, also to other libraries' work.
  const bool is_ordered_here_;
  std::atomic<uint64_t> work_count_{0};
  std::atomic<uint64_t> joined_count_{0};    // of its work that the legacy stream has waited for
  std::atomic<uint64_t> followed_count_{0};  // of the legacy stream's work that it has waited for
  std::atomic<uint64_t> checked_count_{0};   // of its work whose faults are known
  std::atomic<bool> is_lent_{false};
  std::atomic<bool> is_awaited_{false};
};

// The least is 0.
inline int greatest_priority(const Device& device) { return device.is_cuda ? -1 : 0; }

cudaStream_t create_stream(Device& device, Stream::Kind kind, int priority);

// Gives the stream, whose handle is no longer valid.
StreamRef destroy_stream(cudaStream_t handle);

// It takes the default streams' handles too, and fails with the device's sticky error.
StreamRef find_stream(cudaStream_t handle);
const StreamRef& legacy_stream(Device& device);

// While it lives, the null stream is the thread's own default stream.
class PerThreadScope {
 public:
  PerThreadScope();
  PerThreadScope(const PerThreadScope&) = delete;
  PerThreadScope& operator=(const PerThreadScope&) = delete;
  ~PerThreadScope();
};

void synchronize(Device& device);

struct Event {
  struct Record {
    Marker marker;  // null until it is first recorded
    std::weak_ptr<Stream> stream;
    uint64_t number = 0;  // in `ipc`; a record that was made through another handle has only this
  };

  void record(const StreamRef& stream);
  void hold_up(Stream& stream);
  Record latest();

  Device& device;
  const bool is_timed;
  const std::shared_ptr<IpcEvent> ipc;  // null unless other processes may use it
  CapturePoint captured;                // under the lock of the captures
  std::mutex mutex;
  Record last;
};

using Events = Registry<cudaEvent_t, Event, cudaErrorInvalidResourceHandle>;

// All but the default streams.
void destroy_streams_and_events(const Device& device);

}  // namespace pk::cudart

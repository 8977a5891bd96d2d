// Streams and events.
#include <vector>

#include "rig.hpp"

using namespace pk::hip_rig;

namespace {

// One recording of an event. The executor's objects must outlive the work that uses them.
class Mark {
 public:
  Mark(pk_plugin_queue queue, bool timed) {
    check(executor().table->event_create(executor().device, timed, &event_));
    check(executor().table->event_record(queue, event_));
  }
  Mark(const Mark&) = delete;
  Mark& operator=(const Mark&) = delete;
  ~Mark() { executor().table->event_destroy(event_); }

  pk_plugin_event get() const { return event_; }

  bool reached() const {
    uint32_t result = 0;
    check(executor().table->event_query(event_, &result));
    return result != 0;
  }

 private:
  pk_plugin_event event_ = nullptr;
};

struct Stream;
std::set<Stream*>& streams = *new std::set<Stream*>;

struct Stream : Object {
  Stream() {
    check(executor().table->queue_create(executor().device, &queue));
    streams.insert(this);
  }
  ~Stream() override {
    streams.erase(this);
    executor().table->queue_destroy(queue);
  }

  bool is_idle() {
    uint32_t idle = 0;
    check(executor().table->queue_query(queue, &idle));
    if (idle != 0) marks.clear();
    return idle != 0;
  }

  pk_plugin_queue queue = nullptr;
  bool is_blocking = false;
  std::vector<std::shared_ptr<Mark>> marks;  // that its work may still use
};

Stream& stream_of(hipStream_t handle) {
  static std::array<Stream*, architectures.size()> null_streams;
  if (handle != nullptr) return use<Stream>(handle);
  Stream*& own = null_streams.at(current_device());
  if (own == nullptr) own = new Stream;
  return *own;
}

// The stream, made to wait as the null stream and the blocking ones do for each other.
Stream& ordered_stream(hipStream_t handle) {
  Stream& stream = stream_of(handle);
  const auto wait_for = [&](Stream& other) {
    if (other.is_idle()) return;
    const auto mark = std::make_shared<Mark>(other.queue, false);
    check(executor().table->queue_wait_event(stream.queue, mark->get()));
    stream.marks.push_back(mark);
  };
  if (stream.is_blocking) wait_for(stream_of(nullptr));
  for (Stream* other : streams) {
    if (handle == nullptr && other->is_blocking && other->device == stream.device) wait_for(*other);
  }
  return stream;
}

struct Event : Object {
  explicit Event(bool timed) : timed(timed) {}

  const Mark& recorded() const {
    require(mark != nullptr, "an event must be recorded before it is used");
    return *mark;
  }

  bool timed;
  std::shared_ptr<Mark> mark;
};

}  // namespace

namespace pk::hip_rig {

void enqueue(hipStream_t stream, const Command& command) { command(ordered_stream(stream).queue); }

void wait_for_device() {
  std::vector<std::shared_ptr<Mark>> marks;
  for (Stream* stream : streams) marks.push_back(std::make_shared<Mark>(stream->queue, false));
  for (const auto& mark : marks) {
    while (!mark->reached()) let_others_call();
  }
}

}  // namespace pk::hip_rig

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call([&] {
    require(flags == hipStreamNonBlocking || flags == hipStreamDefault, "the flags must be known");
    auto* const created = new Stream;
    created->is_blocking = flags == hipStreamDefault;
    *stream = handle_of<hipStream_t>(created);
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return call([&] {
    *lowest = 1;
    *highest = -1;
  });
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  const hipError_t result = call([&] { require(priority >= -1 && priority <= 1, "a priority must be in range"); });
  return result != hipSuccess ? result : hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* user_data) {
  return call([&] {
    enqueue(stream, [=](pk_plugin_queue queue) { check(executor().table->queue_call(queue, function, user_data)); });
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return call([&] {
    while (!use<Stream>(stream).is_idle()) let_others_call();
    delete &use<Stream>(stream);
  });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int device = current_device();
  static_cast<void>(call([&] {
    if (stream != nullptr) device = find_object(stream) != nullptr ? find_object(stream)->device : -1;
  }));
  return device;
}

hipError_t hipDeviceSynchronize() { return call(wait_for_device); }

hipError_t hipStreamQuery(hipStream_t stream) {
  return call([&] {
    if (!stream_of(stream).is_idle()) throw Refusal{hipErrorNotReady};
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    check(executor().table->queue_wait_event(stream_of(stream).queue, use<Event>(event).recorded().get()));
    stream_of(stream).marks.push_back(use<Event>(event).mark);
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&] {
    require((flags & ~(hipEventBlockingSync | hipEventDisableTiming)) == 0, "an event must keep its system fence");
    *event = handle_of<hipEvent_t>(new Event((flags & hipEventDisableTiming) == 0));
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return call([&] { delete &use<Event>(event); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call([&] {
    auto& recorded = use<Event>(event);
    recorded.mark = std::make_shared<Mark>(ordered_stream(stream).queue, recorded.timed);
    stream_of(stream).marks.push_back(recorded.mark);
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return call([&] {
    if (!use<Event>(event).recorded().reached()) throw Refusal{hipErrorNotReady};
  });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  return call([&] {
    for (hipEvent_t event : {start, end}) {
      require(use<Event>(event).timed && use<Event>(event).recorded().reached(), "both must be timed and reached");
    }
    double seconds = 0;
    check(executor().table->event_elapsed(use<Event>(start).mark->get(), use<Event>(end).mark->get(), &seconds));
    *milliseconds = static_cast<float>(seconds * 1000);
  });
}

#include "compat/runtime/stream.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>

namespace pk::cudart {

struct DeviceStreams {
  std::once_flag has_legacy;
  StreamRef legacy;

  // Spares a program that uses only the legacy stream the lock.
  std::atomic<bool> has_others{false};
  std::mutex mutex;
  std::vector<StreamRef> others;

  std::vector<StreamRef> list_others() {
    if (!has_others.load(std::memory_order_acquire)) return {};
    const std::lock_guard lock(mutex);
    return others;
  }
};

namespace {

using Streams = Registry<cudaStream_t, Stream, cudaErrorInvalidResourceHandle>;
using ThreadStreams = std::array<StreamRef, most_devices>;

constinit std::atomic<unsigned long long> next_id{1};
constinit thread_local bool null_is_per_thread = false;

DeviceStreams& streams_of(const Device& device) {
  return the<std::array<DeviceStreams, most_devices>>()[device.ordinal];
}

StreamRef open_stream(Device& device, Stream::Kind kind, int priority) {
  legacy_stream(device);
  auto stream = std::make_shared<Stream>(device, kind, priority);
  DeviceStreams& streams = streams_of(device);
  const std::lock_guard lock(streams.mutex);
  streams.others.push_back(stream);
  streams.has_others = true;
  return stream;
}

void close_thread_streams(void* streams) {
  const std::unique_ptr<ThreadStreams> owned(static_cast<ThreadStreams*>(streams));
  for (const StreamRef& stream : *owned) {
    if (stream != nullptr) api([&] { stream->close(); });
  }
}

// Unlike a thread_local, a key's value outlasts the main thread's static destructors.
const StreamRef& thread_stream(Device& device) {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    require(pthread_key_create(&created, close_thread_streams) == 0, "no thread key is left", cudaErrorOperatingSystem);
    return created;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new ThreadStreams);
  StreamRef& stream = (*static_cast<ThreadStreams*>(pthread_getspecific(key)))[device.ordinal];
  if (stream == nullptr) stream = open_stream(device, Stream::Kind::blocking, 0);
  return stream;
}

}  // namespace

Stream::Stream(Device& owner, Kind rules, int wanted_priority)
    : device(owner),
      kind(rules),
      id(next_id++),
      priority(std::clamp(wanted_priority, greatest_priority(owner), 0)),
      siblings_(streams_of(owner)),
      is_ordered_here_(!owner.is_cuda && rules != Kind::non_blocking) {
  pk_queue_options options{.struct_size = sizeof options, .flags = PK_QUEUE_UNORDERED};
  if (device.is_cuda && kind == Kind::blocking) options.flags |= PK_QUEUE_BLOCKING_STREAM;
  if (priority != 0) options.flags |= PK_QUEUE_HIGH_PRIORITY;
  pk_queue created = nullptr;
  device.check(device.is_cuda && kind == Kind::legacy
                   ? pk_queue_import(device.handle, PK_STREAM_DEFAULT, &options, &created)
                   : pk_queue_create_with(device.handle, &options, &created));
  queue_.reset(created);
  if (kind == Kind::legacy) return;
  pk_stream native = 0;
  if (device.is_cuda) device.check(pk_queue_get_stream(created, &native));
  handle = device.is_cuda ? reinterpret_cast<cudaStream_t>(native) : new_handle<cudaStream_t>();
}

void Stream::follow(Stream& other) {
  pk_event event = nullptr;
  device.check(pk_event_record_untimed(other.queue_.get(), &event));
  device.check(pk_queue_wait_event(queue_.get(), Owned<pk_event>(event).get()));
}

// Events are recorded only when the work changes sides, so that a run of work on one stream pays nothing.
void Stream::join() {
  const auto catch_up = [this](Stream& other, std::atomic<uint64_t>& seen) {
    const uint64_t count = other.work_count_;
    if (seen == count && !other.is_lent_) return;
    follow(other);
    seen = count;
  };
  if (kind == Kind::blocking) return catch_up(*siblings_.legacy, followed_count_);
  for (const StreamRef& other : siblings_.list_others()) {
    if (other->kind == Kind::blocking) catch_up(*other, other->joined_count_);
  }
}

void Stream::note_work() { work_count_.fetch_add(1, std::memory_order_release); }

Marker Stream::mark(bool is_timed) {
  pk_event event = nullptr;
  enqueue([&](pk_queue queue) { return (is_timed ? pk_event_record : pk_event_record_untimed)(queue, &event); });
  return Owned<pk_event>(event);
}

void Stream::wait_for(const Marker& marker, const Device& origin) {
  uint32_t is_done = 0;
  enqueue([&](pk_queue queue) {
    return &origin == &device ? pk_queue_wait_event(queue, marker.get())
                              : pk_event_wait_quietly(marker.get(), UINT64_MAX, &is_done);
  });
}

void Stream::synchronize() {
  if (is_ordered_here_ && kind == Kind::legacy) join();
  const uint64_t count = work_count_;
  device.check(pk_queue_wait(queue_.get()));
  checked_count_ = count;
  check_others();
}

bool Stream::is_idle() {
  if (is_ordered_here_ && kind == Kind::legacy) join();
  uint32_t is_done = 0;
  device.check(pk_queue_query(queue_.get(), &is_done));
  if (is_done != 0) check_others();
  return is_done != 0;
}

void Stream::poll() {
  const uint64_t count = work_count_;
  if (checked_count_ == count) return;
  uint32_t is_done = 0;
  device.check(pk_queue_query(queue_.get(), &is_done));
  if (is_done == 0) return;
  checked_count_ = count;
  is_awaited_ = false;
}

void Stream::check_others() const {
  if (kind != Kind::legacy) siblings_.legacy->poll();
  for (const StreamRef& other : siblings_.list_others()) {
    if (other->is_awaited_ || (kind == Kind::legacy && other->kind == Kind::blocking)) other->poll();
  }
  // A stream with later work is not idle, so its fault has not shown.
  uint32_t has_fault = 0;
  device.check(pk_device_has_fault(device.handle, &has_fault));
  if (has_fault != 0) device.check(pk_device_wait(device.handle));
}

pk_queue Stream::lend_queue() {
  if (is_ordered_here_) join();
  is_lent_ = true;
  return queue_.get();
}

void Stream::close() {
  {
    const std::lock_guard lock(siblings_.mutex);
    std::erase_if(siblings_.others, [this](const StreamRef& other) { return other.get() == this; });
  }
  if (is_ordered_here_ && (joined_count_ != work_count_ || is_lent_)) siblings_.legacy->follow(*this);
}

cudaStream_t create_stream(Device& device, Stream::Kind kind, int priority) {
  const StreamRef stream = open_stream(device, kind, priority);
  return the<Streams>().add(stream, stream->handle);
}

StreamRef destroy_stream(cudaStream_t handle) {
  StreamRef stream = the<Streams>().remove(handle);
  stream->close();
  return stream;
}

const StreamRef& legacy_stream(Device& device) {
  DeviceStreams& streams = streams_of(device);
  std::call_once(streams.has_legacy,
                 [&] { streams.legacy = std::make_shared<Stream>(device, Stream::Kind::legacy, 0); });
  return streams.legacy;
}

StreamRef find_stream(cudaStream_t handle) {
  if (handle == nullptr) handle = null_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return legacy_stream(current_device());
  if (handle == cudaStreamPerThread) return thread_stream(current_device());
  StreamRef stream = the<Streams>().get(handle);
  stream->device.require_sound();
  return stream;
}

PerThreadScope::PerThreadScope() { null_is_per_thread = true; }
PerThreadScope::~PerThreadScope() { null_is_per_thread = false; }

void synchronize(Device& device) {
  device.require_sound();
  // NVIDIA's libraries may have put work there, and the core waits only for streams that it knows.
  if (device.is_cuda) legacy_stream(device);
  device.check(pk_device_wait(device.handle));
}

void Event::record(const StreamRef& stream) {
  require(&stream->device == &device, "the event is of another device than the stream", cudaErrorInvalidResourceHandle);
  Record next{.stream = stream};
  if (ipc != nullptr) stream->enqueue([&](pk_queue queue) { return ipc->record(queue, next.number); });
  next.marker = stream->mark(is_timed);
  const std::lock_guard lock(mutex);
  std::swap(last, next);
}

Event::Record Event::latest() {
  const std::lock_guard lock(mutex);
  const uint64_t number = ipc != nullptr ? ipc->latest() : 0;
  return number == last.number ? last : Record{.number = number};
}

void Event::hold_up(Stream& stream) {
  const Record awaited = latest();
  // Waiting in a host function could hold up the one that another process waits for, since a driver has one thread for
  // all.
  if (awaited.marker == nullptr && awaited.number != 0) ipc->wait(awaited.number);
  if (awaited.marker == nullptr) return;
  if (const StreamRef origin = awaited.stream.lock()) origin->note_awaited();
  stream.wait_for(awaited.marker, device);
}

void destroy_streams_and_events(const Device& device) {
  const auto is_of_device = [&](const auto& object) { return &object.device == &device; };
  the<Events>().remove_if(is_of_device);
  for (const StreamRef& stream : the<Streams>().remove_if(is_of_device)) stream->close();
}

}  // namespace pk::cudart

// The public functions of queues and events.
#include <polykern/interop.h>

#include "core/queue/memory_steps.hpp"
#include "core/queue/open_device.hpp"
#include "support/caller.hpp"

using namespace pk::core;

namespace {

pk_queue_options read_options(const pk_queue_options* options, uint64_t more_flags = 0) {
  const pk_queue_options settings = read_optional(options, "options");
  check_flags(settings.flags, PK_QUEUE_UNORDERED | PK_QUEUE_LASTING_OUTPUT | more_flags);
  return settings;
}

void create_queue(pk_device device, const pk_queue_options* options, pk_queue* queue) {
  pk_queue& result = cleared(queue, "queue");
  result = make_handle(OpenDevice::of(device_of(device)).create_queue(read_options(options, stream_flags)));
}

bool reach(const Marker& marker, Deadline deadline) {
  Stream& queue = Stream::of(marker.point);
  queue.device().require_usable();
  if (!queue.wait_interruptibly(marker.point.ticket, deadline)) return false;
  queue.device().wrapped_memory_reaper().collect();
  return true;
}

void raise_faults_before(const Marker& marker) {
  Queue::of(marker.point).raise_faults_before(marker.point.ticket, FaultReport::Occasion::wait);
}

void finish(const Marker& marker) {
  reach(marker, never);
  raise_faults_before(marker);
}

}  // namespace

pk_status pk_queue_create(pk_device device, pk_queue* queue) {
  return guard(__func__, [&] { create_queue(device, nullptr, queue); });
}

pk_status pk_queue_create_with(pk_device device, const pk_queue_options* options, pk_queue* queue) {
  return guard(__func__, [&] { create_queue(device, options, queue); });
}

pk_status pk_queue_import(pk_device device, pk_stream stream, const pk_queue_options* options, pk_queue* queue) {
  return guard(__func__, [&] {
    pk_queue& result = cleared(queue, "queue");
    OpenDevice& opened = OpenDevice::of(device_of(device));
    opened.require_streams();
    if (!opened.names_stream(stream)) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`stream` is PK_STREAM_NONE");
    const std::shared_ptr<Queue> imported = opened.create_queue(read_options(options), stream);
    try {
      imported->share();
      result = make_handle(imported);
    } catch (...) {
      imported->abandon();
      throw;
    }
  });
}

pk_status pk_queue_get_stream(pk_queue queue, pk_stream* stream) {
  return guard(__func__, [&] {
    pk_stream& result = cleared(stream, "stream");
    const Pin pinned = flushed(queue);
    pinned->device().require_streams();
    result = pinned->stream();
  });
}

pk_status pk_queue_wait_stream(pk_queue queue, pk_stream stream) {
  return guard(__func__, [&] {
    const Pin<Queue> pinned(queue);
    if (pinned->device().names_stream(stream)) Submission(*pinned, {}).wait_for_stream(stream);
  });
}

pk_status pk_queue_wait(pk_queue queue) {
  return guard(__func__, [&] {
    const Pin pinned = flushed(queue);
    const HostSpan span("wait");
    pinned->finish();
  });
}

pk_status pk_device_wait(pk_device device) {
  return guard(__func__, [&] {
    OpenDevice& opened = OpenDevice::of(device_of(device));
    opened.start_deferred_work();
    opened.finish();
  });
}

pk_status pk_device_has_fault(pk_device device, uint32_t* has_fault) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(has_fault, "has_fault");
    OpenDevice& opened = OpenDevice::of(device_of(device));
    opened.require_usable();
    opened.for_each_queue([&](Queue& queue) { result |= queue.has_fault() ? 1 : 0; });
    FaultReport report(FaultReport::Occasion::preview);
    report.add_owed(opened.leftovers().faults());
    if (report.message()) result = 1;
  });
}

pk_status pk_queue_wait_for(pk_queue queue, uint64_t nanoseconds) {
  return guard(__func__, [&] {
    if (!flushed(queue)->finish(deadline_after(nanoseconds))) {
      fail<CallError>(PK_ERROR_TIMEOUT, "the queue's work is not done after {} ns", nanoseconds);
    }
  });
}

pk_status pk_queue_query(pk_queue queue, uint32_t* done) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(done, "done");
    result = flushed(queue)->finish(pk::support::Clock::now()) ? 1 : 0;
  });
}

pk_status pk_queue_notify(pk_queue queue, pk_host_callback callback, void* user_data) {
  return guard(__func__, [&] {
    const Pin pinned = flushed(queue);
    if (callback == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`callback` is null");
    const auto preview_faults = [](Point end) {
      Queue::of(end).raise_faults_before(end.ticket, FaultReport::Occasion::preview);
    };
    pinned->callbacks().add(pinned.share(), preview_faults, callback, user_data);
  });
}

pk_status pk_queue_call(pk_queue queue, pk_host_function function, void* user_data) {
  return guard(__func__, [&] {
    const Pin pinned = flushed(queue);
    const HostCall call = HostCall::of(function, user_data);
    if (pinned->device().table().queue_call == nullptr) return call.run_after_wait(*pinned);
    Submission(*pinned, {}).call(function, user_data);
  });
}

pk_status pk_queue_wait_event(pk_queue queue, pk_event event) {
  return guard(__func__, [&] {
    const Pin<Queue> pinned(queue);
    const Pin<Marker> marker(event);
    require_same_device(Stream::of(marker->point).device(), "event", pinned->device());
    Submission(*pinned, {}).wait_for(*marker);
  });
}

pk_status pk_queue_get_device(pk_queue queue, pk_device* device) {
  return guard(__func__, [&] {
    pk_device& result = cleared(device, "device");
    result = Pin<Queue>(queue)->device().new_handle();
  });
}

pk_status pk_queue_on_release(pk_queue queue, pk_release_callback callback, void* user_data) {
  return guard(__func__, [&] {
    const Pin<Queue> pinned(queue);
    if (callback == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`callback` is null");
    pinned->on_release(callback, user_data);
  });
}

pk_status pk_queue_flush(pk_queue queue) {
  return guard(__func__, [&] { flushed(queue); });
}

pk_status pk_queue_on_flush(pk_queue queue, pk_flush_callback callback, void* user_data) {
  return guard(__func__, [&] { Pin<Queue>(queue)->deferrals().add(required(callback, "callback"), user_data); });
}

pk_status pk_queue_release(pk_queue queue) {
  pk_status started = PK_OK;
  if (Pin<Queue> pinned; pinned.try_pin(queue)) {
    // Work that is held back has no later chance, so nothing may give it up.
    pk_wait_callback callback = nullptr;
    void* user_data = nullptr;
    pk_thread_get_wait_callback(&callback, &user_data);
    pk_thread_set_wait_callback(nullptr, nullptr);
    if (pinned->device().is_usable()) started = guard(__func__, [&] { pinned->deferrals().start(); });
    pk_thread_set_wait_callback(callback, user_data);
    pinned->abandon();
  }
  pk_status released = release_handle<Queue>(__func__, queue);
  return released != PK_OK ? released : started;
}

pk_status pk_event_record(pk_queue queue, pk_event* event) {
  return guard(__func__, [&] {
    pk_event& result = cleared(event, "event");
    const Pin pinned = flushed(queue);
    result = make_handle(Submission(*pinned, {}).record_time());
  });
}

pk_status pk_event_record_untimed(pk_queue queue, pk_event* event) {
  return guard(__func__, [&] {
    pk_event& result = cleared(event, "event");
    const Pin pinned = flushed(queue);
    result = make_handle(Submission(*pinned, {}).record_progress());
  });
}

pk_status pk_event_wait(pk_event event) {
  return guard(__func__, [&] { finish(*Pin<Marker>(event)); });
}

pk_status pk_event_query(pk_event event, uint32_t* done) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(done, "done");
    const Pin<Marker> marker(event);
    if (!reach(*marker, pk::support::Clock::now())) return;
    raise_faults_before(*marker);
    result = 1;
  });
}

pk_status pk_event_wait_quietly(pk_event event, uint64_t nanoseconds, uint32_t* done) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(done, "done");
    result = reach(*Pin<Marker>(event), deadline_after(nanoseconds)) ? 1 : 0;
  });
}

pk_status pk_event_elapsed(pk_event start, pk_event end, double* seconds) {
  return guard(__func__, [&] {
    double& result = cleared(seconds, "seconds");
    const Pin<Marker> first(start);
    const Pin<Marker> last(end);
    const Device& device = Stream::of(first->point).device();
    require_same_device(Stream::of(last->point).device(), "end event", device);
    if (!first->is_timed() || !last->is_timed()) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`{}` is untimed; record it with pk_event_record",
                      first->is_timed() ? "end" : "start");
    }
    finish(*first);
    finish(*last);
    device.call(&pk_plugin::event_elapsed, first->event.get(), last->event.get(), &result);
  });
}

pk_status pk_event_release(pk_event event) { return release_handle<Marker>(__func__, event); }

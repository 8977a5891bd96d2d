// The calls of streams, host functions and events.
#include <polykern_cuda.h>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/nvidia.hpp"

using namespace pk::cudart;

namespace {

struct Callback {
  cudaStreamCallback_t function;
  cudaStream_t stream;
  void* user_data;
  const Device& device;
};

void call_back(void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  callback->function(callback->stream, callback->device.sticky_error, callback->user_data);
}

Event::Record record_of(Event& event) {
  event.device.require_sound();
  forbid_capture(event);
  return event.latest();
}

bool is_reached(Event& event, const Event::Record& record) {
  if (record.marker == nullptr && record.number != 0) return event.ipc->is_reached(record.number);
  uint32_t is_done = 1;
  if (record.marker != nullptr) event.device.check(pk_event_query(record.marker.get(), &is_done));
  return is_done != 0;
}

// The core's events bring neither printf output nor other streams' faults, and CUDA's do.
void check_stream(const Event::Record& record) {
  if (const StreamRef stream = record.stream.lock()) {
    stream->poll();
    stream->check_others();
  }
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api([&] {
    cudaStream_t& result = required(stream);
    require(flags <= cudaStreamNonBlocking, "there is no such flag");
    const auto kind = flags == cudaStreamNonBlocking ? Stream::Kind::non_blocking : Stream::Kind::blocking;
    result = create_stream(current_device(), kind, priority);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api([&] { abandon_captures(*destroy_stream(stream)); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api([&] {
    required(flags) =
        find_stream(stream)->kind == Stream::Kind::non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api([&] { required(priority) = find_stream(stream)->priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api([&] { required(device) = find_stream(stream)->device.ordinal; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api([&] { required(id) = find_stream(stream)->id; });
}

// A hint, for which only NVIDIA's driver has a use.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    require(attribute == cudaStreamAttributeAccessPolicyWindow, "a stream has no such attribute");
    const float ratio = required(value).accessPolicyWindow.hitRatio;
    require(ratio >= 0 && ratio <= 1, "the hit ratio is not between 0 and 1");
    if (found->device.is_cuda) call_driver("cuStreamSetAttribute", found->handle, attribute, value);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    forbid_capture(*found);
    found->synchronize();
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    forbid_capture(*found);
    return found->is_idle() ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api([&] {
    require(flags <= cudaEventWaitExternal, "there is no such flag");
    submit_wait(find_stream(stream), the<Events>().get(event), flags == cudaEventWaitExternal);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* user_data, unsigned flags) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    require(callback != nullptr && flags == 0, "the callback is null, or the flags are not 0");
    forbid_capture(*found);
    auto pending = std::make_unique<Callback>(Callback{callback, stream, user_data, found->device});
    run(found, Call({call_back, pending.get()}));
    std::ignore = pending.release();
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user_data) {
  return api([&] { submit(find_stream(stream), Call({function, user_data})); });
}

cudaError_t pk_cuda_get_queue(cudaStream_t stream, pk_queue* queue) {
  return api([&] {
    required(queue) = nullptr;
    const StreamRef found = find_stream(stream);
    forbid_capture(*found);
    *queue = found->lend_queue();
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&] {
    cudaEvent_t& result = required(event);
    require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess), "there is no such flag");
    const bool is_timed = (flags & cudaEventDisableTiming) == 0;
    const bool is_shared = (flags & cudaEventInterprocess) != 0;
    require(!is_timed || !is_shared, "cudaEventInterprocess needs cudaEventDisableTiming");
    result = the<Events>().add(
        std::make_shared<Event>(current_device(), is_timed, is_shared ? std::make_shared<IpcEvent>() : nullptr));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api([&] { the<Events>().remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api([&] {
    require(flags <= cudaEventRecordExternal, "there is no such flag");
    submit_record(find_stream(stream), the<Events>().get(event), flags == cudaEventRecordExternal);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api([&] {
    const std::shared_ptr<Event> found = the<Events>().get(event);
    const Event::Record record = record_of(*found);
    if (!is_reached(*found, record)) return cudaErrorNotReady;
    check_stream(record);
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api([&] {
    const std::shared_ptr<Event> found = the<Events>().get(event);
    const Event::Record record = record_of(*found);
    if (record.marker == nullptr && record.number != 0) found->ipc->wait(record.number);
    if (record.marker != nullptr) found->device.check(pk_event_wait(record.marker.get()));
    check_stream(record);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api([&] {
    float& result = required(milliseconds);
    const std::shared_ptr<Event> first = the<Events>().get(start);
    const std::shared_ptr<Event> last = the<Events>().get(end);
    const Event::Record from = record_of(*first);
    const Event::Record to = record_of(*last);
    require(first->is_timed && last->is_timed && from.marker != nullptr && to.marker != nullptr &&
                &first->device == &last->device,
            "both events must be timed, recorded and of one device", cudaErrorInvalidResourceHandle);
    if (!is_reached(*first, from) || !is_reached(*last, to)) return cudaErrorNotReady;
    double seconds = 0;
    first->device.check(pk_event_elapsed(from.marker.get(), to.marker.get(), &seconds));
    result = static_cast<float>(1000 * seconds);
    return cudaSuccess;
  });
}

// Most elements are read at once and dropped, as in x[i].item(), where a copy would add a launch to the read. So the
// latest one's copy is put off until the next call that could enqueue or wait, and a read before that takes the source.
#include "elements.hpp"

namespace pk::python {
namespace {

// The GIL guards these. A read in progress shares the source. Without a source, `deferred_element` has been dropped
// unwritten, and the next element of its device and type takes its memory.
std::shared_ptr<const Array> deferred_source;
std::pair<const Device*, pk_dtype> deferred_kind;
bool is_memory_shared = false;

pk_queue own_queue(const Device& device) { return device.own_queue_handle; }

// Unlike pk_array_copy, it needs no compiler, and never waits for another thread's compile.
class ElementCopy {
 public:
  ElementCopy(pk_array target, const Array& source)
      : to_(target), from_(source), size_(info_from(pk_dtype_get_info, source.info().dtype).size) {}

  pk_status operator()(pk_queue queue) const {
    return pk_buffer_copy(queue, to_.buffer.get(), to_.offset, from_.buffer.get(), from_.offset, size_);
  }

 private:
  Location to_, from_;
  uint64_t size_;
};

}  // namespace

// It keeps the GIL, or else another thread's write could get ahead of the copy.
void enqueue_deferred_copy() {
  const pk_array element = deferred_element;
  const std::shared_ptr source = deferred_source;
  if (source == nullptr) return check(pk_array_release(std::exchange(deferred_element, nullptr)));
  const ServingSignals serving;
  const pk_status status = ElementCopy(element, *source)(own_queue(source->device));
  // After Ctrl-C, the next call tries again.
  if (pk_status_code(status) != PK_ERROR_TIMEOUT && deferred_element == element) {
    deferred_element = nullptr;
    deferred_source.reset();
  }
  check(status);
}

void drop_deferred_element() { deferred_source.reset(); }

Array snapshot(Array place) {
  Device& device = place.device;
  const pk_queue queue = device.queue();
  const decltype(deferred_kind) kind(&device, place.info().dtype);
  const bool has_spare = deferred_element != nullptr && deferred_source == nullptr && kind == deferred_kind;
  Array element = has_spare ? Array(device, std::exchange(deferred_element, nullptr))
                            : compute(device, pk_array_create, kind.second, nullptr, 0);
  element.is_value = true;
  // Only the device's own queue is sure to outlive the delay.
  if (is_memory_shared || deferred_element != nullptr || queue != own_queue(device)) {
    run(ElementCopy(element, place), queue);
  } else {
    deferred_source = std::make_shared<const Array>(std::move(place));
    deferred_element = element.handle;
    deferred_kind = kind;
  }
  return element;
}

pk_value read_element(const Array& array) {
  pk_value value{};
  const pk_queue queue = array.device.queue();
  if (array.handle == deferred_element && queue == own_queue(array.device)) {
    const std::shared_ptr source = deferred_source;
    run_at_once(pk_array_read_element, queue, *source, 0, &value);
    // Otherwise another thread has made a call meanwhile, which may have written the source.
    if (array.handle == deferred_element) return value;
  }
  run(pk_array_read_element, queue, array, 0, &value);
  return value;
}

void note_shared_memory() {
  is_memory_shared = true;
  if (deferred_element != nullptr) enqueue_deferred_copy();
}

}  // namespace pk::python

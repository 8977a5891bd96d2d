#include "core/launch/heap.hpp"

#include <polykern/detail/heap_layout.h>
#include <polykern/heap.h>

#include "core/queue/memory_steps.hpp"
#include "core/queue/open_device.hpp"
#include "core/queue/transfer.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

// It waits, since the launches that use a heap are not ordered after anything.
std::shared_ptr<Buffer> make_heap(PooledDevice& device, uint64_t size) {
  using namespace detail;
  HeapHeader header{.unit_count = static_cast<unsigned>(size / heap_unit_size)};
  const uint64_t marks_size = round_up(header.unit_count, 32) / 32 * sizeof(HeapMarks);
  const uint64_t total = sizeof header + marks_size + heap_alignment + size;
  auto heap = std::make_shared<Buffer>(device, device.pool().take(PK_MEMORY_DEVICE, total, Pool::Purpose::quiet), total,
                                       PK_MEMORY_DEVICE);
  header.start = round_up(heap->memory.address + sizeof header + marks_size, heap_alignment);
  const std::shared_ptr<Queue> queue = OpenDevice::of(device).borrow_queue();
  const uint32_t zero = 0;
  run(*queue, FillPlan(Range::of(*heap, sizeof header, marks_size), &zero, sizeof zero));
  upload(*queue, Range::of(*heap, 0, sizeof header), &header);
  queue->wait(queue->end().ticket, never);
  return heap;
}

OpenDevice::Heap current_heap(OpenDevice& device) {
  device.require_usable();
  const std::lock_guard lock(device.lists_mutex());
  return device.heap();
}

}  // namespace

std::shared_ptr<Buffer> heap_of(PooledDevice& device) {
  OpenDevice& opened = OpenDevice::of(device);
  while (true) {
    const auto [size, known] = current_heap(opened);
    if (known != nullptr) return known;
    const std::shared_ptr<Buffer> made = make_heap(device, size);
    const std::lock_guard lock(device.lists_mutex());
    if (opened.heap().memory == nullptr && opened.heap().size == size) opened.heap().memory = made;
  }
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_device_get_heap_size(pk_device device, uint64_t* size) {
  return guard(__func__, [&] {
    uint64_t& result = cleared(size, "size");
    result = current_heap(OpenDevice::of(device_of(device))).size;
  });
}

pk_status pk_device_set_heap_size(pk_device device, uint64_t size) {
  return guard(__func__, [&] {
    OpenDevice& opened = OpenDevice::of(device_of(device));
    opened.require_usable();
    const uint64_t most =
        std::min(uint64_t{pk::detail::max_heap_units} * pk::detail::heap_unit_size, opened.info().memory_size);
    if (size > most)
      fail<CallError>(PK_ERROR_OUT_OF_RANGE, "a heap of {} bytes is past the limit of {} on {}", size, most,
                      opened.label());
    size = round_up(size, pk::detail::heap_unit_size);
    const std::lock_guard lock(opened.lists_mutex());
    if (opened.heap().memory != nullptr && opened.heap().size != size) {
      fail<CallError>(
          PK_ERROR_INVALID_ARGUMENT,
          "a kernel has used the heap of {}; set its size before the first such launch, or call pk_device_reset_heap",
          opened.label());
    }
    opened.heap().size = size;
  });
}

pk_status pk_device_reset_heap(pk_device device) {
  return guard(__func__, [&] {
    OpenDevice& opened = OpenDevice::of(device_of(device));
    opened.require_usable();
    // It is dropped after the lock.
    OpenDevice::Heap old;
    const std::lock_guard lock(opened.lists_mutex());
    std::swap(old, opened.heap());
  });
}

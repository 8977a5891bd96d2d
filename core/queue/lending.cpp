// Buffers that pass between us and another library, at a point in a queue's work.
#include <polykern/interop.h>

#include "core/memory/borrowing.hpp"
#include "core/queue/open_device.hpp"
#include "core/queue/submission.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

// The borrower's stream may be destroyed at any time, and its work may move to others. So what must come after
// that work comes after the work on all streams.
class Loan {
 public:
  Loan(const std::shared_ptr<Buffer>& buffer, bool writes)
      : owner_(owner_of(buffer)), device_(buffer->device), usage_(buffer->usage), writes_(writes) {
    OpenDevice::of(buffer->device).watch_all_streams();
    usage_.begin_loan(writes);
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    if (device_.is_usable()) guard("a loan's release", [&] { usage_.end_loan(*device_.all_streams(), writes_); });
  }

 private:
  std::shared_ptr<void> owner_;
  Device& device_;
  Usage& usage_;
  bool writes_;
};

void hand_over(Queue& queue, Access access, pk_stream stream) {
  const Device& device = queue.device();
  const bool is_on_stream = device.names_stream(stream);
  if (stream == PK_STREAM_NONE) return;
  const std::shared_ptr<Provenance> contents = access.usage->current_provenance();
  const uint64_t ticket = Submission(queue, {&access, 1}).ticket();
  // The borrower has no way to hear of a fault later, so contents that may come from one are waited for.
  if (!is_on_stream || (contents != nullptr && !contents->is_sound())) {
    queue.finish_read(contents);
  } else if (const std::shared_ptr<Marker> marker = queue.marker_for(ticket)) {
    device.call(&pk_plugin::stream_wait_event, device.native(), stream, marker->event.get());
  }
}

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_buffer_import(pk_queue queue, const pk_borrowed_memory* memory, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    const pk_borrowed_memory given = read_sized(memory, "memory");
    check_flags(given.flags, PK_SHARE_HOST);
    const Pin<Queue> producer(queue);
    result = import_memory(producer->device(), given, *producer);
  });
}

pk_status pk_buffer_export(pk_queue queue, pk_buffer buffer, pk_stream stream, uint64_t flags, uint64_t* address,
                           pk_buffer* loan) {
  return guard(__func__, [&] {
    clear(address, loan);
    required(address, "address");
    required(loan, "loan");
    check_flags(flags, PK_SHARE_READ_ONLY);
    const Pin producer = flushed(queue);
    const std::shared_ptr<Buffer> lent = Pin<Buffer>(buffer).share();
    Device& device = lent->device;
    require_same_device(device, "buffer", producer->device());
    const bool writes = (flags & PK_SHARE_READ_ONLY) == 0;
    const uint64_t exposed = expose(lent);
    hand_over(*producer, {&lent->usage, writes}, stream);
    std::shared_ptr<void> owner = device.has_streams() ? std::make_shared<Loan>(lent, writes) : owner_of(lent);
    *loan = make_handle(lent->part(0, lent->size, std::move(owner)));
    *address = exposed;
  });
}

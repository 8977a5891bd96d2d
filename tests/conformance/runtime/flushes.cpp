// The hook by which a library enqueues the work that it has held back.
#include <polykern/deferral.h>
#include <polykern/runtime.h>

#include <functional>
#include <utility>

#include "support/harness.hpp"

using namespace pk::test;

namespace {

// It holds back one fill of its buffer.
struct Library {
  Library() {
    ok(pk_queue_create(device(), &queue));
    ok(pk_queue_on_flush(queue, flush, this));
  }

  static pk_status flush(void* self) {
    Library& library = *static_cast<Library*>(self);
    if (library.refuses) return pk_status_create(PK_ERROR_OUT_OF_MEMORY, "no room for the held work");
    const int value = std::exchange(library.held, 0);
    return value == 0 ? PK_OK
                      : pk_buffer_fill(library.queue, library.buffer.get(), 0, sizeof value, &value, sizeof value);
  }

  Buffer<int> buffer{1};
  pk_queue queue = nullptr;
  int held = 0;
  bool refuses = false;
};

}  // namespace

TEST_CASE("every call that marks or waits for a queue's work starts what is held back") {
  Library library;
  pk_queue own = library.queue;
  uint32_t done = 0;
  const auto record = [&](auto function) {
    pk_event event = nullptr;
    ok(function(own, &event));
    return pk_event_release(event);
  };
  const std::vector<std::function<pk_status()>> calls = {
      [&] { return pk_queue_flush(own); },
      [&] { return pk_queue_wait(own); },
      [&] { return pk_queue_wait_for(own, UINT64_MAX); },
      [&] { return pk_queue_query(own, &done); },
      [&] { return pk_queue_notify(own, [](void*, pk_status) {}, nullptr); },
      [&] { return pk_queue_call(own, [](void*) {}, nullptr); },
      [&] { return pk_buffer_read(own, library.buffer.get(), 0, nullptr, 0); },
      [&] { return record(pk_event_record); },
      [&] { return record(pk_event_record_untimed); },
      [&] { return pk_device_wait(device()); },
      [&] { return pk_queue_release(own); }};
  for (int number = 1; const auto& call : calls) {
    library.held = number;
    ok(call());
    CHECK(library.buffer.read()[0] == number++);
  }
  library.held = 99;
  ok(pk_device_wait(device()));
  CHECK(library.held == 99);
}

TEST_CASE("a failure to start held work reaches the caller, and a release goes through all the same") {
  Library library;
  fails(pk_queue_on_flush(library.queue, nullptr, nullptr), PK_ERROR_INVALID_ARGUMENT, {"`callback` is null"});
  library.refuses = true;
  fails(pk_queue_wait(library.queue), PK_ERROR_OUT_OF_MEMORY, {"no room for the held work"});
  fails(pk_queue_release(library.queue), PK_ERROR_OUT_OF_MEMORY, {"no room for the held work"});
  fails(pk_queue_flush(library.queue), PK_ERROR_INVALID_HANDLE);
}

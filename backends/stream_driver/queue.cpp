#include "stream_driver/queue.hpp"

#include "stream_driver/module.hpp"
#include "stream_driver/wrapping.hpp"

namespace pk::stream_driver {
namespace {

template <class Function, class Handle>
bool is_done(const Context& context, const Entry<Function>& query, Handle handle) {
  const Current current(context);
  const Result result = query.attempt(handle);
  if (result == not_ready) return false;
  query.check(result);
  return true;
}

}  // namespace

Event::Event(const Context& context, bool timed) : event_(context) {
  const Current current(context);
  driver->event_create(event_.output(), sleeping_event | (timed ? 0 : untimed_event));
}

bool Event::reached() { return is_done(event_.context(), driver->event_query, handle()); }

void Event::wait() {
  const Current current(event_.context());
  sleep_until_reached(handle());
}

double Event::seconds_since(plugin::Event& start) {
  const Current current(event_.context());
  float milliseconds = 0;
  driver->event_elapsed(&milliseconds, static_cast<Event&>(start).handle(), handle());
  return milliseconds / 1000.0;
}

Queue::Queue(const Context& context, Flags flags) : context_(context) {
  const Current current(context);
  const unsigned kind = (flags.bits & PK_QUEUE_BLOCKING_STREAM) != 0 ? 0 : independent_stream;
  if ((flags.bits & PK_QUEUE_HIGH_PRIORITY) != 0) {
    int lowest = 0;
    int highest = 0;
    driver->priority_range(&lowest, &highest);
    driver->stream_create_with_priority(own_stream_.output(), kind, highest);
  } else {
    driver->stream_create(own_stream_.output(), kind);
  }
  stream_ = own_stream_.get();
}

Queue::Queue(const Context& context, int64_t imported) : context_(context) {
  constexpr int64_t per_thread_stream = 2;
  if (imported == per_thread_stream) {
    throw Error(PK_ERROR_INVALID_ARGUMENT, "the per-thread default stream is another one on each thread",
                "import a stream that you created");
  }
  const Current current(context);
  stream_ = checked_stream(context, imported);
}

void Queue::launch(const pk_plugin_launch& launch) {
  DriverLaunch prepared(launch);
  const Current current(context_);
  enqueue_launch(handle(), prepared.call());
}

void Queue::copy(const pk_plugin_copy& copy) {
  const Current current(context_);
  for_each_piece(copy, UINT64_MAX, [this](const pk_plugin_copy& piece) { enqueue_copy(handle(), piece); });
}

void Queue::fill(const pk_plugin_fill& fill) {
  const Current current(context_);
  for_each_piece(fill, UINT64_MAX, [this](const pk_plugin_fill& piece) {
    const Address destination = to_driver(piece.destination.address);
    if (piece.pattern_size == 1) {
      driver->fill8(destination, static_cast<uint8_t>(piece.pattern), piece.size, handle());
    } else if (piece.pattern_size == 2) {
      driver->fill16(destination, static_cast<uint16_t>(piece.pattern), piece.size / 2, handle());
    } else {
      driver->fill32(destination, static_cast<Pattern32>(piece.pattern), piece.size / 4, handle());
    }
  });
}

void Queue::copy_rows(const pk_plugin_rows& rows) {
  const auto suits_driver = [&](const pk_plugin_memory& memory, uint64_t pitch) {
    return pitch <= INT32_MAX && Wrapping::reach(memory) >= (rows.count - 1) * pitch + rows.first.size;
  };
  if (!suits_driver(rows.first.destination, rows.destination_pitch) ||
      !suits_driver(rows.first.source, rows.source_pitch)) {
    return plugin::for_each_row(rows, [this](const pk_plugin_copy& row) { copy(row); });
  }
  const Current current(context_);
  enqueue_rows(handle(), rows);
}

void Queue::call(pk_host_function function, void* user_data) {
  const Current current(context_);
  driver->call(handle(), function, user_data);
}

bool Queue::idle() { return is_done(context_, driver->stream_query, handle()); }

void Queue::record(plugin::Event& event) {
  const Current current(context_);
  driver->event_record(static_cast<Event&>(event).handle(), handle());
}

void Queue::wait_for(plugin::Event& event) {
  const Current current(context_);
  driver->stream_wait_event(handle(), static_cast<Event&>(event).handle(), 0);
}

// The driver keeps the event for as long as the wait needs it.
void Queue::wait_for_stream(int64_t stream) {
  Event event(context_, false);
  const Current current(context_);
  driver->event_record(event.handle(), checked_stream(context_, stream));
  wait_for(event);
}

void Queue::write(const pk_plugin_memory& destination, std::span<const std::byte> source) {
  if constexpr (has_inline_writes) {
    const Current current(context_);
    const pk_plugin_copy whole{.destination = destination, .size = source.size()};
    for_each_piece(whole, UINT64_MAX, [&](const pk_plugin_copy& piece) {
      write_inline(handle(), piece.destination.address, source.subspan(piece.source.address, piece.size));
    });
  } else {
    plugin::Queue::write(destination, source);
  }
}

}  // namespace pk::stream_driver

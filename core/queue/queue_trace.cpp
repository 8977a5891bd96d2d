#include "core/queue/queue_trace.hpp"

namespace pk::core {

QueueTrace::QueueTrace(Device& device, pk_plugin_queue queue)
    : device_(device), queue_(queue), track_(add_queue_track(device.label())), origin_(record()) {
  device.wait_for(origin_.get());
  origin_time_ = microseconds(support::Clock::now());
}

void QueueTrace::begin() {
  // Where the last command failed, its event may be in flight still, and marks this one's start.
  if (started_ == nullptr) started_ = record();
}

void QueueTrace::end(std::string_view name, uint64_t size, uint64_t ticket) {
  spans_.push_back({std::string(name), size, ticket, std::move(started_), record()});
}

void QueueTrace::flush(uint64_t ticket) {
  while (!spans_.empty() && spans_.front().ticket <= ticket) write_oldest();
}

void QueueTrace::flush_reached() {
  constexpr size_t kept = 64;
  while (spans_.size() > kept) {
    uint32_t reached = 0;
    device_.call(&pk_plugin::event_query, spans_.front().end.get(), &reached);
    if (reached == 0) return;
    write_oldest();
  }
}

Device::Event QueueTrace::record() {
  Device::Event event = device_.take_event(true);
  device_.call(&pk_plugin::event_record, queue_, event.get());
  return event;
}

double QueueTrace::microseconds_between(const Device::Event& start, const Device::Event& end) const {
  double seconds = 0;
  device_.call(&pk_plugin::event_elapsed, start.get(), end.get(), &seconds);
  return seconds * 1e6;
}

void QueueTrace::write_oldest() {
  Span span = std::move(spans_.front());
  spans_.pop_front();
  const double offset = microseconds_between(origin_, span.start);
  add_span(span.name, track_, origin_time_ + offset, microseconds_between(span.start, span.end), span.size);
  // Drivers give the time as a float, which gets coarse far from the origin.
  constexpr double longest_offset = 1e6;
  if (offset > longest_offset) {
    origin_ = std::move(span.start);
    origin_time_ += offset;
  }
}

}  // namespace pk::core

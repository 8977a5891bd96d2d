// POLYKERN_TRACE=FILE: a timeline in Chrome's JSON format, with a track for each thread and queue.
#pragma once

#include <string>
#include <string_view>

#include "support/error.hpp"
#include "support/threads.hpp"

namespace pk::core {

bool tracing();

// A time as the trace gives it.
double microseconds(support::Clock::time_point time);

// Adds a track for a queue, and gives its number.
uint64_t add_queue_track(const std::string& device);

// `size` is the number of bytes that the span moves, or 0.
void add_span(std::string_view name, uint64_t track, double start, double duration, uint64_t size = 0);

// A stretch of the calling thread's time. `name` and `detail` must outlive it.
class HostSpan {
 public:
  explicit HostSpan(std::string_view name, std::string_view detail = {}) : name_(name), detail_(detail) {
    if (tracing()) start_ = support::Clock::now();
  }
  HostSpan(const HostSpan&) = delete;
  HostSpan& operator=(const HostSpan&) = delete;
  ~HostSpan() {
    if (start_ != support::Clock::time_point{}) write();
  }

 private:
  void write() const noexcept;

  std::string_view name_;
  std::string_view detail_;
  support::Clock::time_point start_;
};

}  // namespace pk::core

// A device's timer may wrap around within minutes. The host's clock tells how often it did between two events.
#pragma once

#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <polykern/plugin.hpp>

#include "common/background_call.hpp"
#include "support/threads.hpp"

namespace pk::spirv {

// It lives until the process ends. Its thread looks at the events several times a period, so the time at which each
// was first seen reached is late by far less than half a period.
class Timer {
 public:
  Timer(uint32_t width, double seconds_per_tick) : width_(width), seconds_per_tick_(seconds_per_tick) {}

  // From its recording until it is recorded again or destroyed.
  void watch(plugin::Event& event) {
    if (!wraps()) return;
    const std::scoped_lock lock(mutex_);
    if (!has_thread_) support::start_thread("polykern-timer", [this] { run(); });
    has_thread_ = true;
    first_seen_.emplace(&event, std::nullopt);
  }

  void forget(plugin::Event& event) {
    if (!wraps()) return;
    const std::scoped_lock lock(mutex_);
    first_seen_.erase(&event);
  }

  // For readings that are less than half a period apart. `end` may be the earlier one.
  double seconds_between(uint64_t start, uint64_t end) const {
    const int64_t ticks = static_cast<int64_t>((end - start) << (64 - width_)) >> (64 - width_);
    return static_cast<double>(ticks) * seconds_per_tick_;
  }

  // Of an event that is reached.
  struct Reading {
    plugin::Event& event;
    uint64_t ticks;
  };

  double seconds_between(Reading start, Reading end) {
    const double nearest = seconds_between(start.ticks, end.ticks);
    if (!wraps()) return nearest;
    const std::scoped_lock lock(mutex_);
    const support::Clock::time_point now = support::Clock::now();
    const Seconds rough = first_seen_.at(&end.event).value_or(now) - first_seen_.at(&start.event).value_or(now);
    return nearest + std::round((rough.count() - nearest) / period()) * period();
  }

 private:
  using Seconds = std::chrono::duration<double>;

  double period() const { return std::ldexp(seconds_per_tick_, static_cast<int>(width_)); }
  bool wraps() const { return period() < Seconds(std::chrono::years(20)).count(); }

  void run() {
    while (true) {
      std::this_thread::sleep_for(Seconds(period() / 8));
      const plugin::BackgroundCall counted;
      const std::scoped_lock lock(mutex_);
      try {
        for (auto& [event, seen] : first_seen_) {
          if (!seen && event->reached()) seen = support::Clock::now();
        }
      } catch (const std::exception& error) {
        plugin::host->log(error.what());
      }
    }
  }

  const uint32_t width_;
  const double seconds_per_tick_;
  std::mutex mutex_;
  std::map<plugin::Event*, std::optional<support::Clock::time_point>> first_seen_;
  bool has_thread_ = false;
};

}  // namespace pk::spirv

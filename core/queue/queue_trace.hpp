// A queue's track in the trace.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "core/device/device.hpp"
#include "core/host/trace.hpp"

namespace pk::core {

// Times each command of a queue with a pair of events. It is guarded by the queue's lock.
class QueueTrace {
 public:
  QueueTrace(Device& device, pk_plugin_queue queue);

  void begin();
  void end(std::string_view name, uint64_t size, uint64_t ticket);

  // Writes out the commands up to a ticket that is done.
  void flush(uint64_t ticket);

  // Writes out old commands that the driver says are done, so that few are kept.
  void flush_reached();

 private:
  struct Span {
    std::string name;
    uint64_t size;
    uint64_t ticket;
    Device::Event start;
    Device::Event end;
  };

  Device::Event record();
  double microseconds_between(const Device::Event& start, const Device::Event& end) const;
  void write_oldest();

  Device& device_;
  pk_plugin_queue queue_;
  uint64_t track_;
  Device::Event origin_;
  double origin_time_;
  Device::Event started_;
  std::deque<Span> spans_;
};

}  // namespace pk::core

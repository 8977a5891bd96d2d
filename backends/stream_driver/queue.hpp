// Queues and events, which are the driver's streams and events.
#pragma once

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

class Event final : public plugin::Event {
 public:
  Event(const Context& context, bool timed);

  EventHandle handle() const { return event_.get(); }
  bool reached() override;
  void wait() override;
  double seconds_since(plugin::Event& start) override;

 private:
  Owned<EventHandle, &Table::event_destroy> event_;
};

class Queue final : public plugin::Queue {
 public:
  struct Flags {
    uint64_t bits;  // PK_QUEUE_*
  };

  explicit Queue(const Context& context, Flags flags = {});
  Queue(const Context& context, int64_t imported);

  Stream handle() const { return stream_; }
  void launch(const pk_plugin_launch& launch) override;
  void copy(const pk_plugin_copy& copy) override;
  void fill(const pk_plugin_fill& fill) override;
  void copy_rows(const pk_plugin_rows& rows) override;
  void call(pk_host_function function, void* user_data) override;
  bool idle() override;
  void record(plugin::Event& event) override;
  void wait_for(plugin::Event& event) override;
  void write(const pk_plugin_memory& destination, std::span<const std::byte> source) override;
  int64_t native_stream() override { return reinterpret_cast<int64_t>(stream_); }
  void wait_for_stream(int64_t stream) override;

 private:
  const Context& context_;
  Owned<Stream, &Table::stream_destroy> own_stream_{context_};
  Stream stream_ = nullptr;
};

}  // namespace pk::stream_driver

// Queues and events, over streams.
#pragma once

#include "stream.hpp"
#include "transfers.hpp"

namespace pk::vulkan {

class Event : public plugin::Event {
 public:
  Event(Context& context, bool timed);
  ~Event() override;

  bool reached() override { return stream_->reached(number_); }
  void wait() override { stream_->wait(number_); }
  double seconds_since(plugin::Event& start) override;

 private:
  friend class Queue;

  Context& context_;
  std::optional<Context::Timestamp> timestamp_;
  std::shared_ptr<Stream> stream_;
  uint64_t number_ = 0;
};

class Queue : public plugin::Queue {
 public:
  Queue(Context& context, Transfers& transfers)
      : context_(context), transfers_(transfers), stream_(std::make_shared<Stream>(context)) {}
  ~Queue() override { stream_->close(); }

  void launch(const pk_plugin_launch& launch) override;
  void copy(const pk_plugin_copy& copy) override;
  void fill(const pk_plugin_fill& fill) override;
  void copy_rows(const pk_plugin_rows& rows) override;
  void call(pk_host_function function, void* user_data) override { stream_->push_call(function, user_data); }
  void write(const pk_plugin_memory& destination, std::span<const std::byte> source) override;
  bool idle() override { return stream_->reached(stream_->pushed()); }
  void record(plugin::Event& event) override;
  void wait_for(plugin::Event& event) override;

  Stream& stream() { return *stream_; }

 private:
  struct Chunk {
    std::unique_ptr<Memory> memory;
    uint64_t last_reader;
  };

  // Copies `bytes` to where the next command can read them.
  pk_plugin_memory stage(std::span<const std::byte> bytes);

  const Context& context_;
  Transfers& transfers_;
  std::shared_ptr<Stream> stream_;
  std::deque<Chunk> ring_;  // the last is being filled
  uint64_t filled_ = 0;
};

inline std::span<const std::byte> arguments_of(const pk_plugin_launch& launch) {
  return {static_cast<const std::byte*>(launch.arguments), launch.argument_size};
}

}  // namespace pk::vulkan

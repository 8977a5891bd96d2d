// A queue is an immediate command list. That promises no order, so a barrier parts each two commands.
#pragma once

#include "common/host_calls.hpp"
#include "context.hpp"
#include "spirv/timer.hpp"

namespace pk::level_zero {

struct Event : plugin::Event {
  Event(spirv::Timer& timer, bool timed) : timer(timer), is_timed(timed) {}
  ~Event() override { timer.forget(*this); }

  bool reached() override { return marker->reached(); }

  // The loader unloads the driver at exit, so the core must be able to end a long wait.
  void wait() override {
    if (!marker->wait(std::chrono::milliseconds(250)))
      throw plugin::Error(PK_ERROR_TIMEOUT, "the event is not reached");
  }

  double seconds_since(plugin::Event& start) override;

  spirv::Timer& timer;
  bool is_timed;
  std::shared_ptr<const Marker> marker;
};

class Queue : public plugin::Queue {
 public:
  explicit Queue(Context& context) : context_(context), list_(context.create_list()) {}
  ~Queue() override;

  void launch(const pk_plugin_launch& launch) override;
  void copy(const pk_plugin_copy& copy) override;
  void fill(const pk_plugin_fill& fill) override;
  void copy_rows(const pk_plugin_rows& rows) override;
  void call(pk_host_function function, void* user_data) override;
  bool idle() override;
  void record(plugin::Event& event) override;
  void wait_for(plugin::Event& event) override;

 private:
  // A marker in the list, and the other queues' markers that the list waits for before it.
  struct Checkpoint {
    std::shared_ptr<const Marker> marker;
    std::vector<std::shared_ptr<const Marker>> awaited;
  };

  struct Chunk {
    Allocation memory;
    std::shared_ptr<const Marker> read;  // null for the one that is being filled
  };

  ze_command_list_handle_t after_earlier_work();
  // A marker that is reached once the work so far is done.
  std::shared_ptr<const Marker> mark();
  std::shared_ptr<const Marker> add_checkpoint(bool timed);
  void wait_for(const std::shared_ptr<const Marker>& marker);
  void retire();
  const void* stage(const pk_plugin_launch& launch);

  Context& context_;
  std::deque<Checkpoint> checkpoints_;
  std::vector<std::shared_ptr<const Marker>> awaited_;
  std::shared_ptr<const Marker> last_marker_;  // null if work has followed it
  bool is_idle_ = true;
  bool needs_barrier_ = false;
  std::deque<Chunk> ring_;
  uint64_t filled_ = 0;
  plugin::HostCalls calls_;
  Owned<ze_command_list_handle_t> list_;
};

}  // namespace pk::level_zero

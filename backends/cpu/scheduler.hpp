// The threads that run every stream's commands: one for each core.
//
// A thread that waits for a stream works on it, in lane 0, so a launch and its wait cost no context
// switch. Workers own the other lanes. A spare thread fills lane 0 while nobody waits.
#pragma once

#include <atomic>
#include <cstdint>

#include "backends/cpu/stream_set.hpp"

namespace pk::cpu {

class Scheduler {
 public:
  // It is never destroyed.
  static Scheduler& instance();

  uint32_t thread_count() const { return thread_count_; }

  Stream& open_stream() { return streams_.open(thread_count_); }
  void close_stream(Stream& stream) { streams_.close(stream); }

  // Blocks while the stream is full.
  void submit(Stream& stream, const Action& action, uint64_t units, Point after = {}, const void* arguments = nullptr,
              size_t argument_size = 0);
  bool reached(Point point) const;
  // The same, for a thread that waits without working: the spare takes its lane at once.
  bool poll(Point point);
  void wait(Point point);

  // Ends a command that was pushed with no units, and lets go of a stream that waits for it.
  void open_gate(Stream& gate) {
    gate.finish_by_hand();
    wake(1);
  }

 private:
  Scheduler();

  void start_threads();
  void run_worker(uint32_t lane);
  void run_spare();
  void help(Point point, Pages& workspace);
  bool work_on(Stream& stream, const Stream::Participant& participant);
  bool work_on_any(const Stream::Participant& participant);
  void wake(uint64_t units);
  bool any_ready() const;
  bool all_idle() const;
  void before_fork() const;
  void after_fork_in_child();

  const uint32_t thread_count_;
  StreamSet streams_;
  std::atomic<bool> started_{false};
  std::atomic<const char*> failure_{nullptr};
  alignas(128) std::atomic<uint32_t> sleeping_workers_{0};
  std::atomic<bool> spare_asleep_{false};
  std::atomic<bool> spare_dozing_{false};  // between two looks at the streams
  support::Signal worker_signal_;
  support::Signal spare_signal_;
  alignas(128) std::atomic<uint32_t> helpers_{0};
};

}  // namespace pk::cpu

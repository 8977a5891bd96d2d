// All streams, kept so that threads looking for work pass over thousands of idle ones at little cost.
#pragma once

#include <bit>
#include <mutex>
#include <utility>

#include "backends/cpu/stream.hpp"

namespace pk::cpu {

// Streams are never freed, so threads reach them without a lock.
class StreamSet {
 public:
  Stream& open(uint32_t lane_count) {
    const std::lock_guard lock(mutex_);
    if (Stream* closed = closed_) {
      closed_ = closed->next_closed;
      return *closed;
    }
    if (last_->size == last_->streams.size()) last_ = last_->next = new Group;
    auto* stream = new Stream(lane_count);
    stream->busy_marks = &last_->busy;
    stream->busy_mark = uint64_t{1} << last_->size;
    last_->streams.at(last_->size++) = stream;
    return *stream;
  }

  void close(Stream& stream) {
    const std::lock_guard lock(mutex_);
    stream.next_closed = std::exchange(closed_, &stream);
  }

  // After a command is pushed.
  static void mark_busy(Stream& stream) {
    if ((stream.busy_marks->load() & stream.busy_mark) == 0) stream.busy_marks->fetch_or(stream.busy_mark);
  }

  // The first streams keep their marks, so that a program with few queues never pays for changing them.
  void unmark_if_idle(Stream& stream) const {
    if (stream.busy_marks == &first_.busy || !stream.idle()) return;
    stream.busy_marks->fetch_and(~stream.busy_mark);
    if (!stream.idle()) mark_busy(stream);
  }

  // Whether `holds` is true of any stream that may have work. The oldest come first.
  template <class Predicate>
  bool any_busy(Predicate holds) const {
    for (const Group* group = &first_; group != nullptr; group = group->next) {
      for (uint64_t marks = group->busy; marks != 0; marks &= marks - 1) {
        if (holds(*group->streams[std::countr_zero(marks)])) return true;
      }
    }
    return false;
  }

  template <class Visit>
  void for_each_busy(Visit visit) const {
    any_busy([&](Stream& stream) { return visit(stream), false; });
  }

 private:
  struct Group {
    std::atomic<uint64_t> busy{0};
    std::atomic<Group*> next{nullptr};
    std::array<Stream*, 64> streams{};
    size_t size = 0;
  };

  Group first_;
  std::mutex mutex_;  // guards the rest. The core lets no queue open or close during a fork.
  Group* last_ = &first_;
  Stream* closed_ = nullptr;
};

}  // namespace pk::cpu

// Breaks any copy or fill on one device into the simple steps that plugins take.
#pragma once

#include <functional>
#include <variant>

#include "core/memory/buffer.hpp"
#include "core/queue/submission.hpp"

namespace pk::core {

struct HostCall {
  static HostCall of(pk_host_function function, void* user_data);

  // For a plugin that has no host functions. Call it with no submission open.
  void run_after_wait(Queue& queue) const;

  pk_host_function function;
  void* user_data;
};

using MemoryStep = std::variant<pk_plugin_copy, pk_plugin_fill, pk_plugin_rows>;
using StepSink = std::function<void(const MemoryStep&)>;

void enqueue(Submission& submission, const MemoryStep& step);

class CopyPlan {
 public:
  CopyPlan(const Range& destination, const Range& source);

  // Empty where there is nothing to do.
  std::span<const Access> accesses() const { return {accesses_.data(), access_count_}; }
  void emit(const StepSink& sink) const;

  // What ranges that overlap go through. It must be kept while the steps may be enqueued.
  Pool::Lease scratch;

 private:
  pk_plugin_copy whole_;
  std::array<Access, 3> accesses_;
  size_t access_count_ = 2;
};

class FillPlan {
 public:
  FillPlan(const Range& destination, const void* pattern, uint32_t pattern_size);

  std::span<const Access> accesses() const { return {&access_, size_ != 0 ? 1U : 0U}; }
  void emit(const StepSink& sink) const;

 private:
  pk_plugin_fill fill_at(uint32_t offset, uint64_t size, uint32_t pattern_size) const;

  pk_plugin_memory destination_;
  uint64_t size_;
  Access access_;
  std::array<std::byte, 16> pattern_{};
  uint32_t period_;
};

template <class Plan>
void run(Queue& queue, const Plan& plan) {
  if (plan.accesses().empty()) return;
  Submission submission(queue, plan.accesses());
  plan.emit([&](const MemoryStep& step) { enqueue(submission, step); });
}

// The two ranges of a copy, where PK_WHOLE_SIZE is all that follows the source's offset.
std::pair<Range, Range> copy_ranges(const Buffer& destination, uint64_t destination_offset, const Buffer& source,
                                    uint64_t source_offset, uint64_t size);

}  // namespace pk::core

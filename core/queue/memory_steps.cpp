#include "core/queue/memory_steps.hpp"

#include <bit>

#include "support/caller.hpp"

namespace pk::core {
namespace {

constexpr uint64_t largest_scratch = uint64_t{32} << 20;

uint64_t distance(const pk_plugin_copy& copy) {
  return std::max(copy.destination.address, copy.source.address) -
         std::min(copy.destination.address, copy.source.address);
}

}  // namespace

HostCall HostCall::of(pk_host_function function, void* user_data) {
  if (function == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`function` is null");
  return {function, user_data};
}

void HostCall::run_after_wait(Queue& queue) const {
  const uint64_t ticket = Submission(queue, {}).ticket();
  queue.wait_interruptibly(ticket);
  function(user_data);
}

void enqueue(Submission& submission, const MemoryStep& step) {
  if (const auto* copy = std::get_if<pk_plugin_copy>(&step)) {
    submission.copy(*copy);
  } else if (const auto* rows = std::get_if<pk_plugin_rows>(&step)) {
    submission.copy_rows(*rows);
  } else {
    submission.fill(std::get<pk_plugin_fill>(step));
  }
}

CopyPlan::CopyPlan(const Range& destination, const Range& source)
    : whole_{destination.memory, source.memory, source.size}, accesses_{destination.writing(), source.reading()} {
  if (whole_.size == 0 || distance(whole_) == 0) {
    whole_.size = access_count_ = 0;
  } else if (distance(whole_) < std::min(whole_.size, largest_scratch)) {
    scratch = source.buffer.device.pool().take(PK_MEMORY_DEVICE, std::min(whole_.size, largest_scratch),
                                               Pool::Purpose::scratch);
    accesses_.at(access_count_++) = {&scratch->usage, true};
  }
}

// As memmove does, it starts at the end that nothing overwrites.
void CopyPlan::emit(const StepSink& sink) const {
  const bool upwards = whole_.destination.address > whole_.source.address;
  const uint64_t piece_size = scratch != nullptr ? largest_scratch : distance(whole_);
  for (uint64_t done = 0; done < whole_.size;) {
    const uint64_t size = std::min(piece_size, whole_.size - done);
    const uint64_t offset = upwards ? whole_.size - done - size : done;
    if (scratch != nullptr) sink(pk_plugin_copy{scratch->memory, whole_.source + offset, size});
    sink(pk_plugin_copy{whole_.destination + offset, scratch != nullptr ? scratch->memory : whole_.source + offset,
                        size});
    done += size;
  }
}

FillPlan::FillPlan(const Range& destination, const void* pattern, uint32_t pattern_size)
    : destination_(destination.memory), size_(destination.size), access_(destination.writing()), period_(pattern_size) {
  if (!std::has_single_bit(pattern_size) || pattern_size > pattern_.size()) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the pattern has {} bytes; pass 1, 2, 4, 8 or 16", pattern_size);
  }
  if (size_ % pattern_size != 0) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the size {} is not a multiple of the pattern's {} bytes", size_,
                    pattern_size);
  }
  std::memcpy(pattern_.data(), required(pattern, "pattern"), pattern_size);
  while (period_ > 1 && std::memcmp(pattern_.data(), &pattern_.at(period_ / 2), period_ / 2) == 0) period_ /= 2;
}

// A pattern that is long or not aligned is written once, and then doubled by copies.
void FillPlan::emit(const StepSink& sink) const {
  if (size_ == 0) return;
  const uint32_t unit = std::min(period_, 1U << std::countr_zero(destination_.address | 4));
  if (unit == period_) {
    sink(fill_at(0, size_, unit));
    return;
  }
  for (uint32_t offset = 0; offset < period_; offset += unit) sink(fill_at(offset, unit, unit));
  for (uint64_t done = period_; done < size_; done *= 2) {
    sink(pk_plugin_copy{destination_ + done, destination_, std::min(done, size_ - done)});
  }
}

pk_plugin_fill FillPlan::fill_at(uint32_t offset, uint64_t size, uint32_t pattern_size) const {
  pk_plugin_fill fill{destination_ + offset, size, 0, pattern_size};
  std::memcpy(&fill.pattern, &pattern_.at(offset), pattern_size);
  return fill;
}

std::pair<Range, Range> copy_ranges(const Buffer& destination, uint64_t destination_offset, const Buffer& source,
                                    uint64_t source_offset, uint64_t size) {
  const Range from = Range::of(source, source_offset, size, "source");
  return {Range::of(destination, destination_offset, from.size, "destination"), from};
}

}  // namespace pk::core

#include "core/queue/printf_buffers.hpp"

#include <polykern/detail/messages.h>

#include <algorithm>

#include "core/queue/kernel_printf.hpp"

namespace pk::core {

using detail::OutputHeader;

struct PrintfBuffers::Area {
  OutputHeader& header() const { return *static_cast<OutputHeader*>(block->memory.host); }

  Pool::Lease block;
  uint64_t ticket = 0;  // of the last work that may write it, or 0 since it was last read
};

namespace {

constexpr uint64_t output_size = uint64_t{4} << 20;
constexpr OutputHeader empty_output{.capacity = (output_size - sizeof(OutputHeader)) / sizeof(uint64_t)};

void take_output(OutputHeader& header, std::string& output) {
  if (header.used == 0) return;
  const auto* words = reinterpret_cast<const uint64_t*>(&header + 1);
  format_printf_calls({words, std::min(header.used, empty_output.capacity)}, output);
  if (header.dropped != 0) {
    if (!output.empty() && output.back() != '\n') output += '\n';
    output +=
        text("polykern: {} printf calls were dropped, since the queue's buffer of {} MiB was full; wait more often\n",
             header.dropped, output_size >> 20);
  }
  header = empty_output;
}

}  // namespace

std::shared_ptr<PrintfBuffers::Area> PrintfBuffers::make_area(PooledDevice& device) {
  // Shared memory may move between the host and the device at each use, so it is the second choice.
  const pk_memory_kind kind = device.has_feature(PK_FEATURE_NO_PINNED_ATOMICS) ? PK_MEMORY_SHARED : PK_MEMORY_PINNED;
  auto area = std::make_shared<Area>(Area{device.pool().take(kind, output_size, Pool::Purpose::quiet)});
  area->header() = empty_output;
  return area;
}

void PrintfBuffers::adopt(std::shared_ptr<Area> area, uint64_t completed) {
  areas_.push_back(std::move(area));
  harvest(completed);
}

uint64_t PrintfBuffers::use(uint64_t ticket) {
  areas_.back()->ticket = ticket;
  return areas_.back()->block->memory.address;
}

std::shared_ptr<const void> PrintfBuffers::seal() const { return areas_.empty() ? nullptr : areas_.back(); }

std::string PrintfBuffers::collect(uint64_t completed) {
  harvest(completed);
  return std::exchange(output_, {});
}

bool PrintfBuffers::pending() const { return areas_.size() > 1 || (!areas_.empty() && areas_.back()->ticket != 0); }

void PrintfBuffers::harvest(uint64_t completed) {
  while (!areas_.empty() && areas_.front()->ticket <= completed) {
    Area& area = *areas_.front();
    if (std::exchange(area.ticket, 0) != 0) take_output(area.header(), output_);
    if (areas_.size() == 1) return;
    areas_.pop_front();
  }
}

}  // namespace pk::core

#include "core/queue/printf_buffers.hpp"

#include <polykern/detail/messages.h>

#include <algorithm>

#include "core/device/device.hpp"
#include "core/queue/kernel_printf.hpp"

namespace pk::core {

using detail::FaultKind;
using detail::FaultRecord;
using detail::OutputHeader;

struct Messages::Area {
  FaultRecord& record() const { return *static_cast<FaultRecord*>(fault->memory.host); }
  OutputHeader& header() const { return *static_cast<OutputHeader*>(output->memory.host); }

  Pool::Lease fault;
  Pool::Lease output;   // only once a kernel prints
  uint64_t ticket = 0;  // of the last work that may write it, or 0 since it was last read
  std::vector<SharedImage> images;
};

namespace {

constexpr uint64_t output_size = uint64_t{4} << 20;
constexpr OutputHeader empty_output{.capacity = (output_size - sizeof(OutputHeader)) / sizeof(uint64_t)};

std::string describe_position(const unsigned (&position)[3]) {
  if (position[1] == 0 && position[2] == 0) return std::to_string(position[0]);
  return text("({}, {}, {})", position[0], position[1], position[2]);
}

std::string describe_cause(const format::FaultSite& site, const FaultRecord& record) {
  // A negative index is far more likely than one past 2^63.
  const auto first = static_cast<int64_t>(record.values[0]);
  const auto second = static_cast<int64_t>(record.values[1]);
  switch (static_cast<FaultKind>(site.kind)) {
    case FaultKind::assertion:
      return text("assertion `{}` failed", site.text);
    case FaultKind::index:
      return text("index {} is outside a slice of {}", first, second);
    case FaultKind::range:
      return text("range [{}, {}) is outside a slice of {}", first, second, record.values[2]);
    case FaultKind::access:
      if (record.values[2] == 0 && first >= 0) return text("{}, which is null or empty", site.text);
      return text("{}: {} bytes at offset {} of its {}", site.text, second, first, record.values[2]);
    default:
      return site.text.empty() ? "the kernel trapped" : site.text;
  }
}

std::string describe_fault(const FaultRecord& record, const std::vector<SharedImage>& images) {
  const std::string thread =
      text("block {}, thread {}", describe_position(record.block), describe_position(record.thread));
  for (const SharedImage& image : images) {
    const auto kernel = std::ranges::find(image->kernels, record.kernel_id, kernel_id);
    if (kernel == image->kernels.end() || record.site >= image->fault_sites.size()) continue;
    const format::FaultSite& site = image->fault_sites[record.site];
    const std::string place = site.file.empty() ? "" : text("{}:{}, ", site.file, site.line);
    return text("{}: {} ({}{})", kernel->names[0], describe_cause(site, record), place, thread);
  }
  return text("a kernel faulted, and its record was overwritten ({})", thread);
}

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

std::shared_ptr<Messages::Area> Messages::make_area(Device& device, const MessageNeeds& needs) {
  // Shared memory may move between the host and the device at each use, so it is the second choice.
  const pk_memory_kind kind =
      (device.info().features & PK_FEATURE_NO_PINNED_ATOMICS) != 0 ? PK_MEMORY_SHARED : PK_MEMORY_PINNED;
  auto area = std::make_shared<Area>();
  area->fault = device.pool().take(kind, sizeof(FaultRecord), Pool::Purpose::quiet);
  area->record() = {};
  if (needs.output) {
    area->output = device.pool().take(kind, output_size, Pool::Purpose::quiet);
    area->header() = empty_output;
  }
  return area;
}

bool Messages::can_serve(const MessageNeeds& needs) const {
  return !areas_.empty() && areas_.back().use_count() == 1 && (!needs.output || areas_.back()->output != nullptr);
}

void Messages::adopt(std::shared_ptr<Area> area, uint64_t completed) {
  areas_.push_back(std::move(area));
  harvest(completed);
}

MessageAddresses Messages::use(const MessageNeeds& needs, uint64_t ticket) {
  Area& area = *areas_.back();
  area.ticket = ticket;
  for (const SharedImage& image : needs.images) {
    if (std::find(area.images.rbegin(), area.images.rend(), image) == area.images.rend()) area.images.push_back(image);
  }
  return {area.fault->memory.address, area.output != nullptr ? area.output->memory.address : 0};
}

std::shared_ptr<const void> Messages::seal() const { return areas_.empty() ? nullptr : areas_.back(); }

Messages::Report Messages::collect(uint64_t completed) {
  harvest(completed);
  return std::exchange(report_, {});
}

bool Messages::pending() const { return areas_.size() > 1 || (!areas_.empty() && areas_.back()->ticket != 0); }

void Messages::harvest(uint64_t completed) {
  while (!areas_.empty() && areas_.front()->ticket <= completed) {
    Area& area = *areas_.front();
    if (area.record().claimed != 0) {
      if (report_.fault.empty()) report_.fault = describe_fault(area.record(), area.images);
      area.record() = {};
    }
    if (area.output != nullptr) take_output(area.header(), report_.output);
    area.ticket = 0;
    area.images.clear();
    if (areas_.size() == 1) return;
    areas_.pop_front();
  }
}

}  // namespace pk::core

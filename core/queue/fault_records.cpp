#include "core/queue/fault_records.hpp"

#include <algorithm>
#include <cstring>

namespace pk::core {
namespace {

using detail::FaultKind;
using detail::FaultRecord;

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
    case FaultKind::surface:
      return text("{}: byte {} of row {} in layer {}", site.text, first, static_cast<int64_t>(second),
                  static_cast<int64_t>(record.values[2]));
    default:
      return site.text.empty() ? "the kernel trapped" : site.text;
  }
}

pk_fault kind_of(const format::FaultSite& site) {
  const auto kind = static_cast<FaultKind>(site.kind);
  return kind == FaultKind::assertion ? PK_FAULT_ASSERTION : kind == FaultKind::trap ? PK_FAULT_TRAP : PK_FAULT_ACCESS;
}

Fault read_fault(const FaultRecord& record, const std::vector<SharedImage>& images) {
  const std::string thread =
      text("block {}, thread {}", describe_position(record.block), describe_position(record.thread));
  for (const SharedImage& image : images) {
    const auto kernel = std::ranges::find(image->kernels, record.kernel_id, kernel_id);
    if (kernel == image->kernels.end() || record.site >= image->fault_sites.size()) continue;
    const format::FaultSite& site = image->fault_sites[record.site];
    const std::string place = site.file.empty() ? "" : text("{}:{}, ", site.file, site.line);
    return {kind_of(site), text("{}: {} ({}{})", kernel->names[0], describe_cause(site, record), place, thread)};
  }
  return {PK_FAULT_TRAP, text("a kernel faulted, and its record was overwritten ({})", thread)};
}

}  // namespace

FaultRecords::FaultRecords(PooledDevice& device, uint32_t count)
    : count_(count), on_host_(device.pool().take(PK_MEMORY_PINNED, size(), Pool::Purpose::quiet)) {
  std::memset(on_host_->memory.host, 0, size());
  if (device.has_feature(PK_FEATURE_NO_PINNED_ATOMICS)) {
    on_device_ = device.pool().take(PK_MEMORY_DEVICE, size(), Pool::Purpose::quiet);
  }
}

uint32_t FaultRecords::take(std::span<const SharedImage> images) {
  for (const SharedImage& image : images) {
    if (std::find(images_.rbegin(), images_.rend(), image) == images_.rend()) images_.push_back(image);
  }
  return std::min(taken_++, uint64_t{count_} - 1);
}

uint64_t FaultRecords::address(uint32_t index) const {
  return (on_device_ != nullptr ? on_device_ : on_host_)->memory.address + index * sizeof(FaultRecord);
}

std::optional<pk_plugin_fill> FaultRecords::first_step() const {
  if (on_device_ == nullptr || is_cleared_) return {};
  return pk_plugin_fill{on_device_->memory, size(), 0, sizeof(uint32_t)};
}

std::optional<pk_plugin_copy> FaultRecords::last_step(uint32_t index) const {
  if (on_device_ == nullptr) return {};
  const uint64_t offset = index * sizeof(FaultRecord);
  return pk_plugin_copy{on_host_->memory + offset, on_device_->memory + offset, sizeof(FaultRecord)};
}

bool FaultRecords::is_claimed(uint32_t index) const {
  return std::atomic_ref(static_cast<FaultRecord*>(on_host_->memory.host)[index].claimed) != 0;
}

std::shared_ptr<Fault> FaultRecords::fault(uint32_t index) {
  const FaultRecord& record = static_cast<const FaultRecord*>(on_host_->memory.host)[index];
  if (record.claimed == 0) return nullptr;
  if (count_ > 1 || latest_fault_ == nullptr) latest_fault_ = std::make_shared<Fault>(read_fault(record, images_));
  has_faulted_ = true;
  return latest_fault_;
}

}  // namespace pk::core

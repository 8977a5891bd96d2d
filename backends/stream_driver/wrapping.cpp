#include "stream_driver/wrapping.hpp"

#include <map>
#include <mutex>

namespace pk::stream_driver {
namespace {

struct PinnedRange {
  std::byte* end;
  std::shared_ptr<const Context> context;  // which may outlive its device, if another device uses the range
  size_t users = 0;
};

// Exact byte ranges: pinning whole pages would change how the driver treats their other tenants.
struct PinnedRanges {
  std::mutex mutex;
  std::map<std::byte*, PinnedRange> by_start;
};

// Never destroyed, since buffers may be released by other static destructors.
PinnedRanges& pinned() {
  static auto* const instance = new PinnedRanges;
  return *instance;
}

bool is_pinned_by_others(std::byte* begin, std::byte* end) {
  return pinned_address(begin) != 0 && pinned_address(end - 1) != 0;
}

}  // namespace

Wrapping::Wrapping(const std::shared_ptr<const Context>& context, void* host, uint64_t size) {
  const std::scoped_lock lock(pinned().mutex);
  try {
    attach(context, static_cast<std::byte*>(host), size);
  } catch (...) {
    detach();
    throw;
  }
}

Wrapping::~Wrapping() {
  const std::scoped_lock lock(pinned().mutex);
  detach();
}

uint64_t Wrapping::reach(uint64_t address) const {
  const auto seam = std::ranges::upper_bound(seams_, address);
  return seam == seams_.end() ? UINT64_MAX : *seam - address;
}

void Wrapping::attach(const std::shared_ptr<const Context>& context, std::byte* host, uint64_t size) {
  auto& ranges = pinned().by_start;
  std::byte* const end = host + size;
  for (std::byte* position = host; position < end;) {
    const auto next = ranges.upper_bound(position);
    std::byte* stop = next == ranges.end() ? end : std::min(end, next->first);
    auto range = next == ranges.begin() ? ranges.end() : std::prev(next);
    if (range != ranges.end() && range->second.end <= position) range = ranges.end();
    if (range == ranges.end() && !is_pinned_by_others(position, stop)) {
      driver->host_register(position, static_cast<size_t>(stop - position), register_flags);
      range = ranges.emplace(position, PinnedRange{.end = stop, .context = context}).first;
    }
    if (range != ranges.end()) {
      ranges_.push_back(range->first);
      ++range->second.users;
      stop = range->second.end;
    }

    const uint64_t address = pinned_address(position);
    if (position == host) address_ = address;
    if (address == 0 || address != address_ + static_cast<uint64_t>(position - host)) {
      throw Error(PK_ERROR_UNSUPPORTED, "the memory partly overlaps a wrapped range that this device maps elsewhere",
                  "wrap the whole range once and take sub-ranges of it");
    }
    if (position != host) seams_.push_back(address);
    position = stop;
  }
}

void Wrapping::detach() noexcept {
  auto& ranges = pinned().by_start;
  for (std::byte* const start : ranges_) {
    const auto range = ranges.find(start);
    if (--range->second.users == 0) {
      release(*range->second.context, driver->host_unregister, start);
      ranges.erase(range);
    }
  }
}

}  // namespace pk::stream_driver

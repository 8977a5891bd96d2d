#include "core/memory/address_map.hpp"

#include <bit>

#include "support/process.hpp"

namespace pk::core {

using support::global_mutex;
using support::Lock;

void AddressMap::add(const Allocation& allocation) {
  const auto [start, end] = allocation.extent;
  if (start == end) return;
  const Key key{std::min(static_cast<int>(std::bit_width(end - start)), 63), start};
  const auto is_released = [](const auto& entry) { return entry.second.owner.expired(); };
  const std::lock_guard lock(global_mutex(Lock::addresses));
  for (auto [known, last] = entries_.equal_range(key); known != last;) {
    if (!is_released(*known) && known->second.usage == allocation.usage) return;
    known = is_released(*known) ? entries_.erase(known) : std::next(known);
  }
  entries_.emplace(key, Entry{end, allocation.usage, allocation.description, allocation.owner});
  widths_ |= uint64_t{1} << key.first;
  if (entries_.size() < size_to_purge_at_) return;
  std::erase_if(entries_, is_released);
  size_to_purge_at_ = 2 * entries_.size() + 64;
}

void AddressMap::find(uint64_t address, std::vector<Allocation>& found) const {
  const std::lock_guard lock(global_mutex(Lock::addresses));
  for (uint64_t widths = widths_; widths != 0; widths &= widths - 1) {
    const int width = std::countr_zero(widths);
    const uint64_t lowest = address - std::min(address, uint64_t{1} << width);
    for (auto entry = entries_.lower_bound({width, lowest});
         entry != entries_.end() && entry->first <= Key{width, address}; ++entry) {
      const auto& [end, usage, description, owner] = entry->second;
      if (address >= end) continue;
      // Room comes first, since an owner must not be dropped under the lock.
      Allocation& added = found.emplace_back(Allocation{{entry->first.second, end}, usage, description});
      added.owner = owner.lock();
      if (added.owner == nullptr) found.pop_back();
    }
  }
}

std::vector<detail::Extent> AddressMap::extents() const {
  std::vector<detail::Extent> live;
  const std::lock_guard lock(global_mutex(Lock::addresses));
  for (const auto& [key, entry] : entries_) {
    if (!entry.owner.expired()) live.push_back({key.second, entry.end});
  }
  return live;
}

}  // namespace pk::core

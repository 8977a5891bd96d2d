// From raw addresses back to the memory that holds them, for the buffers whose addresses are out.
#pragma once

#include <polykern/detail/messages.h>
#include <polykern/plugin.h>

#include <map>
#include <memory>
#include <vector>

#include "core/memory/usage.hpp"

namespace pk::core {

// Lock::addresses guards it, and each function takes that.
class AddressMap {
 public:
  // What it takes to make another buffer for an allocation.
  struct Description {
    void* handle;
    void* host;
    pk_memory_kind kind;
    bool shares_usage;
  };

  struct Allocation {
    detail::Extent extent;
    Usage* usage;
    Description description;
    std::shared_ptr<void> owner;
  };

  // The map does not keep it alive.
  void add(const Allocation& allocation);

  // Appends the live allocations that hold `address`. Borrowed ones may overlap.
  void find(uint64_t address, std::vector<Allocation>& found) const;

  std::vector<detail::Extent> extents() const;

 private:
  struct Entry {
    uint64_t end;
    Usage* usage;
    Description description;
    std::weak_ptr<void> owner;
  };

  // The bit width of the size, which bounds how far before an address its allocation starts, and then the start.
  using Key = std::pair<int, uint64_t>;

  std::multimap<Key, Entry> entries_;
  uint64_t widths_ = 0;  // a bit for each that has occurred
  size_t size_to_purge_at_ = 64;
};

}  // namespace pk::core

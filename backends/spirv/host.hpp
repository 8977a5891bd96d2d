// Small things that the Vulkan and Level Zero plugins both need.
#pragma once

#include <cstdint>
#include <vector>

namespace pk::spirv {

// Some drivers count a transfer's bytes in 32 bits.
inline constexpr uint64_t max_transfer = uint64_t{1} << 30;

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

// Calls `query(&count, items)` twice, as both interfaces' lists need. Each item starts as `blank`.
template <class Item, class Query>
std::vector<Item> enumerate(Query query, const Item& blank = {}) {
  uint32_t count = 0;
  query(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count, blank);
  if (count != 0) query(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace pk::spirv

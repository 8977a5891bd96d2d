// An assignment to a slice that overlaps its own operands writes a new buffer, and copies what lies around the slice.
#pragma once

#include "array/ops/fusion/walk.hpp"
#include "array/ops/map/interface.hpp"

namespace pk::array {

inline bool fills(const Region& region, int64_t storage_size) {
  return count_of(region.shape) * region.element_size == storage_size;
}

// Nothing unless the region is a box that takes at least half of a row-major array of `storage_size` bytes.
std::optional<Border> border_of(const Region& region, int64_t storage_size);

}  // namespace pk::array

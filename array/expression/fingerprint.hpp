// A 128-bit hash, which stands in for all that it was made from as the key of a cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace pk::array {

using Fingerprint = std::pair<uint64_t, uint64_t>;

struct FingerprintHash {
  size_t operator()(const Fingerprint& key) const { return key.first; }
};

}  // namespace pk::array

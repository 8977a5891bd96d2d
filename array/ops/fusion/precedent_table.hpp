// The calls that a queue remembers, for precedents.hpp.
#pragma once

#include <bit>

#include "array/ops/fusion/tape.hpp"

namespace pk::array {

class Precedents {
 public:
  using Key = SmallVector<int64_t, 64>;

  struct Precedent {
    Key key;
    Tape::Pattern pattern;
    Array result;  // without storage
    int64_t size = 0;
  };

  // The only one that the key can have.
  std::unique_ptr<Precedent>& place_for(const Key& key) {
    uint64_t hash = 0;
    for (const int64_t word : key) hash = std::rotl(hash, 7) + word;
    constexpr uint64_t golden = 0x9E3779B97F4A7C15;
    return places_[((hash ^ hash >> 32) * golden >> 32) % places_.size()];
  }

 private:
  std::array<std::unique_ptr<Precedent>, 512> places_;
};

}  // namespace pk::array

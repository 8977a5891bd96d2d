// The settings and arguments of the kernels that sort. All need the type Key, and radix_sort.cu also Payload.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

enum class KeyKind : Setting { unsigned_integer, signed_integer, floating, signed_zeros, boolean };

// How the keys' bits are ordered. It is all the settings of count_digits.cu.
struct KeyOrder {
  KeyKind kind;
  Setting infinity;  // a float's bits
};

struct MergeSortSettings {
  KeyOrder order;
  Setting rank;
  Setting area;     // the elements in a block
  Setting items;    // that a thread merges at once
  Setting columns;  // lines lie side by side
};

struct MergeSortArguments {
  unsigned line_bits;  // of a padded line's length
  bool descending;
};

// The values of one byte of a key.
inline constexpr unsigned digit_count = 256;

template <class Count>
struct CountDigitsArguments {
  Count length;    // of a line
  unsigned parts;  // the blocks for each line
  bool descending;
};

struct RadixSortSettings {
  KeyOrder order;
  Setting items;      // the keys of each thread
  Setting lookahead;  // the tiles before its own whose counts a block reads at once
  Setting blocks_per_unit;
  Setting keys_ahead, prefetch_stride;  // how far ahead the cache fetches, or 0, and by one key in how many
  Setting has_payload, blocks_may_wait, by_ticket, odd_lanes_first;
};

template <class Count>
struct RadixSortArguments {
  Count length;    // of a line
  unsigned tiles;  // in a line
  unsigned byte;
  unsigned epoch;  // even; one more marks a count that includes the tiles before
  unsigned counts_only, descending;
  unsigned numbers;  // the payload is the position, and is not read
};

}  // namespace pk::array

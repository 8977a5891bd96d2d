// Unsigned integers of 128 bits, from the 64-bit operations that every target has.
#pragma once

#include "representation.h"

namespace pk::math {

struct Wide {
  Word high, low;
};

PK_INLINE bool operator==(Wide a, Wide b) { return a.high == b.high && a.low == b.low; }
PK_INLINE bool operator<(Wide a, Wide b) { return a.high == b.high ? a.low < b.low : a.high < b.high; }
PK_INLINE Wide operator+(Wide a, Wide b) { return {a.high + b.high + (a.low + b.low < a.low), a.low + b.low}; }
PK_INLINE Wide operator-(Wide a, Wide b) { return {a.high - b.high - (a.low < b.low), a.low - b.low}; }

// Shifts are by 0 to 127.
PK_INLINE Wide operator<<(Wide x, int count) {
  const int part = count & 63;
  const Word low = x.low << part;
  return count < 64 ? Wide{x.high << part | x.low >> 1 >> (63 - part), low} : Wide{low, 0};
}

PK_INLINE Wide operator>>(Wide x, int count) {
  const int part = count & 63;
  const Word high = x.high >> part;
  return count < 64 ? Wide{high, x.low >> part | x.high << 1 << (63 - part)} : Wide{0, high};
}

PK_INLINE int leading_zeros(Wide x) { return x.high != 0 ? leading_zeros(x.high) : 64 + leading_zeros(x.low); }

// `a` is below 2^62. The pieces have 31 bits, since LLVM would turn the usual 32-bit pattern into an i128 product.
PK_INLINE Wide wide_product(Word a, Word b) {
  constexpr Word mask = (1U << 31) - 1;
  const Word a_high = a >> 31, a_low = a & mask, b_high = b >> 31, b_low = b & mask;
  const Word middle = a_low * b_high + (a_low * b_low >> 31);
  const Word carried = (middle & mask) + a_high * b_low;
  return {(a_high * b_high + (middle >> 31) + (carried >> 31)) >> 2, a * b};
}

}  // namespace pk::math

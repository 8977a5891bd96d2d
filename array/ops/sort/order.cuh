// The order that sorts follow.
#pragma once

#include "array/ops/sort/interface.hpp"

namespace pk::array {

// Maps a key's bits to an unsigned number in the key's order. All NaNs get the largest.
template <KeyOrder order, class Key>
PK_INLINE Key ordinal(Key key) {
  constexpr KeyKind kind = order.kind;
  constexpr Key sign = Key(1) << (8 * sizeof(Key) - 1);
  if constexpr (kind == KeyKind::floating || kind == KeyKind::signed_zeros) {
    const Key size = key & Key(~sign);
    const Key negative_zero = kind == KeyKind::signed_zeros ? sign - 1 : sign;
    return size > Key(order.infinity) ? Key(-1) : key != size ? Key(negative_zero - size) : Key(sign + size);
  } else {
    return kind == KeyKind::boolean ? key != 0 : kind == KeyKind::signed_integer ? key ^ sign : key;
  }
}

template <class T>
PK_INLINE bool sorts_before(T a, T b) {
  if constexpr (Complex<T>) {
    const int a_class = 2 * is_nan(a.re) + is_nan(a.im), b_class = 2 * is_nan(b.re) + is_nan(b.im);
    if (a_class != b_class) return a_class < b_class;
    return sorts_before(a.re, b.re) || (!sorts_before(b.re, a.re) && sorts_before(a.im, b.im));
  } else {
    return a < b || (is_nan(b) && !is_nan(a));
  }
}

// Two integers may have no common type, so they are compared in that of the elements.
template <class Stored, class T>
using Compared = std::conditional_t<Integer<T> && Integer<Wide<Stored>>, Wide<Stored>, T>;

template <class Common, class T>
PK_INLINE bool is_outside(T value) {
  if constexpr (Integer<T>) return T(Common(value)) != value || (Common(value) < Common(0)) != (value < T(0));
  return false;
}

template <class Stored, class T>
PK_INLINE int64_t search_sorted(const Stored* sorted, int64_t length, int64_t stride, T sought, bool right) {
  using Common = Compared<Stored, T>;
  if (is_outside<Common>(sought)) return precedes(sought, T(0)) ? 0 : length;
  const Common value = Common(sought);
  int64_t low = 0;
  while (length > 0) {
    const int64_t half = length / 2;
    const Common middle = Common(widen(sorted[(low + half) * stride]));
    const bool goes_after = right ? !sorts_before(value, middle) : sorts_before(middle, value);
    low += goes_after ? half + 1 : 0;
    length = goes_after ? length - half - 1 : half;
  }
  return low;
}

template <class Stored, class T>
PK_INLINE bool is_among(const Stored* sorted, int64_t length, int64_t stride, T value) {
  using Common = Compared<Stored, T>;
  if (is_outside<Common>(value)) return false;
  const Common sought = Common(value);
  const int64_t place = search_sorted(sorted, length, stride, sought, false);
  return place < length && Common(widen(sorted[place * stride])) == sought;
}

}  // namespace pk::array

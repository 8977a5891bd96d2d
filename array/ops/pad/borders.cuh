// For an index that may lie outside an axis, the one inside that it stands for.
#pragma once

namespace pk::array {

template <class T>
PK_INLINE T at_edge(T index, T length) {
  return index < 0 ? 0 : index < length ? index : length - 1;
}

template <class T>
PK_INLINE T wrapped(T index, T length) {
  if (index >= 0 && index < length) return index;
  const T rest = index % length;
  return rest < 0 ? rest + length : rest;
}

template <class T>
PK_INLINE T symmetric(T index, T length) {
  const T place = wrapped<T>(index, 2 * length);
  return place < length ? place : 2 * length - 1 - place;
}

template <class T>
PK_INLINE T reflected(T index, T length) {
  const T place = wrapped<T>(index, length > 1 ? 2 * length - 2 : 1);
  return place < length ? place : 2 * length - 2 - place;
}

// Unlike a conditional expression, it has `inside` loaded in any case, so a thread's loads overlap.
template <class T, class Element>
PK_INLINE Element framed(T index, T length, Element before, Element after, Element inside) {
  return index < 0 ? before : index < length ? inside : after;
}

}  // namespace pk::array

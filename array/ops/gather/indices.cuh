// Checked indices, for gathers and scatters.
#pragma once

namespace pk::array {

// The offset of `index` along an axis, which is not empty. A bad index is left in `report`, and stands for 0.
template <class T>
PK_INLINE int64_t checked_offset(T index, int64_t length, int64_t stride, int64_t* report) {
  const uint64_t place = index < T(0) ? index + length : index;
  if (place < uint64_t(length)) return int64_t(place) * stride;
  *report = index;
  return 0;
}

template <class Stored, class T>
PK_INLINE int store(Stored* address, T value) {
  *address = convert<Stored>(value);
  return 0;
}

// Of the writes to one place, that with the highest number stays. The place's owner is the highest so far, or 0.
template <class Owner>
PK_INLINE int claim(Owner* owner, int64_t number) {
  using Word = std::conditional_t<sizeof(Owner) == 4, unsigned, unsigned long long>;
  atomicMax(reinterpret_cast<Word*>(owner), Word(number));
  return 0;
}

// The same where the owners are a hash table of 2^bits cells, at most half full. Write number n goes to places[n - 1].
// It gives the place's cell.
template <class Owner>
PK_INLINE uint64_t claim_hashed(Owner* owners, int64_t bits, const int64_t* places, int64_t number) {
  using Word = std::conditional_t<sizeof(Owner) == 4, unsigned, unsigned long long>;
  const int64_t place = places[number - 1];
  // One product alone would crowd the places of some strides into few cells.
  constexpr uint64_t golden = 0x9E3779B97F4A7C15;
  const uint64_t mixed = uint64_t(place) * golden;
  uint64_t cell = (mixed ^ mixed >> 32) * golden >> (64 - bits);
  for (;; cell = (cell + 1) & ((uint64_t(1) << bits) - 1)) {
    const Word other = atomicCAS(reinterpret_cast<Word*>(owners + cell), Word(0), Word(number));
    if (other == 0) return cell;
    if (places[other - 1] == place) break;
  }
  claim(owners + cell, number);
  return cell;
}

}  // namespace pk::array

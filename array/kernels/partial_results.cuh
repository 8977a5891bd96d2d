// How blocks hand states to each other: each 32-bit word has a cell in global memory. With `blocks_may_wait`, a cell
// also carries the launch's epoch, which tells a reader that the word has come, without a fence.
#pragma once

#include "array/kernels/threads.cuh"

namespace pk::array {

template <class T>
constexpr unsigned words_in = (sizeof(T) + 3) / 4;

// The state's cells lie `stride` apart.
template <bool blocks_may_wait, class T>
PK_INLINE void write_partial(uint64_t* cells, unsigned stride, unsigned epoch, T state) {
  unsigned words[words_in<T>] = {};
  __builtin_memcpy(words, &state, sizeof state);
#pragma unroll
  for (unsigned word = 0; word < words_in<T>; ++word) {
    if constexpr (blocks_may_wait) {
      store_relaxed(cells + word * stride, uint64_t(epoch) << 32 | words[word]);
    } else {
      store_relaxed(reinterpret_cast<unsigned*>(cells + word * stride), words[word]);
    }
  }
}

// Clears `ready` if the state has not come yet.
template <bool blocks_may_wait, class T>
PK_INLINE T read_partial(const uint64_t* cells, unsigned stride, unsigned epoch, bool& ready) {
  unsigned words[words_in<T>];
#pragma unroll
  for (unsigned word = 0; word < words_in<T>; ++word) {
    if constexpr (blocks_may_wait) {
      const uint64_t tagged = load_relaxed(cells + word * stride);
      ready &= tagged >> 32 == epoch;
      words[word] = tagged;
    } else {
      words[word] = load_relaxed(reinterpret_cast<const unsigned*>(cells + word * stride));
    }
  }
  T state;
  __builtin_memcpy(&state, words, sizeof state);
  return state;
}

}  // namespace pk::array

// Shuffles, votes, matches and reductions over warps of 32 lanes.
#pragma once

#include <polykern/detail/basics.h>

namespace pk::detail {

inline constexpr unsigned whole_warp = 0xffffffff;

// Passes a value of any type through `exchange`, a function on 32-bit words.
template <class T, class Exchange>
__PK_BUILTIN T exchange_words(T value, Exchange exchange) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = exchange(word);
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
  return value;
}

template <Shuffle mode, class T>
__PK_BUILTIN T shuffle(unsigned mask, T value, unsigned operand, unsigned width) {
  return exchange_words(value, [=](unsigned word) __attribute__((always_inline)) {
    return __pk_shuffle(mask, word, mode, operand, width);
  });
}

__PK_BUILTIN unsigned ballot(unsigned mask, bool predicate) { return __pk_ballot(mask, predicate) & mask; }

// Every lane of `mask` gets the result. `combine` is associative and commutative.
template <class T, class Combine>
__PK_BUILTIN T reduce_lanes(unsigned mask, T value, Combine combine) {
  unsigned lanes = ballot(mask, true);
  if (lanes == whole_warp) {
#pragma unroll
    for (unsigned distance = 16; distance > 0; distance /= 2) {
      value = combine(value, shuffle<Shuffle::butterfly>(whole_warp, value, distance, 32));
    }
    return value;
  }
  T result = shuffle<Shuffle::index>(mask, value, __builtin_ctz(lanes), 32);
  while ((lanes &= lanes - 1) != 0) {
    result = combine(result, shuffle<Shuffle::index>(mask, value, __builtin_ctz(lanes), 32));
  }
  return result;
}

}  // namespace pk::detail

__PK_BUILTIN void __syncwarp(unsigned mask = pk::detail::whole_warp) { __pk_sync_warp(mask); }
__PK_BUILTIN unsigned __activemask() { return __pk_active_mask(); }

// The forms without a mask are HIP's and early CUDA's. They involve the lanes that are active.
#define __PK_NARROW \
  __attribute__((   \
      diagnose_if(width > 32, "a shuffle's width is at most 32: warps have 32 lanes on every device", "error")))
#define __PK_SHUFFLE(name, mode, Operand)                                                           \
  template <class T>                                                                                \
  __PK_BUILTIN T name##_sync(unsigned mask, T value, Operand operand, int width = 32) __PK_NARROW { \
    return pk::detail::shuffle<pk::detail::Shuffle::mode>(mask, value, operand, width);             \
  }                                                                                                 \
  template <class T>                                                                                \
  __PK_BUILTIN T name(T value, Operand operand, int width = 32) __PK_NARROW {                       \
    return pk::detail::shuffle<pk::detail::Shuffle::mode>(__activemask(), value, operand, width);   \
  }

__PK_SHUFFLE(__shfl, index, int)
__PK_SHUFFLE(__shfl_up, up, unsigned)
__PK_SHUFFLE(__shfl_down, down, unsigned)
__PK_SHUFFLE(__shfl_xor, butterfly, int)
#undef __PK_SHUFFLE
#undef __PK_NARROW

__PK_BUILTIN unsigned __ballot_sync(unsigned mask, int predicate) { return pk::detail::ballot(mask, predicate != 0); }
__PK_BUILTIN int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__PK_BUILTIN int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

__PK_BUILTIN int __uni_sync(unsigned mask, int predicate) {
  const unsigned agreeing = __ballot_sync(mask, predicate);
  const unsigned dissenting = __ballot_sync(mask, !predicate);
  return agreeing == 0 || dissenting == 0;
}

__PK_BUILTIN unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__PK_BUILTIN int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__PK_BUILTIN int __all(int predicate) { return __all_sync(__activemask(), predicate); }

template <class T>
__PK_BUILTIN unsigned __match_any_sync(unsigned mask, T value) {
  using Promoted = decltype(+value);
  const auto bits = __builtin_bit_cast(pk::detail::UnsignedOfSize<sizeof(Promoted)>, +value);
  if (__pk_has(pk::detail::Trait::nvidia)) {
    return sizeof bits == 4 ? __nvvm_match_any_sync_i32(mask, bits) : __nvvm_match_any_sync_i64(mask, bits);
  }
  unsigned peers = 0;
  for (unsigned left = __ballot_sync(mask, true); left != 0;) {
    const bool same = __shfl_sync(mask, bits, __builtin_ctz(left)) == bits;
    const unsigned group = __ballot_sync(mask, same);
    peers = same ? group : peers;
    left &= ~group;
  }
  return peers;
}

template <class T>
__PK_BUILTIN unsigned __match_all_sync(unsigned mask, T value, int* predicate) {
  const auto bits = __builtin_bit_cast(pk::detail::UnsignedOfSize<sizeof(+value)>, +value);
  const unsigned first = __builtin_ctz(__ballot_sync(mask, true));
  *predicate = __all_sync(mask, __shfl_sync(mask, bits, first) == bits);
  return *predicate ? mask : 0;
}

#define __PK_REDUCE(name, instruction, T, expression)                                                      \
  __PK_BUILTIN T __reduce_##name##_sync(unsigned mask, T value) {                                          \
    if (__pk_has(pk::detail::Trait::warp_reductions)) return __nvvm_redux_sync_##instruction(value, mask); \
    return pk::detail::reduce_lanes(mask, value, [](T a, T b) -> T { return expression; });                \
  }

__PK_REDUCE(add, add, unsigned, a + b)
__PK_REDUCE(add, add, int, unsigned(a) + unsigned(b))
__PK_REDUCE(min, umin, unsigned, b < a ? b : a)
__PK_REDUCE(min, min, int, b < a ? b : a)
__PK_REDUCE(max, umax, unsigned, a < b ? b : a)
__PK_REDUCE(max, max, int, a < b ? b : a)
__PK_REDUCE(and, and, unsigned, (a & b))
__PK_REDUCE(or, or, unsigned, a | b)
__PK_REDUCE(xor, xor, unsigned, a ^ b)
#undef __PK_REDUCE

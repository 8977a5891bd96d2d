// The DPX functions: minima and maxima of a word, or of its two halves, joined with one more operation.
#pragma once

#include <polykern/detail/basics.h>

namespace pk::detail {

typedef short SignedHalves __attribute__((ext_vector_type(2)));
typedef unsigned short UnsignedHalves __attribute__((ext_vector_type(2)));

}  // namespace pk::detail

#define __PK_AS(Type, word) __builtin_bit_cast(Type, word)
#define __PK_EXTREME(extreme, Word, Lanes, a, b) \
  __PK_AS(Word, __builtin_elementwise_##extreme(__PK_AS(Lanes, a), __PK_AS(Lanes, b)))

// Sums wrap around, so they are made in `Sums`, which has no sign.
#define __PK_EXTREMES(extreme, type, Word, Lanes, Sums)                                     \
  __PK_BUILTIN Word __vi##extreme##3_##type(Word a, Word b, Word c) {                       \
    return __PK_EXTREME(extreme, Word, Lanes, __PK_EXTREME(extreme, Word, Lanes, a, b), c); \
  }                                                                                         \
  __PK_BUILTIN Word __viadd##extreme##_##type(Word a, Word b, Word c) {                     \
    return __PK_EXTREME(extreme, Word, Lanes, __PK_AS(Sums, a) + __PK_AS(Sums, b), c);      \
  }

#define __PK_SIGNED_EXTREMES(extreme, type, Word, Lanes, Sums)                          \
  __PK_EXTREMES(extreme, type, Word, Lanes, Sums)                                       \
  __PK_BUILTIN Word __vi##extreme##_##type##_relu(Word a, Word b) {                     \
    return __PK_EXTREME(max, Word, Lanes, __PK_EXTREME(extreme, Word, Lanes, a, b), 0); \
  }                                                                                     \
  __PK_BUILTIN Word __vi##extreme##3_##type##_relu(Word a, Word b, Word c) {            \
    return __PK_EXTREME(max, Word, Lanes, __vi##extreme##3_##type(a, b, c), 0);         \
  }                                                                                     \
  __PK_BUILTIN Word __viadd##extreme##_##type##_relu(Word a, Word b, Word c) {          \
    return __PK_EXTREME(max, Word, Lanes, __viadd##extreme##_##type(a, b, c), 0);       \
  }

// These also tell whether the first operand was chosen, as it is in a tie.
#define __PK_CHOICES(extreme, sign, Word, Halves)                                                      \
  __PK_BUILTIN Word __vib##extreme##_##sign##32(Word a, Word b, bool* is_first) {                      \
    const Word chosen = __builtin_elementwise_##extreme(a, b);                                         \
    *is_first = chosen == a;                                                                           \
    return chosen;                                                                                     \
  }                                                                                                    \
  __PK_BUILTIN unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned chosen = __PK_EXTREME(extreme, unsigned, Halves, a, b);                             \
    *high = (chosen ^ a) >> 16 == 0;                                                                   \
    *low = (chosen ^ a) << 16 == 0;                                                                    \
    return chosen;                                                                                     \
  }

#define __PK_ALL_EXTREMES(extreme)                                                                     \
  __PK_SIGNED_EXTREMES(extreme, s32, int, int, unsigned)                                               \
  __PK_SIGNED_EXTREMES(extreme, s16x2, unsigned, pk::detail::SignedHalves, pk::detail::UnsignedHalves) \
  __PK_EXTREMES(extreme, u32, unsigned, unsigned, unsigned)                                            \
  __PK_EXTREMES(extreme, u16x2, unsigned, pk::detail::UnsignedHalves, pk::detail::UnsignedHalves)      \
  __PK_CHOICES(extreme, s, int, pk::detail::SignedHalves)                                              \
  __PK_CHOICES(extreme, u, unsigned, pk::detail::UnsignedHalves)

__PK_ALL_EXTREMES(min)
__PK_ALL_EXTREMES(max)

#undef __PK_ALL_EXTREMES
#undef __PK_CHOICES
#undef __PK_SIGNED_EXTREMES
#undef __PK_EXTREMES
#undef __PK_EXTREME
#undef __PK_AS

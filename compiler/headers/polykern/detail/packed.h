// Intrinsics on the two 16-bit or four 8-bit integers that a word holds.
#pragma once

#include <polykern/detail/min_max.h>
#include <polykern/detail/vectors.h>

namespace pk::detail {

template <class Lane>
__PK_BUILTIN int lane_of(unsigned word, unsigned lane) {
  return static_cast<Lane>(word >> 8 * sizeof(Lane) * lane);
}

template <class Lane>
__PK_BUILTIN int clamp_to(int x) {
  constexpr int values = 1 << 8 * sizeof(Lane);
  constexpr int least = __is_signed(Lane) ? -values / 2 : 0;
  return min(max(x, least), least + values - 1);
}

// Packs the low bits of each lane's result.
template <class Lane, class Operation>
__PK_BUILTIN unsigned each_lane(unsigned a, unsigned b, Operation operation) {
  unsigned result = 0;
#pragma unroll
  for (unsigned lane = 0; lane < 4 / sizeof(Lane); ++lane) {
    const unsigned bits =
        static_cast<UnsignedOfSize<sizeof(Lane)>>(operation(lane_of<Lane>(a, lane), lane_of<Lane>(b, lane)));
    result |= bits << 8 * sizeof(Lane) * lane;
  }
  return result;
}

template <class LaneA, class LaneB, class Operation>
__PK_BUILTIN unsigned sum_lanes(unsigned a, unsigned b, unsigned sum, Operation operation) {
#pragma unroll
  for (unsigned lane = 0; lane < 4 / sizeof(LaneA); ++lane)
    sum += operation(lane_of<LaneA>(a, lane), lane_of<LaneB>(b, lane));
  return sum;
}

template <class LaneA, class LaneB>
__PK_BUILTIN unsigned dot_lanes(unsigned a, unsigned b, unsigned sum) {
  return sum_lanes<LaneA, LaneB>(a, b, sum, [](int x, int y) { return x * y; });
}

}  // namespace pk::detail

#define __PK_PACKED_AS(name, Type, expression)                                                  \
  __PK_BUILTIN unsigned name(unsigned first, unsigned second) {                                 \
    using Lane = Type;                                                                          \
    return pk::detail::each_lane<Lane>(first, second, [](int a, int b) { return expression; }); \
  }
#define __PK_PACKED(name, sign, expression)       \
  __PK_PACKED_AS(name##2, sign short, expression) \
  __PK_PACKED_AS(name##4, sign char, expression)
#define __PK_PACKED_SIGNS(name, expression) \
  __PK_PACKED(name##s, signed, expression)  \
  __PK_PACKED(name##u, unsigned, expression)
#define __PK_PACKED_ORDER(name, comparison)         \
  __PK_PACKED_SIGNS(__vset##name, (a comparison b)) \
  __PK_PACKED_SIGNS(__vcmp##name, -(a comparison b))

__PK_PACKED(__vadd, unsigned, a + b)
__PK_PACKED(__vsub, unsigned, a - b)
__PK_PACKED(__vaddss, signed, pk::detail::clamp_to<Lane>(a + b))
__PK_PACKED(__vaddus, unsigned, pk::detail::clamp_to<Lane>(a + b))
__PK_PACKED(__vsubss, signed, pk::detail::clamp_to<Lane>(a - b))
__PK_PACKED(__vsubus, unsigned, pk::detail::clamp_to<Lane>(a - b))
__PK_PACKED(__vhaddu, unsigned, (a + b) >> 1)
__PK_PACKED(__vseteq, unsigned, a == b)
__PK_PACKED(__vsetne, unsigned, a != b)
__PK_PACKED(__vcmpeq, unsigned, -(a == b))
__PK_PACKED(__vcmpne, unsigned, -(a != b))
__PK_PACKED_SIGNS(__vavg, (a + b + (a + b >= 0)) >> 1)
__PK_PACKED_SIGNS(__vabsdiff, abs(a - b))
__PK_PACKED_SIGNS(__vmin, min(a, b))
__PK_PACKED_SIGNS(__vmax, max(a, b))
__PK_PACKED_ORDER(lt, <)
__PK_PACKED_ORDER(le, <=)
__PK_PACKED_ORDER(gt, >)
__PK_PACKED_ORDER(ge, >=)

#define __PK_PACKED_DERIVED(lanes, Lane)                                                              \
  __PK_BUILTIN unsigned __vneg##lanes(unsigned a) { return __vsub##lanes(0, a); }                     \
  __PK_BUILTIN unsigned __vnegss##lanes(unsigned a) { return __vsubss##lanes(0, a); }                 \
  __PK_BUILTIN unsigned __vabs##lanes(unsigned a) { return __vabsdiffs##lanes(a, 0); }                \
  __PK_BUILTIN unsigned __vabsss##lanes(unsigned a) { return __vmaxs##lanes(a, __vnegss##lanes(a)); } \
  __PK_BUILTIN unsigned __vsadu##lanes(unsigned a, unsigned b) {                                      \
    return pk::detail::sum_lanes<Lane, Lane>(a, b, 0, [](int x, int y) { return abs(x - y); });       \
  }                                                                                                   \
  __PK_BUILTIN unsigned __vsads##lanes(unsigned a, unsigned b) { return __vsadu##lanes(__vabsdiffs##lanes(a, b), 0); }

__PK_PACKED_DERIVED(2, uint16_t)
__PK_PACKED_DERIVED(4, uint8_t)

#define __PK_DOTS(sign, Shorts, Bytes, ptx_type)                                                               \
  __PK_BUILTIN sign int __dp4a(sign int a, sign int b, sign int sum) {                                         \
    if (!__pk_has(pk::detail::Trait::nvidia)) return pk::detail::dot_lanes<sign char, sign char>(a, b, sum);   \
    asm("dp4a." ptx_type "." ptx_type " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));                        \
    return sum;                                                                                                \
  }                                                                                                            \
  __PK_BUILTIN sign int __dp2a_lo(sign int a, sign int b, sign int sum) {                                      \
    return pk::detail::dot_lanes<sign short, sign char>(a, b, sum);                                            \
  }                                                                                                            \
  __PK_BUILTIN sign int __dp2a_hi(sign int a, sign int b, sign int sum) { return __dp2a_lo(a, b >> 16, sum); } \
  __PK_DOT_OF_VECTORS(__dp4a, sign int, Bytes, Bytes)                                                          \
  __PK_DOT_OF_VECTORS(__dp2a_lo, sign int, Shorts, Bytes)                                                      \
  __PK_DOT_OF_VECTORS(__dp2a_hi, sign int, Shorts, Bytes)
#define __PK_DOT_OF_VECTORS(name, Word, A, B)                                   \
  __PK_BUILTIN Word name(A a, B b, Word sum) {                                  \
    return name(__builtin_bit_cast(Word, a), __builtin_bit_cast(Word, b), sum); \
  }

__PK_DOTS(signed, short2, char4, "s32")
__PK_DOTS(unsigned, ushort2, uchar4, "u32")

#undef __PK_DOT_OF_VECTORS
#undef __PK_DOTS
#undef __PK_PACKED_DERIVED
#undef __PK_PACKED_ORDER
#undef __PK_PACKED_SIGNS
#undef __PK_PACKED
#undef __PK_PACKED_AS

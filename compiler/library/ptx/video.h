// The video instructions, on one value or on the halves or bytes of a word. A source may select a part, such as a.b1,
// only in the first kind.
#pragma once

#include "comparisons.h"

#define PK_WORD "s32|u32"
#define PK_THREE_WORDS PK_WORD "." PK_WORD "." PK_WORD

#define PK_IS_VIDEO(name) (has(name) || has(name "2") || has(name "4"))

// Exact, and then saturated to a lane of `bits` if the instruction asks for that.
template <class Integer>
PK_PTX_HELPER Integer video_result(Integer a, Integer b, u32 bits) {
  const Integer exact = PK_IS_VIDEO("vadd")       ? a + b
                        : PK_IS_VIDEO("vsub")     ? a - b
                        : PK_IS_VIDEO("vavrg")    ? (a + b + (a + b >= 0)) >> 1
                        : PK_IS_VIDEO("vabsdiff") ? (a < b ? b - a : a - b)
                        : PK_IS_VIDEO("vset")     ? compare(a, b)
                                                  : ((a < b) == PK_IS_VIDEO("vmin") ? a : b);
  return has("sat") ? saturate(exact, bits, is_signed()) : exact;
}

// `vset` has no type for its result.
template <class Lane>
PK_PTX_HELPER i64 video_source(Lane bits, unsigned index) {
  return PK_IS_VIDEO("vset") ? value_of(bits, index) : value_of(bits, index + 1);
}

PK_PTX_HELPER i64 video_scalar(u32 a, u32 b) {
  if (!has("vshl") && !has("vshr")) return video_result(video_source(a, 0), video_source(b, 1), 32);
  const u32 count = has("wrap") ? b & 31 : clamp(b, 0U, 32U);
  return has("vshr") ? value_of(a, 1) >> count : static_cast<u64>(value_of(a, 1)) << count;
}

// The second operation works on 32 bits of the first's result.
PK_PTX_HELPER u32 video_second(u32 first, u32 c) {
  return has("add") ? first + c : is_less(first, c) == has("min") ? first : c;
}

#define PK_VIDEO_ARITHMETIC "vadd|vsub|vabsdiff|vmin|vmax." PK_THREE_WORDS
#define PK_VIDEO_SHIFT "vshl|vshr.clamp|wrap." PK_WORD "." PK_WORD ".u32"
#define PK_VIDEO_SET "vset." PK_ORDER "." PK_WORD "." PK_WORD

PK_PTX(u32, PK_VIDEO_ARITHMETIC ".sat?", u32 a, u32 b) { return video_scalar(a, b); }
PK_PTX(u32, PK_VIDEO_SHIFT, u32 a, u32 b) { return video_scalar(a, b); }
PK_PTX(u32, PK_VIDEO_SET, u32 a, u32 b) { return video_scalar(a, b); }
PK_PTX(u32, PK_VIDEO_ARITHMETIC ".sat?.add|min|max", u32 a, u32 b, u32 c) {
  return video_second(video_scalar(a, b), c);
}
PK_PTX(u32, PK_VIDEO_SHIFT ".add", u32 a, u32 b, u32 c) { return video_scalar(a, b) + c; }
PK_PTX(u32, PK_VIDEO_SET ".add", u32 a, u32 b, u32 c) { return video_scalar(a, b) + c; }
PK_PTX(u32, "vmad." PK_THREE_WORDS, u32 a, u32 b, u32 c) { return a * b + c; }

// With .add, the sum of `c` and all the lanes' results.
template <class Lane>
PK_PTX_HELPER u32 video_lanes(u32 a, u32 b, u32 c) {
  u32 packed = 0;
#pragma unroll
  for (u32 shift = 0; shift < 32; shift += width<Lane>) {
    const int result =
        video_result<int>(video_source<Lane>(a >> shift, 0), video_source<Lane>(b >> shift, 1), width<Lane>);
    packed |= u32{static_cast<Lane>(result)} << shift;
    c += result;
  }
  return has("add") ? c : packed;
}

#define PK_VIDEO_LANES(Lane, n)                                                                                      \
  PK_PTX(u32, "vadd" n "|vsub" n "|vavrg" n "|vabsdiff" n "|vmin" n "|vmax" n "." PK_THREE_WORDS ".sat|add?", u32 a, \
         u32 b, u32 c) {                                                                                             \
    return video_lanes<Lane>(a, b, c);                                                                               \
  }                                                                                                                  \
  PK_PTX(u32, "vset" n "." PK_ORDER "." PK_WORD "." PK_WORD ".add?", u32 a, u32 b, u32 c) {                          \
    return video_lanes<Lane>(a, b, c);                                                                               \
  }
PK_VIDEO_LANES(u16, "2")
PK_VIDEO_LANES(u8, "4")

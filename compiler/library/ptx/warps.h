// Shuffles, votes, matches and reductions.
#pragma once

#include <polykern/detail/warps.h>

#include "bits.h"

// `bounds` has the last lane of a segment in its low byte, and above that the bits that number the segments.
PK_PTX(Words<2>, "shfl.sync.up|down|bfly|idx.b32", u32 value, u32 operand, u32 bounds, u32 mask) {
  const int lane = __pk_lane();
  const int distance = operand & 31;
  const int segments = bounds >> 8 & 31;
  const int end = (lane & segments) | (bounds & 31 & ~segments);
  const int source = has("up")     ? lane - distance
                     : has("down") ? lane + distance
                     : has("bfly") ? lane ^ distance
                                   : (lane & segments) | (distance & ~segments);
  const bool exists = has("up") ? source >= end : source <= end;
  return {__pk_shuffle(mask, value, pk::detail::Shuffle::index, exists ? source : lane, 32), exists};
}

PK_PTX(u32, "vote.sync.ballot.b32", bool predicate, u32 mask) { return __ballot_sync(mask, predicate); }
PK_PTX(bool, "vote.sync.all.pred", bool predicate, u32 mask) { return __all_sync(mask, predicate); }
PK_PTX(bool, "vote.sync.any.pred", bool predicate, u32 mask) { return __any_sync(mask, predicate); }
PK_PTX(bool, "vote.sync.uni.pred", bool predicate, u32 mask) { return __uni_sync(mask, predicate); }
PK_PTX(u32, "activemask.b32") { return __activemask(); }
PK_PTX(void, "bar.warp.sync", u32 mask) { __syncwarp(mask); }

#define PK_MATCHES(U, type)                                                                        \
  PK_PTX(u32, "match.any.sync." type, U value, u32 mask) { return __match_any_sync(mask, value); } \
  PK_PTX(Words<2>, "match.all.sync." type, U value, u32 mask) {                                    \
    int agree = 0;                                                                                 \
    const u32 lanes = __match_all_sync(mask, value, &agree);                                       \
    return {lanes, static_cast<u32>(agree)};                                                       \
  }
PK_MATCHES(u32, "b32")
PK_MATCHES(u64, "b64")

PK_PTX(u32, "redux.sync.add.s32|u32", u32 value, u32 mask) { return __reduce_add_sync(mask, value); }

PK_PTX(u32, "redux.sync.min|max.s32|u32", u32 value, u32 mask) {
  const u32 sign = is_signed() ? 1U << 31 : 0;
  return (has("min") ? __reduce_min_sync(mask, value ^ sign) : __reduce_max_sync(mask, value ^ sign)) ^ sign;
}

PK_PTX(u32, "redux.sync.and|or|xor.b32", u32 value, u32 mask) {
  if (has("and")) return __reduce_and_sync(mask, value);
  return has("or") ? __reduce_or_sync(mask, value) : __reduce_xor_sync(mask, value);
}

PK_PTX(Words<2>, "elect.sync", u32 mask) {
  const u32 leader = __builtin_ctz(__ballot_sync(mask, true));
  return {leader, leader == __pk_lane()};
}

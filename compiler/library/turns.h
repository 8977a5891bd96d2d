// For targets whose lanes run in step, and take turns while some of them wait (passes/take_turns.cpp).
#pragma once

#include "common.h"

// Each lane of the round calls this after each turn, with the mask of the warp operation that it has come to, or with 0
// if it is to poll again. Lanes whose partners have all arrived go on. If there are none and no lane polls, masks name
// lanes that will never come, and all go on.
PK_DEFINE bool __pk_may_go_on(unsigned mask) {
  const unsigned live = __pk_ballot(~0U, true);
  unsigned going = __pk_ballot(~0U, mask == 0);
  for (unsigned rest = live & ~going; rest != 0;) {
    const unsigned leader = __builtin_ctz(rest);
    const unsigned leaders_mask = __pk_shuffle(~0U, mask, Shuffle::index, leader, 32);
    const unsigned partners = (leaders_mask | 1U << leader) & live;
    const unsigned arrived = __pk_ballot(partners, mask == leaders_mask);
    going |= arrived == partners ? arrived : 0;
    rest &= ~arrived;
  }
  return going == 0 || (going >> __pk_lane() & 1) != 0;
}

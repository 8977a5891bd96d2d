// The primitives of targets whose barriers, and perhaps warps, the compiler schedules.
#pragma once

#include "common.h"
#include "sync.h"

using pk::compiler::max_block_threads;
using pk::compiler::Sync;

extern "C" __PK_COLLECTIVE __attribute__((nomerge)) unsigned __pk_suspend(Sync kind, unsigned mask, unsigned value,
                                                                          unsigned source);

PK_DEFINE void __pk_barrier() { __pk_suspend(Sync::barrier, 0, 0, 0); }
PK_DEFINE unsigned __pk_barrier_count(bool predicate) { return count_with_barriers(predicate); }

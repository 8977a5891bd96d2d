// The special registers.
#pragma once

#include <polykern/detail/threads.h>

#include "instruction.h"

PK_PTX_HELPER u32 along_axis(u32 (&read)(unsigned) noexcept) {
  return has("x") ? read(0) : has("y") ? read(1) : read(2);
}

PK_PTX(u32, "%tid.x|y|z") { return along_axis(__pk_thread_index); }
PK_PTX(u32, "%ntid.x|y|z") { return along_axis(__pk_block_size); }
PK_PTX(u32, "%ctaid.x|y|z") { return along_axis(__pk_block_index); }
PK_PTX(u32, "%nctaid.x|y|z") { return along_axis(__pk_grid_size); }

PK_PTX(u32, "%laneid") { return __pk_lane(); }
PK_PTX(u32, "%warpid") { return pk::detail::thread_rank() / 32; }
PK_PTX(u32, "%nwarpid") { return 32; }

PK_PTX(u32, "%lanemask_eq") { return 1U << (__pk_lane() & 31); }
PK_PTX(u32, "%lanemask_lt") { return ~(~0U << (__pk_lane() & 31)); }
PK_PTX(u32, "%lanemask_le") { return ~(~1U << (__pk_lane() & 31)); }
PK_PTX(u32, "%lanemask_ge") { return ~0U << (__pk_lane() & 31); }
PK_PTX(u32, "%lanemask_gt") { return ~1U << (__pk_lane() & 31); }

PK_PTX(u64, "%clock|%clock64|%globaltimer|%globaltimer_lo") { return clock64(); }
PK_PTX(u32, "%clock_hi|%globaltimer_hi") { return clock64() >> 32; }

// What every source sees without an #include. It is precompiled once for all targets, so it can't
// depend on the user's macros.
#pragma once

#include <polykern/detail/assert.h>
#include <polykern/detail/atomics.h>
#include <polykern/detail/basics.h>
#include <polykern/detail/bits.h>
#include <polykern/detail/conversions.h>
#include <polykern/detail/host_types.h>
#include <polykern/detail/math.h>
#include <polykern/detail/memory.h>
#include <polykern/detail/min_max.h>
#include <polykern/detail/packed.h>
#include <polykern/detail/printf.h>
#include <polykern/detail/small_float.h>
#include <polykern/detail/std_names.h>
#include <polykern/detail/threads.h>
#include <polykern/detail/unsupported.h>
#include <polykern/detail/vectors.h>
#include <polykern/detail/warps.h>

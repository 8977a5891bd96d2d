// What each .cu file of a whole program sees before anything else: the kernel language, beside the system's headers.
#pragma once

#ifndef __POLYKERN_NVCC__
#error "polykern/cuda_device.h is for polykern-nvcc, which includes it by itself"
#endif

// These come before the C++ library. Its constexpr overloads then stay host functions, and don't take the place of
// the device's.
#include <polykern/detail/assert.h>
#include <polykern/detail/heap.h>
#include <polykern/detail/std_names.h>

// The C library defines these as enumerators first.
#undef FP_NAN
#undef FP_INFINITE
#undef FP_ZERO
#undef FP_SUBNORMAL
#undef FP_NORMAL

// nvcc gives a source all of these without an #include.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include <polykern/detail/host_math.h>

__PK_HOST_TOO(begin)
#include <polykern/detail/bits.h>
#include <polykern/detail/conversions.h>
#include <polykern/detail/extremes.h>
__PK_HOST_TOO(end)

#include <polykern/detail/atomics.h>
#include <polykern/detail/ordered_atomics.h>
#include <polykern/detail/packed.h>
#include <polykern/detail/surfaces.h>
#include <polykern/detail/textures.h>
#include <polykern/detail/threads.h>
#include <polykern/detail/unsupported.h>
#include <polykern/detail/warps.h>

// A toolkit's library headers include NVIDIA's header of this name, which would declare threadIdx again.
#define __DEVICE_LAUNCH_PARAMETERS_H__

// With _FORTIFY_SOURCE, printf is a macro for this.
template <class... Arguments>
__PK_BUILTIN int __printf_chk(int, const char* format, Arguments... arguments) {
  return (printf)(format, arguments...);
}

#ifdef __CUDA_ARCH__
extern "C" __device__ __attribute__((weak)) void __cxa_pure_virtual() {
  __pk_fault(pk::detail::FaultKind::trap, "a pure virtual function was called", 0, 0, 0);
}
#elif defined(_OPENMP)
#include <polykern/detail/openmp.h>
#endif

// What nvcc has in namespace std without an #include, by way of the host's <cmath>. Sources rely on it.
#pragma once

#include <polykern/detail/math.h>
#include <polykern/detail/memory.h>
#include <polykern/detail/min_max.h>
#include <polykern/detail/printf.h>

#ifndef __POLYKERN_NVCC__
#include <__algorithm/max.h>
#include <__algorithm/min.h>

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>
#endif

namespace std {

using ::abs, ::labs, ::llabs, ::memcpy, ::memset, ::printf;
using ::acos, ::acosf, ::acosh, ::acoshf, ::asin, ::asinf, ::asinh, ::asinhf, ::atan, ::atanf, ::atan2, ::atan2f;
using ::atanh, ::atanhf, ::cbrt, ::cbrtf, ::ceil, ::ceilf, ::copysign, ::copysignf, ::cos, ::cosf, ::cosh, ::coshf;
using ::erf, ::erff, ::erfc, ::erfcf, ::exp, ::expf, ::exp2, ::exp2f, ::expm1, ::expm1f, ::fabs, ::fabsf;
using ::fdim, ::fdimf, ::floor, ::floorf, ::fma, ::fmaf, ::fmax, ::fmaxf, ::fmin, ::fminf, ::fmod, ::fmodf;
using ::fpclassify, ::isfinite, ::isinf, ::isnan, ::isnormal, ::signbit;
using ::frexp, ::frexpf, ::hypot, ::hypotf, ::ilogb, ::ilogbf, ::ldexp, ::ldexpf, ::lgamma, ::lgammaf;
using ::isgreater, ::isgreaterequal, ::isless, ::islessequal, ::islessgreater, ::isunordered;
using ::llrint, ::llrintf, ::llround, ::llroundf, ::log, ::logf, ::log10, ::log10f, ::log1p, ::log1pf, ::log2, ::log2f;
using ::logb, ::logbf, ::lrint, ::lrintf, ::lround, ::lroundf, ::modf, ::modff, ::nan, ::nanf;
using ::nearbyint, ::nearbyintf, ::nextafter, ::nextafterf, ::pow, ::powf, ::remainder, ::remainderf;
using ::ptrdiff_t, ::float_t, ::double_t;
using ::remquo, ::remquof, ::rint, ::rintf, ::round, ::roundf, ::scalbln, ::scalblnf, ::scalbn, ::scalbnf;
using ::sin, ::sinf, ::sinh, ::sinhf, ::sqrt, ::sqrtf, ::tan, ::tanf, ::tanh, ::tanhf, ::tgamma, ::tgammaf;
using ::trunc, ::truncf;

}  // namespace std

// The integer types and limits that nvcc provides without an #include, and a few type traits.
#pragma once

#include <polykern/detail/primitives.h>

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

typedef ptrdiff_t ssize_t;
typedef long clock_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#ifdef __POLYKERN_NVCC__
// compiler/programs/managed.hpp knows them by this section.
#define __managed__ __device__ __attribute__((section("__pk_managed")))
#else
// The host reaches such a variable as it does any other: through pk_module_get_variable.
#define __managed__ __device__
#endif
#define __no_return__ __attribute__((noreturn))
#define __inline_hint__
#define __maxnreg__(count)
#define __builtin_align__(bytes) __align__(bytes)

// Makes any use of a declaration an error that names the feature.
#define __PK_UNSUPPORTED(reason) __attribute__((unavailable(reason)))

namespace pk::detail {

template <class T>
struct Identity {
  using type = T;
};

// Keeps a parameter out of template argument deduction, so that its argument converts.
template <class T>
using Exactly = typename Identity<T>::type;

template <bool first, class First, class Second>
struct Choice : Identity<Second> {};

template <class First, class Second>
struct Choice<true, First, Second> : Identity<First> {};

template <bool first, class First, class Second>
using Choose = typename Choice<first, First, Second>::type;

template <class T, class... Options>
concept OneOf = (__is_same(T, Options) || ...);

template <class T>
concept WideInteger = OneOf<T, int, unsigned, long, unsigned long, long long, unsigned long long>;

template <class T>
concept WideNumber = WideInteger<T> || OneOf<T, float, double>;

// __half and __nv_bfloat16, whose headers may not have been included.
template <class T>
concept SmallFloat = requires { T::__pk_digits; };

template <size_t size>
using UnsignedOfSize =
    Choose<size == 1, uint8_t, Choose<size == 2, uint16_t, Choose<size == 4, unsigned, unsigned long long>>>;

}  // namespace pk::detail

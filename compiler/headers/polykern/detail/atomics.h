// CUDA's atomic functions. They are templates so that a source's own overloads, such as an
// atomicMax for float or an atomicAdd for long long, take precedence and never clash.
#pragma once

#include <polykern/detail/min_max.h>
#include <polykern/detail/vectors.h>

namespace pk::detail {

template <class T>
concept Swappable = WideNumber<T> || __is_same(T, unsigned short);

// `Word` is T, or volatile T for the system's scope.
template <class Word, class T>
__PK_BUILTIN T atomic_exchange(Word* address, T value) {
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}

template <class Word, class T>
__PK_BUILTIN T atomic_compare_and_swap(Word* address, T expected, T value) {
  __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// For operations that no instruction does. Returns the old value.
template <class Word, class Update, class T = __remove_cv(Word)>
__PK_BUILTIN T atomic_update(Word* address, Update update) {
  using Bits = UnsignedOfSize<sizeof(T)>;
  auto* word = reinterpret_cast<Choose<__is_volatile(Word), volatile Bits, Bits>*>(address);
  Bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &old, __builtin_bit_cast(Bits, update(__builtin_bit_cast(T, old))), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return __builtin_bit_cast(T, old);
}

}  // namespace pk::detail

#define __PK_ATOMIC(name, Kind, builtin, scope)                              \
  template <pk::detail::Kind T>                                              \
  __PK_BUILTIN T name(T* address, pk::detail::Exactly<T> value) {            \
    return builtin(static_cast<scope T*>(address), value, __ATOMIC_RELAXED); \
  }

#define __PK_ATOMICS(suffix, scope)                                                                             \
  __PK_ATOMIC(atomicAdd##suffix, WideNumber, __atomic_fetch_add, scope)                                         \
  __PK_ATOMIC(atomicSub##suffix, WideInteger, __atomic_fetch_sub, scope)                                        \
  __PK_ATOMIC(atomicMin##suffix, WideInteger, __atomic_fetch_min, scope)                                        \
  __PK_ATOMIC(atomicMax##suffix, WideInteger, __atomic_fetch_max, scope)                                        \
  __PK_ATOMIC(atomicAnd##suffix, WideInteger, __atomic_fetch_and, scope)                                        \
  __PK_ATOMIC(atomicOr##suffix, WideInteger, __atomic_fetch_or, scope)                                          \
  __PK_ATOMIC(atomicXor##suffix, WideInteger, __atomic_fetch_xor, scope)                                        \
  __PK_ATOMIC(atomicInc##suffix, OneOf<unsigned>, __atomic_fetch_uinc, scope)                                   \
  __PK_ATOMIC(atomicDec##suffix, OneOf<unsigned>, __atomic_fetch_udec, scope)                                   \
  template <pk::detail::OneOf<float, double> T>                                                                 \
  __PK_BUILTIN T atomicSub##suffix(T* address, pk::detail::Exactly<T> value) {                                  \
    return __atomic_fetch_add(static_cast<scope T*>(address), -value, __ATOMIC_RELAXED);                        \
  }                                                                                                             \
  template <pk::detail::OneOf<float, double> T>                                                                 \
  __PK_BUILTIN T atomicMin##suffix(T* address, pk::detail::Exactly<T> value) {                                  \
    return pk::detail::atomic_update(static_cast<scope T*>(address), [=](T old) { return min(old, value); });   \
  }                                                                                                             \
  template <pk::detail::OneOf<float, double> T>                                                                 \
  __PK_BUILTIN T atomicMax##suffix(T* address, pk::detail::Exactly<T> value) {                                  \
    return pk::detail::atomic_update(static_cast<scope T*>(address), [=](T old) { return max(old, value); });   \
  }                                                                                                             \
  template <pk::detail::WideNumber T>                                                                           \
  __PK_BUILTIN T atomicExch##suffix(T* address, pk::detail::Exactly<T> value) {                                 \
    return pk::detail::atomic_exchange(static_cast<scope T*>(address), value);                                  \
  }                                                                                                             \
  template <pk::detail::Swappable T>                                                                            \
  __PK_BUILTIN T atomicCAS##suffix(T* address, pk::detail::Exactly<T> expected, pk::detail::Exactly<T> value) { \
    return pk::detail::atomic_compare_and_swap(static_cast<scope T*>(address), expected, value);                \
  }

__PK_ATOMICS(, )
__PK_ATOMICS(_block, )
__PK_ATOMICS(_system, volatile)

// Each element's addition is atomic, but not the whole vector's.
template <pk::detail::OneOf<float2, float4> Vector>
__PK_BUILTIN Vector atomicAdd(Vector* address, pk::detail::Exactly<Vector> value) {
  value.x = atomicAdd(&address->x, value.x);
  value.y = atomicAdd(&address->y, value.y);
  if constexpr (__is_same(Vector, float4)) {
    value.z = atomicAdd(&address->z, value.z);
    value.w = atomicAdd(&address->w, value.w);
  }
  return value;
}

#undef __PK_ATOMICS
#undef __PK_ATOMIC

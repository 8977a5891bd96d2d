// CUDA's atomic functions. They are templates so that a source's own overloads, such as an
// atomicMax for float or an atomicAdd for long long, take precedence and never clash.
#pragma once

#include <polykern/detail/min_max.h>
#include <polykern/detail/vectors.h>

namespace pk::detail {

template <class T>
concept Swappable = WideNumber<T> || __is_same(T, unsigned short);

template <Scope scope, class T>
__PK_BUILTIN T atomic_exchange(T* address, T value) {
  T old;
  __atomic_exchange(scoped<scope>(address), &value, &old, __ATOMIC_RELAXED);
  return old;
}

template <Scope scope, class T>
__PK_BUILTIN T atomic_compare_and_swap(T* address, T expected, T value) {
  __atomic_compare_exchange(scoped<scope>(address), &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// For operations that no instruction does. Returns the old value.
template <Scope scope = Scope::device, class T, class Update>
__PK_BUILTIN T atomic_update(T* address, Update update) {
  using Bits = UnsignedOfSize<sizeof(T)>;
  auto* word = scoped<scope>(reinterpret_cast<Bits*>(address));
  Bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &old, __builtin_bit_cast(Bits, update(__builtin_bit_cast(T, old))), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return __builtin_bit_cast(T, old);
}

}  // namespace pk::detail

#define __PK_ATOMIC(name, Kind, builtin, scope)                                  \
  template <pk::detail::Kind T>                                                  \
  __PK_BUILTIN T name(T* address, pk::detail::Exactly<T> value) {                \
    return builtin(pk::detail::scoped<scope>(address), value, __ATOMIC_RELAXED); \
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
    return __atomic_fetch_add(pk::detail::scoped<scope>(address), -value, __ATOMIC_RELAXED);                    \
  }                                                                                                             \
  template <pk::detail::OneOf<float, double> T>                                                                 \
  __PK_BUILTIN T atomicMin##suffix(T* address, pk::detail::Exactly<T> value) {                                  \
    return pk::detail::atomic_update<scope>(address, [=](T old) { return min(old, value); });                   \
  }                                                                                                             \
  template <pk::detail::OneOf<float, double> T>                                                                 \
  __PK_BUILTIN T atomicMax##suffix(T* address, pk::detail::Exactly<T> value) {                                  \
    return pk::detail::atomic_update<scope>(address, [=](T old) { return max(old, value); });                   \
  }                                                                                                             \
  template <pk::detail::WideNumber T>                                                                           \
  __PK_BUILTIN T atomicExch##suffix(T* address, pk::detail::Exactly<T> value) {                                 \
    return pk::detail::atomic_exchange<scope>(address, value);                                                  \
  }                                                                                                             \
  template <pk::detail::Swappable T>                                                                            \
  __PK_BUILTIN T atomicCAS##suffix(T* address, pk::detail::Exactly<T> expected, pk::detail::Exactly<T> value) { \
    return pk::detail::atomic_compare_and_swap<scope>(address, expected, value);                                \
  }                                                                                                             \
  /* Each element's addition is atomic, but not the whole vector's. */                                          \
  template <pk::detail::OneOf<float2, float4> Vector>                                                           \
  __PK_BUILTIN Vector atomicAdd##suffix(Vector* address, pk::detail::Exactly<Vector> value) {                   \
    value.x = atomicAdd##suffix(&address->x, value.x);                                                          \
    value.y = atomicAdd##suffix(&address->y, value.y);                                                          \
    if constexpr (__is_same(Vector, float4)) {                                                                  \
      value.z = atomicAdd##suffix(&address->z, value.z);                                                        \
      value.w = atomicAdd##suffix(&address->w, value.w);                                                        \
    }                                                                                                           \
    return value;                                                                                               \
  }

__PK_ATOMICS(, pk::detail::Scope::device)
__PK_ATOMICS(_block, pk::detail::Scope::block)
__PK_ATOMICS(_system, pk::detail::Scope::system)

#undef __PK_ATOMICS
#undef __PK_ATOMIC

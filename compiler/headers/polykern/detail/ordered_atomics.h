// nvcc's built-in atomic functions, which take a memory order and a scope.
#pragma once

#include <polykern/detail/atomics.h>
#include <polykern/detail/memory.h>

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// Without clusters, each block is a cluster of its own. Both `order` and `scope` are constants once this is inlined.
#define __PK_IN_SCOPE(builtin, ...)                                                        \
  (scope == __NV_THREAD_SCOPE_SYSTEM   ? builtin(address, __VA_ARGS__)                     \
   : scope == __NV_THREAD_SCOPE_DEVICE ? builtin(pk::detail::scoped(address), __VA_ARGS__) \
                                       : builtin(pk::detail::scoped<pk::detail::Scope::block>(address), __VA_ARGS__))
#define __PK_ORDERED(Result, name, ...) \
  template <class T>                    \
  __PK_BUILTIN Result __nv_atomic_##name(T* address, __VA_ARGS__, int scope = __NV_THREAD_SCOPE_SYSTEM)
#define __PK_VALUE pk::detail::Exactly<__remove_cv(T)>

#define __PK_UPDATE(name)                                               \
  __PK_ORDERED(__PK_VALUE, fetch_##name, __PK_VALUE value, int order) { \
    return __PK_IN_SCOPE(__atomic_fetch_##name, value, order);          \
  }                                                                     \
  __PK_ORDERED(void, name, __PK_VALUE value, int order) { __nv_atomic_fetch_##name(address, value, order, scope); }

__PK_UPDATE(add)
__PK_UPDATE(sub)
__PK_UPDATE(and)
__PK_UPDATE(or)
__PK_UPDATE(xor)
__PK_UPDATE(min)
__PK_UPDATE(max)

__PK_ORDERED(void, load, __PK_VALUE* result, int order) { __PK_IN_SCOPE(__atomic_load, result, order); }
__PK_ORDERED(__PK_VALUE, load_n, int order) { return __PK_IN_SCOPE(__atomic_load_n, order); }
__PK_ORDERED(void, store, __PK_VALUE* value, int order) { __PK_IN_SCOPE(__atomic_store, value, order); }
__PK_ORDERED(void, store_n, __PK_VALUE value, int order) { __PK_IN_SCOPE(__atomic_store_n, value, order); }

__PK_ORDERED(void, exchange, __PK_VALUE* value, __PK_VALUE* result, int order) {
  __PK_IN_SCOPE(__atomic_exchange, value, result, order);
}

__PK_ORDERED(__PK_VALUE, exchange_n, __PK_VALUE value, int order) {
  return __PK_IN_SCOPE(__atomic_exchange_n, value, order);
}

__PK_ORDERED(bool, compare_exchange, __PK_VALUE* expected, __PK_VALUE* desired, bool /*weak*/, int order, int failure) {
  return __PK_IN_SCOPE(__atomic_compare_exchange, expected, desired, false, order, failure);
}

__PK_ORDERED(bool, compare_exchange_n, __PK_VALUE* expected, __PK_VALUE desired, bool weak, int order, int failure) {
  return __nv_atomic_compare_exchange(address, expected, &desired, weak, order, failure, scope);
}

__PK_BUILTIN void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope == __NV_THREAD_SCOPE_SYSTEM) return __threadfence_system();
  return scope == __NV_THREAD_SCOPE_DEVICE ? __threadfence() : __threadfence_block();
}

#undef __PK_UPDATE
#undef __PK_VALUE
#undef __PK_ORDERED
#undef __PK_IN_SCOPE

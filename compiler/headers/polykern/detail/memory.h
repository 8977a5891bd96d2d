// Copies, fences, and loads and stores with cache hints.
#pragma once

#include <polykern/detail/basics.h>

__PK_BUILTIN void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
__PK_BUILTIN void* memset(void* to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

__PK_BUILTIN void __threadfence_block() { __pk_fence(pk::detail::Scope::block); }
__PK_BUILTIN void __threadfence() { __pk_fence(pk::detail::Scope::device); }
__PK_BUILTIN void __threadfence_system() { __pk_fence(pk::detail::Scope::system); }

template <class T>
__PK_BUILTIN T __ldg(const T* address) {
  return *address;
}

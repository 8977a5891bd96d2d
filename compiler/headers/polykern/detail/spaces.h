// Which kind of memory a pointer leads to, and the addresses that inline PTX takes.
#pragma once

#include <polykern/detail/basics.h>

__PK_BUILTIN unsigned __isGlobal(const void* pointer) { return __nvvm_isspacep_global(pointer); }
__PK_BUILTIN unsigned __isShared(const void* pointer) { return __nvvm_isspacep_shared(pointer); }
__PK_BUILTIN unsigned __isConstant(const void* pointer) { return __nvvm_isspacep_const(pointer); }
__PK_BUILTIN unsigned __isLocal(const void* pointer) { return __nvvm_isspacep_local(pointer); }

// Without clusters, each block is a cluster of its own.
__PK_BUILTIN unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }
__PK_BUILTIN unsigned __isClusterShared(const void* pointer) { return __isShared(pointer); }

// On NVIDIA's devices, the optimiser sees through a cast.
#define __PK_ADDRESSES(name, space, number)                                                                       \
  __PK_BUILTIN size_t __cvta_generic_to_##name(const void* pointer) {                                             \
    if (__pk_has(pk::detail::Trait::nvidia))                                                                      \
      return (size_t)(const __attribute__((address_space(number))) void*)pointer;                                 \
    size_t address;                                                                                               \
    asm("cvta.to." space ".u64 %0, %1;" : "=l"(address) : "l"(pointer));                                          \
    return address;                                                                                               \
  }                                                                                                               \
  __PK_BUILTIN void* __cvta_##name##_to_generic(size_t address) {                                                 \
    if (__pk_has(pk::detail::Trait::nvidia)) return (void*)(__attribute__((address_space(number))) void*)address; \
    void* pointer;                                                                                                \
    asm("cvta." space ".u64 %0, %1;" : "=l"(pointer) : "l"(address));                                             \
    return pointer;                                                                                               \
  }

__PK_ADDRESSES(global, "global", 1)
__PK_ADDRESSES(shared, "shared", 3)
__PK_ADDRESSES(constant, "const", 4)
__PK_ADDRESSES(local, "local", 5)
#undef __PK_ADDRESSES

// The property is a hint for the cache.
__PK_BUILTIN void* __nv_associate_access_property(const void* pointer, unsigned long long) {
  return const_cast<void*>(pointer);
}

// Loads and stores of 16 bytes that are never seen in part, for devices that may split them. A store is counted when it
// begins and when it ends, and a load that meets one tries again. So no store waits.
#include <polykern/detail/primitives.h>

using pk::detail::scoped;
typedef unsigned Words __attribute__((vector_size(16)));

namespace {

struct Stores {
  unsigned begun, ended;
};

constexpr unsigned counter_count = 256;
__device__ Stores counters[counter_count];

__PK_BUILTIN Stores& stores_to(const void* address) {
  return counters[reinterpret_cast<unsigned long long>(address) / sizeof(Words) % counter_count];
}

}  // namespace

extern "C" __device__ __attribute__((always_inline, nothrow)) void __pk_store_wide(unsigned* address, Words value) {
  Stores& stores = stores_to(address);
  __atomic_fetch_add(scoped(&stores.begun), 1, __ATOMIC_RELAXED);
  __pk_fence(pk::detail::Scope::device);
#pragma unroll
  for (unsigned index = 0; index < 4; ++index)
    __atomic_store_n(scoped(address + index), value[index], __ATOMIC_RELAXED);
  __atomic_fetch_add(scoped(&stores.ended), 1, __ATOMIC_RELEASE);
}

extern "C" __device__ __attribute__((always_inline, nothrow)) Words __pk_load_wide(const unsigned* address) {
  Stores& stores = stores_to(address);
  for (;;) {
    const unsigned ended = __atomic_load_n(scoped(&stores.ended), __ATOMIC_ACQUIRE);
    Words value{};
#pragma unroll
    for (unsigned index = 0; index < 4; ++index)
      value[index] = __atomic_load_n(scoped(address + index), __ATOMIC_RELAXED);
    __pk_fence(pk::detail::Scope::device);
    if (__atomic_load_n(scoped(&stores.begun), __ATOMIC_RELAXED) == ended) return value;
  }
}

// Copies, fences, and loads and stores with cache hints.
#pragma once

#include <polykern/detail/spaces.h>

__PK_BUILTIN void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
__PK_BUILTIN void* memset(void* to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

// A program has those of <new>.
#ifndef __POLYKERN_NVCC__
__host__ __device__ inline void* operator new(size_t, void* place) noexcept { return place; }
__host__ __device__ inline void* operator new[](size_t, void* place) noexcept { return place; }
__host__ __device__ inline void operator delete(void*, void*) noexcept {}
__host__ __device__ inline void operator delete[](void*, void*) noexcept {}
#endif

__PK_BUILTIN void __threadfence_block() { __pk_fence(pk::detail::Scope::block); }
__PK_BUILTIN void __threadfence() { __pk_fence(pk::detail::Scope::device); }
__PK_BUILTIN void __threadfence_system() { __pk_fence(pk::detail::Scope::system); }

namespace pk::detail {

typedef unsigned FourWords __attribute__((vector_size(16)));

// A value as the widest pieces that its alignment lets one instruction move.
template <class T>
struct Pieces {
  using Piece = Choose<alignof(T) >= 16, FourWords, UnsignedOfSize<alignof(T)>>;
  static constexpr size_t count = sizeof(T) / sizeof(Piece);
  Piece pieces[count];
};

template <class T, class Load>
__PK_BUILTIN T load_pieces(const T* address, Load load) {
  Pieces<T> value;
#pragma unroll
  for (size_t i = 0; i < value.count; ++i)
    value.pieces[i] = load(reinterpret_cast<const Pieces<T>*>(address)->pieces + i);
  return __builtin_bit_cast(T, value);
}

template <class T, class Store>
__PK_BUILTIN void store_pieces(T* address, const T& whole, Store store) {
  const auto value = __builtin_bit_cast(Pieces<T>, whole);
#pragma unroll
  for (size_t i = 0; i < value.count; ++i) store(reinterpret_cast<Pieces<T>*>(address)->pieces + i, value.pieces[i]);
}

__PK_BUILTIN uint8_t load_read_only(const uint8_t* from) { return __nvvm_ldg_uc(from); }
__PK_BUILTIN uint16_t load_read_only(const uint16_t* from) { return __nvvm_ldg_us(from); }
__PK_BUILTIN unsigned load_read_only(const unsigned* from) { return __nvvm_ldg_ui(from); }
__PK_BUILTIN unsigned long long load_read_only(const unsigned long long* from) { return __nvvm_ldg_ull(from); }

__PK_BUILTIN FourWords load_read_only(const FourWords* from) {
  typedef unsigned Extended __attribute__((ext_vector_type(4)));
  return __nvvm_ldg_ui4(reinterpret_cast<const Extended*>(from));
}

}  // namespace pk::detail

template <class T>
__PK_BUILTIN T __ldg(const T* address) {
  if (!__pk_has(pk::detail::Trait::nvidia)) return *address;
  return pk::detail::load_pieces(address, [](auto* from) { return pk::detail::load_read_only(from); });
}

// Other devices ignore a hint, unless it bypasses a cache: programs rely on that to see each
// other's writes, so the access is volatile there.
#define __PK_HINTED_LOAD(hint, elsewhere)                                                                              \
  template <class T>                                                                                                   \
  __PK_BUILTIN T __ld##hint(const T* address) {                                                                        \
    if (!__pk_has(pk::detail::Trait::nvidia)) return elsewhere;                                                        \
    return pk::detail::load_pieces(address, []<class Piece>(const Piece* from) -> Piece {                              \
      if constexpr (sizeof(Piece) == 16) {                                                                             \
        unsigned x, y, z, w;                                                                                           \
        asm volatile("ld.global." #hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                                              \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                                              \
                     : "l"(from)                                                                                       \
                     : "memory");                                                                                      \
        return Piece{x, y, z, w};                                                                                      \
      } else if constexpr (sizeof(Piece) == 8) {                                                                       \
        Piece piece;                                                                                                   \
        asm volatile("ld.global." #hint ".b64 %0, [%1];" : "=l"(piece) : "l"(from) : "memory");                        \
        return piece;                                                                                                  \
      } else {                                                                                                         \
        unsigned word;                                                                                                 \
        asm volatile("ld.global." #hint ".u%2 %0, [%1];" : "=r"(word) : "l"(from), "n"(8 * sizeof(Piece)) : "memory"); \
        return word;                                                                                                   \
      }                                                                                                                \
    });                                                                                                                \
  }

#define __PK_HINTED_STORE(hint, elsewhere)                                                    \
  template <class T>                                                                          \
  __PK_BUILTIN void __st##hint(T* address, pk::detail::Exactly<T> value) {                    \
    if (!__pk_has(pk::detail::Trait::nvidia)) return void(elsewhere);                         \
    pk::detail::store_pieces(address, value, []<class Piece>(Piece* to, Piece piece) {        \
      if constexpr (sizeof(Piece) == 16) {                                                    \
        asm volatile("st.global." #hint ".v4.b32 [%0], {%1, %2, %3, %4};"                     \
                     :                                                                        \
                     : "l"(to), "r"(piece[0]), "r"(piece[1]), "r"(piece[2]), "r"(piece[3])    \
                     : "memory");                                                             \
      } else if constexpr (sizeof(Piece) == 8) {                                              \
        asm volatile("st.global." #hint ".b64 [%0], %1;" : : "l"(to), "l"(piece) : "memory"); \
      } else {                                                                                \
        asm volatile("st.global." #hint ".u%2 [%0], %1;"                                      \
                     :                                                                        \
                     : "l"(to), "r"(unsigned{piece}), "n"(8 * sizeof(Piece))                  \
                     : "memory");                                                             \
      }                                                                                       \
    });                                                                                       \
  }

#define __PK_VOLATILE_LOAD pk::detail::load_pieces(address, [](const volatile auto* from) { return *from; })
#define __PK_VOLATILE_STORE pk::detail::store_pieces(address, value, [](volatile auto* to, auto piece) { *to = piece; })

__PK_HINTED_LOAD(ca, *address)
__PK_HINTED_LOAD(cs, *address)
__PK_HINTED_LOAD(lu, *address)
__PK_HINTED_LOAD(cg, __PK_VOLATILE_LOAD)
__PK_HINTED_LOAD(cv, __PK_VOLATILE_LOAD)
__PK_HINTED_STORE(wb, *address = value)
__PK_HINTED_STORE(cs, *address = value)
__PK_HINTED_STORE(cg, __PK_VOLATILE_STORE)
__PK_HINTED_STORE(wt, __PK_VOLATILE_STORE)

#undef __PK_VOLATILE_STORE
#undef __PK_VOLATILE_LOAD
#undef __PK_HINTED_STORE
#undef __PK_HINTED_LOAD

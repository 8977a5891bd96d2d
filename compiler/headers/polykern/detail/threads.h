// The index variables, the clock and the block's barriers.
#pragma once

#include <polykern/detail/vectors.h>

namespace pk::detail {

template <unsigned (&axis)(unsigned) noexcept>
struct IndexVariable {
  __declspec(property(get = get_x)) unsigned x;
  __declspec(property(get = get_y)) unsigned y;
  __declspec(property(get = get_z)) unsigned z;

  static __PK_BUILTIN unsigned get_x() { return axis(0); }
  static __PK_BUILTIN unsigned get_y() { return axis(1); }
  static __PK_BUILTIN unsigned get_z() { return axis(2); }
  __PK_BUILTIN operator uint3() const { return {axis(0), axis(1), axis(2)}; }
  __PK_BUILTIN operator dim3() const { return {axis(0), axis(1), axis(2)}; }
};

__PK_BUILTIN unsigned thread_rank() {
  return __pk_thread_index(0) + __pk_block_size(0) * (__pk_thread_index(1) + __pk_block_size(1) * __pk_thread_index(2));
}

__PK_BUILTIN unsigned block_threads() { return __pk_block_size(0) * __pk_block_size(1) * __pk_block_size(2); }

__PK_BUILTIN uint64_t block_rank() {
  return __pk_block_index(0) +
         __pk_grid_size(0) * (__pk_block_index(1) + uint64_t{__pk_grid_size(1)} * __pk_block_index(2));
}

__PK_BUILTIN uint64_t grid_rank() { return block_rank() * block_threads() + thread_rank(); }

}  // namespace pk::detail

constexpr pk::detail::IndexVariable<__pk_thread_index> threadIdx;
constexpr pk::detail::IndexVariable<__pk_block_index> blockIdx;
constexpr pk::detail::IndexVariable<__pk_block_size> blockDim;
constexpr pk::detail::IndexVariable<__pk_grid_size> gridDim;
constexpr int warpSize = 32;

__PK_BUILTIN long long clock64() { return __builtin_readcyclecounter(); }
__PK_BUILTIN long clock() { return clock64(); }

// CUDA promises only a sleep of at most twice that time.
__PK_BUILTIN void __nanosleep(unsigned nanoseconds) {
  if (__pk_has(pk::detail::Trait::nvidia)) __nvvm_nanosleep(nanoseconds);
}

// Clang has a builtin of this name, which only NVIDIA's target can run.
#define __syncthreads __pk_barrier

__PK_BUILTIN int __syncthreads_count(int predicate) { return __pk_barrier_count(predicate != 0); }
__PK_BUILTIN int __syncthreads_or(int predicate) { return __pk_barrier_count(predicate != 0) != 0; }
__PK_BUILTIN int __syncthreads_and(int predicate) { return __pk_barrier_count(predicate == 0) == 0; }

__PK_BUILTIN void __barrier_sync(unsigned number) { __nvvm_barrier_sync(number); }
__PK_BUILTIN void __barrier_sync_count(unsigned number, unsigned threads) { __nvvm_barrier_sync_cnt(number, threads); }

// Each kernel already waits for the end of the one before it.
__PK_BUILTIN void cudaGridDependencySynchronize() {}
__PK_BUILTIN void cudaTriggerProgrammaticLaunchCompletion() {}

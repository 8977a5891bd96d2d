// What each target supplies. Every built-in is written once, over these and Clang's own builtins.
// Atomics are the __atomic builtins, of any width and order. Their scope is the whole system, unless
// the address comes from `scoped`.
#pragma once

#include <polykern/detail/attributes.h>
#include <polykern/detail/messages.h>
#include <polykern/detail/scope.h>
#include <polykern/detail/traits.h>

namespace pk::detail {

enum class Shuffle : unsigned { index, up, down, butterfly };

}  // namespace pk::detail

#define __PK_PURE __device__ __attribute__((const, nothrow))
#define __PK_COLLECTIVE __device__ __attribute__((convergent, nothrow))

extern "C" {

__PK_PURE bool __pk_has(pk::detail::Trait trait);

// `axis` and `field` are constants.
__PK_PURE unsigned __pk_thread_index(unsigned axis);
__PK_PURE unsigned __pk_block_index(unsigned axis);
__PK_PURE unsigned __pk_block_size(unsigned axis);
__PK_PURE unsigned __pk_grid_size(unsigned axis);
__PK_PURE unsigned long long __pk_launch_field(pk::detail::LaunchField field);

// Differs from each of the thread's earlier calls in this launch.
__device__ unsigned __pk_count_generator() noexcept;

// Threads that have returned count as arrived, and as false.
__PK_COLLECTIVE void __pk_barrier();
__PK_COLLECTIVE unsigned __pk_barrier_count(bool predicate);
__PK_COLLECTIVE void __pk_fence(pk::detail::Scope scope);

// Only under Trait::serial_blocks, and between two barriers with no return between them: the threads that have not
// returned.
__device__ unsigned __pk_live_threads() noexcept;

// The same address. `scope` is a constant.
__PK_PURE void* __pk_in_scope(const void* address, pk::detail::Scope scope);

// Warps of 32 lanes, with the meaning of CUDA's *_sync functions. `mode` is a constant.
__PK_PURE unsigned __pk_lane();
__PK_COLLECTIVE unsigned __pk_shuffle(unsigned mask, unsigned value, pk::detail::Shuffle mode, unsigned operand,
                                      unsigned width);
__PK_COLLECTIVE unsigned __pk_ballot(unsigned mask, bool predicate);
__PK_COLLECTIVE void __pk_sync_warp(unsigned mask);
__PK_COLLECTIVE unsigned __pk_active_mask();

// Subgroups of the device's own width: a power of two up to 64, and a constant after inlining.
// They hold consecutive threads, and all that have not returned must make the same call. Reading a
// lane that does not exist gives an unspecified value.
__PK_PURE unsigned __pk_subgroup_size();
__PK_COLLECTIVE unsigned __pk_subgroup_shuffle(unsigned value, unsigned lane);
__PK_COLLECTIVE unsigned long long __pk_subgroup_ballot(bool predicate);

// Records a fault and ends the thread. `kind` and `text` are constants once the always-inline
// functions around the call are inlined. The line reported is the innermost in the user's files.
[[noreturn]] __device__ __attribute__((cold, nothrow)) void __pk_fault(pk::detail::FaultKind kind, const char* text,
                                                                       unsigned long long first,
                                                                       unsigned long long second,
                                                                       unsigned long long third);

// Within 2 ulp for normal inputs and results; denormals may be flushed. The targets supply them
// only under Trait::gpu_approximate, where log2, sin and cos have the GPU's absolute error instead.
__PK_PURE float __pk_approximate_reciprocal(float x);
__PK_PURE float __pk_approximate_rsqrt(float x);
__PK_PURE float __pk_approximate_sqrt(float x);
__PK_PURE float __pk_approximate_exp2(float x);
__PK_PURE float __pk_approximate_log2(float x);
__PK_PURE float __pk_approximate_sin(float x);
__PK_PURE float __pk_approximate_cos(float x);
}

namespace pk::detail {

// For the address of an __atomic builtin in the same function.
template <Scope scope = Scope::device, class T>
__PK_BUILTIN T* scoped(T* address) {
  return static_cast<T*>(__pk_in_scope(address, scope));
}

}  // namespace pk::detail

// The primitives on AMD's GPUs. A warp is a wave of 32 lanes, or half of one of 64.
#include "common.h"
#include "grid.h"
#include "turns.h"

// The front end is NVIDIA's, so AMD's intrinsics are reached by their names.
#define PK_INTRINSIC(declaration, name) __device__ declaration __asm("llvm.amdgcn." name)

// The start of the arguments that the runtime appends, from code object version 5 on.
struct HiddenArguments {
  unsigned grid_size[3];
  unsigned short block_size[3];
};

PK_INTRINSIC(unsigned thread_x(), "workitem.id.x");
PK_INTRINSIC(unsigned thread_y(), "workitem.id.y");
PK_INTRINSIC(unsigned thread_z(), "workitem.id.z");
PK_INTRINSIC(unsigned block_x(), "workgroup.id.x");
PK_INTRINSIC(unsigned block_y(), "workgroup.id.y");
PK_INTRINSIC(unsigned block_z(), "workgroup.id.z");
PK_INTRINSIC(const __attribute__((address_space(4))) HiddenArguments* hidden_arguments(), "implicitarg.ptr");
PK_INTRINSIC(unsigned count_below_low(unsigned mask, unsigned start), "mbcnt.lo");
PK_INTRINSIC(unsigned count_below_high(unsigned mask, unsigned start), "mbcnt.hi");
PK_INTRINSIC(unsigned read_lane_at(unsigned byte_offset, unsigned value), "ds.bpermute");
PK_INTRINSIC(unsigned swap_halves(unsigned value), "permlane64.i32");
PK_INTRINSIC(unsigned ballot32(bool predicate), "ballot.i32");
PK_INTRINSIC(u64 ballot64(bool predicate), "ballot.i64");
PK_INTRINSIC(bool is_shared(const void* pointer), "is.shared");
PK_INTRINSIC(bool is_private(const void* pointer), "is.private");
PK_INTRINSIC(void block_barrier(), "s.barrier");
PK_INTRINSIC(void wave_barrier(), "wave.barrier");
PK_INTRINSIC(float reciprocal(float x), "rcp.f32");
PK_INTRINSIC(float reciprocal_root(float x), "rsq.f32");
PK_INTRINSIC(float root(float x), "sqrt.f32");
PK_INTRINSIC(float power_of_two(float x), "exp2.f32");
PK_INTRINSIC(float logarithm(float x), "log.f32");
PK_INTRINSIC(float sine_of_turns(float x), "sin.f32");
PK_INTRINSIC(float cosine_of_turns(float x), "cos.f32");

// The compiler turns these into fences with AMD's scopes.
extern "C" __PK_COLLECTIVE void __pk_fence_wavefront();
extern "C" __PK_COLLECTIVE void __pk_fence_workgroup();
extern "C" __PK_COLLECTIVE void __pk_fence_agent();

// From gfx10 on, a permute stays within its half of a 64-lane wave.
extern "C" __PK_PURE bool __pk_permutes_in_halves();

PK_HELPER bool is_wide() { return __pk_native_subgroup_size() == 64; }
PK_HELPER unsigned wave_lane() {
  return is_wide() ? count_below_high(~0U, count_below_low(~0U, 0)) : count_below_low(~0U, 0);
}

PK_DEFINE unsigned __pk_thread_index(unsigned axis) {
  return axis == 0 ? thread_x() : axis == 1 ? thread_y() : thread_z();
}
PK_DEFINE unsigned __pk_block_index(unsigned axis) { return axis == 0 ? block_x() : axis == 1 ? block_y() : block_z(); }
PK_DEFINE unsigned __pk_block_size(unsigned axis) { return hidden_arguments()->block_size[axis]; }
PK_DEFINE unsigned __pk_grid_size(unsigned axis) { return hidden_arguments()->grid_size[axis]; }
PK_DEFINE unsigned __pk_lane() { return wave_lane() & 31; }

PK_DEFINE bool __pk_is_shared(const void* pointer) { return is_shared(pointer); }
PK_DEFINE bool __pk_is_local(const void* pointer) { return is_private(pointer); }

PK_DEFINE void __pk_barrier() {
  __pk_fence_workgroup();
  block_barrier();
  __pk_fence_workgroup();
}

PK_DEFINE unsigned __pk_barrier_count(bool predicate) { return count_with_barriers(predicate); }

PK_HELPER void let_blocks_run() {}

PK_DEFINE void __pk_fence(Scope scope) {
  if (scope == Scope::block) return __pk_fence_workgroup();
  if (scope == Scope::device) return __pk_fence_agent();
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

PK_DEFINE unsigned __pk_subgroup_shuffle(unsigned value, unsigned lane) {
  const unsigned near = read_lane_at(lane * 4, value);
  if (!__pk_permutes_in_halves()) return near;
  const unsigned far = read_lane_at(lane * 4, swap_halves(value));
  return ((lane ^ wave_lane()) & 32) != 0 ? far : near;
}

PK_DEFINE u64 __pk_subgroup_ballot(bool predicate) { return is_wide() ? ballot64(predicate) : ballot32(predicate); }

PK_DEFINE unsigned __pk_shuffle(unsigned, unsigned value, Shuffle mode, unsigned operand, unsigned width) {
  return read_lane_at(((wave_lane() & 32) | shuffle_source(mode, operand, width)) * 4, value);
}

PK_DEFINE unsigned __pk_ballot(unsigned mask, bool predicate) {
  return static_cast<unsigned>(__pk_subgroup_ballot(predicate) >> (wave_lane() & 32)) & mask;
}

PK_DEFINE unsigned __pk_active_mask() { return __pk_ballot(~0U, true); }

PK_DEFINE void __pk_sync_warp(unsigned) {
  __pk_fence_wavefront();
  wave_barrier();
  __pk_fence_wavefront();
}

// A wave can't end one of its lanes, so a fault in a function that was not inlined unwinds.
static __shared__ bool abandoned[1024];

PK_DEFINE void __pk_start_thread() { abandoned[linear_thread()] = false; }
PK_DEFINE void __pk_abandon_thread() { abandoned[linear_thread()] = true; }
PK_DEFINE bool __pk_is_abandoned() { return abandoned[linear_thread()]; }

constexpr float turns_per_radian = 0.15915494309189535F;

PK_DEFINE float __pk_approximate_reciprocal(float x) { return reciprocal(x); }
PK_DEFINE float __pk_approximate_rsqrt(float x) { return reciprocal_root(x); }
PK_DEFINE float __pk_approximate_sqrt(float x) { return root(x); }
PK_DEFINE float __pk_approximate_exp2(float x) { return power_of_two(x); }
PK_DEFINE float __pk_approximate_log2(float x) { return logarithm(x); }
PK_DEFINE float __pk_approximate_sin(float x) { return sine_of_turns(x * turns_per_radian); }
PK_DEFINE float __pk_approximate_cos(float x) { return cosine_of_turns(x * turns_per_radian); }

// The primitives on NVIDIA's GPUs.
#include "common.h"
#include "grid.h"

#define PK_REGISTER(name, axis)                      \
  ((axis) == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
   : (axis) == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
                 : __nvvm_read_ptx_sreg_##name##_z())

PK_DEFINE unsigned __pk_thread_index(unsigned axis) { return PK_REGISTER(tid, axis); }
PK_DEFINE unsigned __pk_block_index(unsigned axis) { return PK_REGISTER(ctaid, axis); }
PK_DEFINE unsigned __pk_block_size(unsigned axis) { return PK_REGISTER(ntid, axis); }
PK_DEFINE unsigned __pk_grid_size(unsigned axis) { return PK_REGISTER(nctaid, axis); }
PK_DEFINE unsigned __pk_lane() { return __nvvm_read_ptx_sreg_laneid(); }

PK_DEFINE bool __pk_is_shared(const void* pointer) { return __nvvm_isspacep_shared(pointer); }
PK_DEFINE bool __pk_is_local(const void* pointer) { return __nvvm_isspacep_local(pointer); }

PK_DEFINE void __pk_barrier() { __syncthreads(); }
PK_DEFINE unsigned __pk_barrier_count(bool predicate) { return __nvvm_bar0_popc(predicate); }

PK_HELPER void let_blocks_run() {}

PK_DEFINE void __pk_fence(Scope scope) {
  if (scope == Scope::block) return __nvvm_membar_cta();
  if (scope == Scope::device) return __nvvm_membar_gl();
  __nvvm_membar_sys();
}

PK_DEFINE unsigned __pk_shuffle(unsigned mask, unsigned value, Shuffle mode, unsigned operand, unsigned width) {
  const unsigned groups = (32 - width) << 8;
  if (mode == Shuffle::index) return __nvvm_shfl_sync_idx_i32(mask, value, operand, groups | 31);
  if (mode == Shuffle::up) return __nvvm_shfl_sync_up_i32(mask, value, operand, groups);
  if (mode == Shuffle::down) return __nvvm_shfl_sync_down_i32(mask, value, operand, groups | 31);
  return __nvvm_shfl_sync_bfly_i32(mask, value, operand, groups | 31);
}

PK_DEFINE unsigned __pk_ballot(unsigned mask, bool predicate) { return __nvvm_vote_ballot_sync(mask, predicate); }
PK_DEFINE void __pk_sync_warp(unsigned mask) { __nvvm_bar_warp_sync(mask); }
PK_DEFINE unsigned __pk_active_mask() { return __nvvm_activemask(); }

PK_DEFINE unsigned __pk_subgroup_shuffle(unsigned value, unsigned lane) {
  return __pk_shuffle(~0U, value, Shuffle::index, lane, 32);
}
PK_DEFINE u64 __pk_subgroup_ballot(bool predicate) { return __pk_ballot(~0U, predicate); }

PK_DEFINE void __pk_abandon_thread() { asm volatile("exit;"); }

PK_DEFINE float __pk_approximate_reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_sqrt(float x) { return __nvvm_sqrt_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_sin(float x) { return __nvvm_sin_approx_ftz_f(x); }
PK_DEFINE float __pk_approximate_cos(float x) { return __nvvm_cos_approx_ftz_f(x); }

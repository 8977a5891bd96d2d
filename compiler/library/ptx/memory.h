// Fences, copies and hints, and the ends of a thread. compiler/ptx/instructions.cpp has loads, stores and most atomics.
#pragma once

#include <polykern/detail/assert.h>
#include <polykern/detail/atomics.h>
#include <polykern/detail/memory.h>
#include <polykern/detail/threads.h>

#include "formats.h"

extern "C" __device__ void __pk_ptx_exit() noexcept;

PK_PTX(void, "exit") { __pk_ptx_exit(); }
PK_PTX(void, "trap|brkpt") { __trap(); }
PK_PTX(void, "nanosleep.u32", u32 time) { __nanosleep(time); }

PK_PTX(void, "fence|membar.sc|acq_rel|acquire|release?.cta|gl|gpu|sys") {
  if (has("cta")) return __threadfence_block();
  return has("sys") ? __threadfence_system() : __threadfence();
}

// SPIR-V has no type for a bfloat16, so its atomic sum is made of bits.
template <class Bits>
PK_PTX_HELPER Bits add_bfloats(Bits* address, Bits value) {
  using pk::detail::Scope;
  const auto add = [=](Bits old) __attribute__((always_inline)) -> Bits {
    return each_small([](float x, float y) { return x + y; }, u32{old}, u32{value});
  };
  const Scope scope = has("sys") ? Scope::system : Scope::device;
  if (has("release") || has("acq_rel")) __pk_fence(scope);
  const Bits old =
      has("sys") ? pk::detail::atomic_update<Scope::system>(address, add) : pk::detail::atomic_update(address, add);
  if (has("acquire") || has("acq_rel")) __pk_fence(scope);
  return old;
}

#define PK_BFLOAT_SUMS(Bits, type)                                                                                  \
  PK_PTX(Bits, "atom.add.noftz." PK_ATOMIC type, Bits* address, Bits value) { return add_bfloats(address, value); } \
  PK_PTX(void, "red.add.noftz." PK_ATOMIC type, Bits* address, Bits value) { add_bfloats(address, value); }
#define PK_ATOMIC "relaxed|acquire|release|acq_rel?.cta|gpu|sys?.global|shared?."
PK_BFLOAT_SUMS(u16, "bf16")
PK_BFLOAT_SUMS(u32, "bf16x2")

// All accesses take one path to memory, and a kernel starts after the one before it has ended.
PK_PTX(void, "fence.proxy.alias|async.global|shared?") {}
PK_PTX(void, "fence.mbarrier_init.release.cta") { __threadfence_block(); }
PK_PTX(void, "griddepcontrol.launch_dependents|wait") {}

PK_PTX(void, "setmaxnreg.inc|dec.sync.aligned.u32", u32) {}
PK_PTX(void, "prefetch|prefetchu.global|local?.L1|L2?", const void*) {}
PK_PTX(void, "applypriority|discard.global?.L2?", const void*, u32) {}
PK_PTX(u64, "createpolicy.fractional.b64") { return 0; }
PK_PTX(u64, "createpolicy.fractional.b64", float) { return 0; }

// Copies the first `count` bytes of a piece, and clears the rest.
template <class Piece>
PK_PTX_HELPER void copy_piece(void* to, const void* from, u32 count) {
  if (count >= sizeof(Piece)) {
    *static_cast<Piece*>(to) = *static_cast<const Piece*>(from);
    return;
  }
  *static_cast<Piece*>(to) = Piece{};
#pragma nounroll
  for (u32 byte = 0; byte < count; ++byte) static_cast<u8*>(to)[byte] = static_cast<const u8*>(from)[byte];
}

PK_PTX_HELPER void copy(void* to, const void* from, u32 size, u32 count) {
  if (size == 4) return copy_piece<u32>(to, from, count);
  return size == 8 ? copy_piece<Words<2>>(to, from, count) : copy_piece<Words<4>>(to, from, count);
}

// A copy is done at once, so there is never one to wait for.
PK_PTX(void, "cp.async.ca|cg.shared.global", void* to, const void* from, u32 size) { copy(to, from, size, size); }
PK_PTX(void, "cp.async.ca|cg.shared.global", void* to, const void* from, u32 size, u32 count) {
  copy(to, from, size, count);
}
PK_PTX(void, "cp.async.ca|cg.shared.global", void* to, const void* from, u32 size, bool ignores_source) {
  copy(to, from, size, ignores_source ? 0 : size);
}
PK_PTX(void, "cp.async.commit_group|wait_all") {}
PK_PTX(void, "cp.async.wait_group", u32) {}

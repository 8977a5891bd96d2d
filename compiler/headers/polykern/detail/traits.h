// What __pk_has asks about. Kernels and the compiler both include this file.
#pragma once

namespace pk::detail {

// Folded to a constant before optimisation.
enum class Trait : unsigned {
  fast_math,          // the user asked for it
  fused_fma32,        // without it, __builtin_fmaf is emulated: right, but long and slow
  fused_fma64,        // likewise for __builtin_fma
  fused_bfloat_fma,   // LLVM would otherwise compute it in float, and round twice
  gpu_approximate,    // the __pk_approximate functions are single instructions
  tight_approximate,  // and are as accurate as NVIDIA's, whatever the API promises
  nvidia,             // __nvvm builtins and inline PTX are the device's own instructions
  warp_reductions,    // NVIDIA's `redux` is one too
  serial_blocks,      // a block's threads run one after another between its barriers
};

}  // namespace pk::detail

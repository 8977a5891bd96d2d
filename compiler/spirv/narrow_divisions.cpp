// a / b   ->   (a | b) >> 32 == 0 ? unsigned(a) / unsigned(b) : a / b
//
// No GPU has an instruction for it, and 64 bits take several times as long as 32. Most such numbers are indices,
// which are small. LLVM's code generators for CUDA and HIP do the same.
#include <llvm/Transforms/Utils/BypassSlowDivision.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

using namespace llvm;

void narrow_divisions(Function& kernel) {
  const DenseMap<unsigned, unsigned> widths{{64, 32}};
  for (BasicBlock* block : to_vector(make_pointer_range(kernel))) bypassSlowDivision(block, widths);
}

}  // namespace pk::compiler

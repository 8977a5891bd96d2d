// A barrier that also orders global memory makes a tiled kernel a quarter slower on NVIDIA's driver.
// Between two global accesses of which one writes, only one barrier has to: the first after a write,
// or the last before a write that follows a read. All others order shared memory alone.
#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// What global accesses lie on some way to, or from, a place in the kernel.
using Accesses = unsigned;
constexpr Accesses any_read = 1;
constexpr Accesses any_write = 2;
constexpr Accesses adjacent_write = 4;  // with no barrier between

bool accesses(Instruction& instruction, StringRef place) {
  const Use* pointer = accessed_pointer(instruction);
  return pointer != nullptr && callee_name(*pointer) == place;
}

// A load whose value goes into shared memory before the next barrier is over when that opens.
bool is_staged(Instruction& load) {
  SmallPtrSet<const Value*, 8> derived{&load};
  for (Instruction* later = load.getNextNode(); later != nullptr && callee_name(later) != barrier_name;
       later = later->getNextNode()) {
    if (isa<SelectInst>(later) ||
        none_of(later->operands(), [&](const Value* operand) { return derived.contains(operand); }))
      continue;
    if (!isa<LoadInst>(later) && accesses(*later, shared_place)) return true;
    derived.insert(later);
  }
  return false;
}

// Through an atomic, a volatile access or a fence, a thread may learn of another block's writes.
Accesses accesses_of(Instruction& instruction, bool skips_staged_loads) {
  if (callee_name(&instruction).ends_with("_fence")) return any_write | adjacent_write;
  if (!accesses(instruction, global_place)) return 0;
  if (!isa<LoadInst>(instruction) || !cast<LoadInst>(instruction).isSimple()) return any_write | adjacent_write;
  return skips_staged_loads && is_staged(instruction) ? 0 : any_read;
}

DenseMap<Instruction*, Accesses> accesses_around_barriers(Function& kernel, bool before, bool skips_staged_loads) {
  std::vector<BasicBlock*> order(po_begin(&kernel), po_end(&kernel));
  if (before) std::ranges::reverse(order);
  DenseMap<BasicBlock*, Accesses> through;
  DenseMap<Instruction*, Accesses> result;
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : order) {
      Accesses seen = 0;
      const auto join = [&](BasicBlock* neighbour) { seen |= through.lookup(neighbour); };
      const auto pass = [&](Instruction& instruction) {
        seen |= accesses_of(instruction, skips_staged_loads);
        if (callee_name(&instruction) == barrier_name)
          result[&instruction] = std::exchange(seen, seen & ~adjacent_write);
      };
      if (before) {
        for_each(predecessors(block), join);
        for_each(*block, pass);
      } else {
        for_each(successors(block), join);
        for_each(reverse(*block), pass);
      }
      changed |= std::exchange(through[block], seen) != seen;
    }
  }
  return result;
}

}  // namespace

void narrow_barriers(Function& kernel, const Target& target) {
  const std::vector<CallInst*> barriers = calls_to(kernel, barrier_name);
  if (barriers.empty()) return;
  // Vulkan's memory model knows nothing of dependencies, so only hardware that we have run on gets that rule.
  const auto before = accesses_around_barriers(kernel, true, target.has("exit"));
  const auto after = accesses_around_barriers(kernel, false, false);
  for (CallInst* barrier : barriers) {
    const bool follows_write = (before.lookup(barrier) & adjacent_write) != 0 && after.lookup(barrier) != 0;
    const bool precedes_write =
        (before.lookup(barrier) & any_read) != 0 && (after.lookup(barrier) & adjacent_write) != 0;
    if (follows_write || precedes_write) continue;
    Builder builder(barrier);
    replace(barrier, call(builder, shared_barrier_name, builder.getVoidTy()));
  }
}

}  // namespace pk::compiler

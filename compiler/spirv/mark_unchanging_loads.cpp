// load p[i]   ->   load p[i], !invariant.load     where p is `__restrict__`, and the kernel only reads through it
//
// A driver sees plain addresses, so it would keep each load behind the stores that come before it.
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/restricted_arguments.hpp"
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool is_only_read(Instruction& start) {
  SetVector<Value*> pointers;
  pointers.insert(&start);
  for (size_t index = 0; index < pointers.size(); ++index) {
    for (User* user : pointers[index]->users()) {
      const auto* load = dyn_cast<LoadInst>(user);
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        pointers.insert(user);
      } else if (load != nullptr ? !load->isSimple() : !isa<ICmpInst>(user)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

void mark_unchanging_loads(Function& kernel) {
  const std::vector<LoadInst*> loads = all<LoadInst>(kernel);
  SmallPtrSet<const Value*, 8> unchanging;
  for (LoadInst* load : loads) {
    if (load->hasMetadata(restricted_argument) && load->getType()->isPointerTy() && is_only_read(*load))
      unchanging.insert(load);
  }
  if (unchanging.empty()) return;
  for (LoadInst* load : loads) {
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(load->getPointerOperand(), objects);
    if (all_of(objects, [&](const Value* object) { return unchanging.contains(object); }))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
  }
}

}  // namespace pk::compiler

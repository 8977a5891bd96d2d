// In an array of words, a byte is read by shifting, and written by reading its word first.
#include "compiler/spirv/separate_locals.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The bytes of the narrowest access up to a word, or 0 if some pointer may lead elsewhere too or is used for anything
// else.
uint64_t element_size(AllocaInst& local, SetVector<Value*>& pointers) {
  uint64_t size = 4;
  pointers.insert(&local);
  for (size_t index = 0; index < pointers.size(); ++index) {
    for (const Use& use : pointers[index]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(user)) {
        if (pointers[index]->getType()->isPointerTy()) pointers.insert(user);
      } else if (isa<LoadInst, StoreInst>(user) && accessed_pointer(*user) == &use) {
        size = std::min<uint64_t>(size, accessed_type(*user)->getPrimitiveSizeInBits() / 8);
      } else if (use->getType()->isPointerTy()) {
        return 0;
      }
    }
  }
  const auto is_foreign = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) && !pointers.contains(operand);
  };
  return any_of(pointers, [&](Value* pointer) { return any_of(cast<User>(pointer)->operands(), is_foreign); }) ? 0
                                                                                                               : size;
}

}  // namespace

DenseMap<const Value*, unsigned> separate_locals(Function& kernel, std::vector<LocalArray>& arrays) {
  const std::vector<AllocaInst*> locals = all<AllocaInst>(kernel);
  DenseMap<const Value*, unsigned> owners;
  if (!kernel.hasFnAttribute(has_narrow_types)) return owners;
  uint64_t total = 0;
  for (const AllocaInst* local : locals) {
    const auto size = local->getAllocationSize(kernel.getDataLayout());
    if (!size) return owners;
    total += alignTo(*size, local->getAlign()) + local->getAlign().value();
  }
  // Scratch memory holds words alone.
  if (total > max_private_size) return owners;
  for (AllocaInst* local : locals) {
    SetVector<Value*> pointers;
    const uint64_t size = element_size(*local, pointers);
    if (size == 0 || size == 4) continue;
    for (const Value* pointer : pointers) owners[pointer] = arrays.size();
    const uint64_t length = divideCeil(local->getAllocationSize(kernel.getDataLayout())->getFixedValue(), size);
    arrays.push_back({IntegerType::get(kernel.getContext(), 8 * size), std::max<uint64_t>(length, 1)});
  }
  return owners;
}

}  // namespace pk::compiler

// @tile, @dynamic   ->   __pk_shared_base() + 256, __pk_shared_base() + __pk_static_shared_size()
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/failure.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t max_static_size = uint64_t{1} << 20;

struct Layout {
  DenseMap<const GlobalVariable*, uint64_t> offsets;
  uint64_t size = 0;
  Align end_alignment{dynamic_shared_alignment};

  void add(GlobalVariable& variable) {
    const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (bytes == 0) {
      end_alignment = std::max(end_alignment, variable.getAlign().valueOrOne());
    } else if (!offsets.contains(&variable)) {
      offsets[&variable] = alignTo(size, variable.getAlign().valueOrOne());
      size = offsets[&variable] + bytes;
    }
  }
};

void lower(Function& function, Layout& layout) {
  DenseMap<Value*, Value*> addresses;
  for (Instruction* instruction : all(function)) {
    for (Use& operand : instruction->operands()) {
      if (!is_shared(operand)) continue;
      auto* variable = cast<GlobalVariable>(operand);
      Value*& address = addresses[variable];
      if (address == nullptr) {
        layout.add(*variable);
        Builder builder(&function.getEntryBlock().front());
        const auto known = layout.offsets.find(variable);
        Value* offset = known != layout.offsets.end()
                            ? static_cast<Value*>(builder.getInt64(known->second))
                            : call_pure(builder, "__pk_static_shared_size", builder.getInt64Ty());
        address = builder.CreateInBoundsPtrAdd(call_pure(builder, "__pk_shared_base", builder.getPtrTy()), offset);
      }
      operand.set(address);
    }
  }
}

}  // namespace

void lay_out_shared_memory(Program& program) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : program.module->globals()) {
    if (is_shared(&variable)) variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(variables);
  // What a function that was not inlined uses has one place in all kernels.
  Layout common;
  for (Function& function : *program.module) {
    if (function.hasLocalLinkage()) lower(function, common);
  }
  for (format::Kernel& kernel : program.image.kernels) {
    Layout layout = common;
    lower(program.function(kernel), layout);
    if (layout.size > max_static_size) {
      fail("error: " + kernel.names.front() + " declares " + Twine(layout.size) +
           " bytes of shared memory, more than any device has");
    }
    kernel.static_shared_size = alignTo(layout.size, layout.end_alignment);
  }
  for (Constant* variable : variables) {
    variable->removeDeadConstantUsers();
    if (!variable->use_empty()) fail("error: a variable's initial value holds the address of a __shared__ variable");
    cast<GlobalVariable>(variable)->eraseFromParent();
  }
}

}  // namespace pk::compiler

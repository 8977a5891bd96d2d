// atomicMax(parameter + i, x)   ->   is a device buffer(parameter) ? one instruction : a compare-and-swap loop
//
// PCIe has only integer addition, exchange and compare-and-swap. Before gfx942 and gfx12, any other
// update of the host's memory does nothing, so LLVM writes a loop unless it is told that the memory
// is the device's own. Only the launch knows that.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <polykern/detail/messages.h>

#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/targets/native.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::Scope;
using Operation = AtomicRMWInst::BinOp;

bool depends_on_memory(const AtomicRMWInst& update, const Target& target) {
  const AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(target.architecture);
  if (version.Major >= 12 || (version.Major == 9 && version.Minor >= 4)) return false;
  if (update.getDataLayout().getTypeSizeInBits(update.getType()) < 32 || scope_of(update) == Scope::system)
    return false;
  if (update.getOperation() == Operation::FAdd)
    return target.architecture == "gfx90a" ||
           (update.getType()->isFloatTy() && (version.Major == 11 || target.architecture == "gfx908"));
  return !is_contained({Operation::Add, Operation::Xchg}, update.getOperation());
}

// A bit for each of the kernel's parameters that it may point into; none for the module's variables.
// Nothing if it may point anywhere else.
std::optional<uint64_t> parameters_behind(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  uint64_t parameters = 0;
  for (const Value* object : objects) {
    if (isa<GlobalVariable>(object)) continue;
    // A slice's start.
    const auto* load = dyn_cast<LoadInst>(object);
    const auto* parameter = dyn_cast<Argument>(load != nullptr ? load->getPointerOperand() : object);
    if (parameter == nullptr || parameter->getParent()->hasLocalLinkage() || parameter->getArgNo() >= 64 ||
        parameter->hasByRefAttr() != (load != nullptr))
      return std::nullopt;
    parameters |= uint64_t{1} << parameter->getArgNo();
  }
  return parameters;
}

// NVIDIA's atomic addition flushes denormals too.
void allow_instruction(Instruction& update) {
  for (const StringRef promise :
       {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory", "amdgpu.ignore.denormal.mode"})
    update.setMetadata(promise, MDNode::get(update.getContext(), {}));
}

void choose_at_launch(AtomicRMWInst& update, uint64_t parameters) {
  Builder builder(&update);
  Value* buffers = call_pure(builder, "__pk_launch_field", builder.getInt64Ty(),
                             builder.getInt32(static_cast<unsigned>(detail::LaunchField::device_buffers)));
  Instruction* on_device = nullptr;
  Instruction* elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(
      builder.CreateICmpEQ(builder.CreateAnd(buffers, parameters), builder.getInt64(parameters)), update.getIterator(),
      &on_device, &elsewhere);
  Instruction* direct = Builder(on_device).Insert(update.clone());
  allow_instruction(*direct);
  PHINode* old = Builder(&update).CreatePHI(update.getType(), 2);
  old->addIncoming(direct, on_device->getParent());
  old->addIncoming(Builder(elsewhere).Insert(update.clone()), elsewhere->getParent());
  replace(&update, old);
  if (old->use_empty()) old->eraseFromParent();
}

}  // namespace

void lower_amdgpu_atomics(Function& function, const Target& target) {
  for (AtomicRMWInst* update : all<AtomicRMWInst>(function)) {
    if (update->getOperation() == Operation::Sub) {
      update->setOperation(Operation::Add);
      update->setOperand(1, Builder(update).CreateNeg(update->getValOperand()));
    }
    const auto parameters =
        depends_on_memory(*update, target) ? parameters_behind(update->getPointerOperand()) : std::nullopt;
    if (parameters == 0) {
      allow_instruction(*update);
    } else if (parameters) {
      choose_at_launch(*update, *parameters);
    }
  }
  for (Instruction& access : instructions(function)) {
    if (!access.isAtomic() || scope_of(access) == Scope::system) continue;
    setAtomicSyncScopeID(&access, function.getContext().getOrInsertSyncScopeID(
                                      scope_of(access) == Scope::block ? "workgroup" : "agent"));
  }
}

}  // namespace pk::compiler

// kernel(t) { ... way(t) ... way(t) ... }   ->   kernel(t) { if (way(t) == 0) { ... 0 ... 0 ... }
//                                                            else if (way(t) == 1) { ... 1 ... 1 ... }
//                                                            else { ... way(t) ... way(t) ... } }
//
// Each texture fetch chooses among two short ways and a call. In a copy of the kernel that has chosen at its start,
// fetches are straight code: they share their arithmetic, their loads overlap, and the CPU vectorises them.
#include "compiler/passes/texture_ways.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral way_name = "__pk_texture_way";
constexpr unsigned short_way_count = 2;

// In instructions before optimisation. Copies of a larger kernel would cost seconds.
constexpr unsigned max_copied_size = 30'000;

Value* wanted_tag(const CallInst& choice, unsigned way) { return choice.getArgOperand(2 + way); }

Value* suits(Builder& builder, const CallInst& choice, Value* object, unsigned way) {
  Value* tag = builder.CreateAnd(builder.CreateTrunc(object, builder.getInt32Ty()), choice.getArgOperand(1));
  return builder.CreateICmpEQ(tag, wanted_tag(choice, way));
}

bool is_only_read(const Value& pointer) {
  return all_of(pointer.uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GEPOperator, AddrSpaceCastOperator>(user)) return is_only_read(*user);
    return isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1);
  });
}

// Null unless the object is a parameter, a part of one, or in a variable that only the host writes.
Value* object_at_start(Builder& builder, Value* object) {
  if (isa<Argument>(object)) return object;
  auto* load = dyn_cast<LoadInst>(object);
  if (load == nullptr || !load->isSimple()) return nullptr;
  APInt offset(64, 0);
  Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true);
  const auto* parameter = dyn_cast<Argument>(base);
  const auto* variable = dyn_cast<GlobalVariable>(base);
  const bool is_given =
      parameter != nullptr ? parameter->hasByValAttr() : variable != nullptr && variable->isExternallyInitialized();
  if (!is_given || !is_only_read(*base)) return nullptr;
  Value* place = builder.CreatePtrAdd(builder.CreateAddrSpaceCast(base, builder.getPtrTy()), builder.getInt(offset));
  return builder.CreateAlignedLoad(load->getType(), place, load->getAlign());
}

void copy_for_short_ways(Function& kernel) {
  BasicBlock& entry = kernel.getEntryBlock();
  Builder builder(&*entry.getFirstNonPHIOrDbgOrAlloca());
  std::vector<std::pair<CallInst*, Value*>> known;
  for (CallInst* choice : calls_to(kernel, way_name)) {
    if (Value* object = object_at_start(builder, choice->getArgOperand(0))) known.emplace_back(choice, object);
  }
  if (known.empty()) return;

  BasicBlock* body = entry.splitBasicBlock(builder.GetInsertPoint());
  for (AllocaInst* local : all<AllocaInst>(kernel)) {
    if (local->getParent() == body && isa<Constant>(local->getArraySize())) local->moveBefore(entry.begin());
  }
  const std::vector<BasicBlock*> originals = [&] {
    const auto blocks = make_pointer_range(drop_begin(kernel));
    return std::vector(blocks.begin(), blocks.end());
  }();
  builder.SetInsertPoint(entry.getTerminator());
  SwitchInst* start = builder.CreateSwitch(builder.getInt32(short_way_count), body);
  entry.getTerminator()->eraseFromParent();
  builder.SetInsertPoint(start);

  for (unsigned way = 0; way < short_way_count; ++way) {
    // A fetch that lacks this way asks for the tag of the first.
    const auto has_way = [&](const auto& site) { return wanted_tag(*site.first, way) != wanted_tag(*site.first, 0); };
    if (way > 0 && none_of(known, has_way)) continue;
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : originals)
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", &kernel));
    remapInstructionsInBlocks(blocks, copies);
    Value* all_suit = builder.getTrue();
    for (const auto& site : known) {
      all_suit = builder.CreateAnd(suits(builder, *site.first, site.second, way), all_suit);
      replace(cast<Instruction>(copies[site.first]), builder.getInt32(has_way(site) ? way : 0));
    }
    start->setCondition(builder.CreateSelect(all_suit, builder.getInt32(way), start->getCondition()));
    start->addCase(builder.getInt32(way), cast<BasicBlock>(copies[body]));
  }
}

}  // namespace

void choose_texture_ways(Program& program, const Machine& machine) {
  Module& module = *program.module;
  if (module.getFunction(way_name) == nullptr) return;
  if (!program.is_debug()) {
    inline_users_of(module, [](const GlobalObject& object) { return object.getName() == way_name; });
    machine.run(module, "always-inline,function(sroa),globaldce");
    for (const format::Kernel& kernel : program.image.kernels) {
      Function& function = program.function(kernel);
      if (function.getInstructionCount() <= max_copied_size) copy_for_short_ways(function);
    }
  }
  SetVector<Function*> changed;
  for (CallInst* choice : calls_to(module, way_name)) {
    changed.insert(choice->getFunction());
    Builder builder(choice);
    Value* result = builder.getInt32(short_way_count);
    for (unsigned way = short_way_count; way-- > 0;) {
      result =
          builder.CreateSelect(suits(builder, *choice, choice->getArgOperand(0), way), builder.getInt32(way), result);
    }
    replace(choice, result);
  }
  // Later passes go by the number of calls and instructions, so the ways that are not taken go now.
  if (program.is_debug()) return;
  for (Function* function : changed) machine.run(*function, "sccp,simplifycfg,early-cse");
}

}  // namespace pk::compiler

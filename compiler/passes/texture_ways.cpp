// kernel(t) { ... way(t) ... way(t) ... }   ->   kernel(t) { if (t is plain and nearest) { ... plain_nearest ... }
//                                                            else if (t is plain and linear) { ... plain_linear ... }
//                                                            ...
//                                                            else { ... way(t) ... way(t) ... } }
//
// Each texture fetch chooses among short ways and a call. In a copy of the kernel that has chosen at its start,
// fetches are straight code: they share their arithmetic, their loads overlap, and the CPU vectorises them.
#include "compiler/passes/texture_ways.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <polykern/detail/texture_descriptor.h>

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::TextureWay;
namespace texture_tag = detail::texture_tag;

constexpr StringLiteral way_name = "__pk_texture_way";
constexpr StringLiteral fetch_section = "__pk_fetch";

// In instructions before optimisation, with what the fetches will add. Copies of a larger kernel would cost seconds.
constexpr uint64_t max_copied_size = 10'000;

struct ShortWay {
  TextureWay way;
  unsigned bits;  // of the tag
  unsigned size;  // of a fetch, roughly
};

// The fastest that suits comes first.
constexpr std::array<ShortWay, 4> short_ways{{{TextureWay::plain_nearest, texture_tag::plain, 15},
                                              {TextureWay::plain_linear, texture_tag::plain | texture_tag::linear, 70},
                                              {TextureWay::nearest, 0, 70},
                                              {TextureWay::linear, texture_tag::linear, 150}}};

Constant* number(Builder& builder, TextureWay way) { return builder.getInt32(static_cast<unsigned>(way)); }
unsigned choices_of(const CallInst& choice) { return constant_argument(choice, 2); }

// What a fetch takes for `wanted`, where it can't tell that from another way.
const ShortWay& taken_by(unsigned choices, const ShortWay& wanted) {
  return *find_if(short_ways, [&](const ShortWay& way) { return (way.bits & choices) == (wanted.bits & choices); });
}

// A way that is not plain takes plain textures too.
Value* suits(Builder& builder, const CallInst& choice, Value* object, const ShortWay& way) {
  const unsigned tested = choices_of(choice) & (texture_tag::linear | way.bits);
  const unsigned mask = (texture_tag::all & ~(texture_tag::plain | texture_tag::linear)) | tested;
  return builder.CreateICmpEQ(builder.CreateAnd(builder.CreateTrunc(object, builder.getInt32Ty()), mask),
                              builder.getInt32(constant_argument(choice, 1) | (way.bits & tested)));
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
  unsigned choices = 0;
  const uint64_t size = kernel.getInstructionCount();
  for (CallInst* choice : calls_to(kernel, way_name)) {
    if (Value* object = object_at_start(builder, choice->getArgOperand(0))) {
      known.emplace_back(choice, object);
      choices |= choices_of(*choice);
    }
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
  Instruction* otherwise = entry.getTerminator();
  for (const ShortWay& way : short_ways) {
    if (&taken_by(choices, way) != &way || size + known.size() * way.size > max_copied_size) continue;
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : originals)
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", &kernel));
    remapInstructionsInBlocks(blocks, copies);
    builder.SetInsertPoint(otherwise);
    Value* all_suit = builder.getTrue();
    for (const auto& [choice, object] : known) {
      all_suit = builder.CreateAnd(suits(builder, *choice, object, way), all_suit);
      replace(cast<Instruction>(copies[choice]), number(builder, taken_by(choices_of(*choice), way).way));
    }
    BasicBlock* test = otherwise->getParent();
    BasicBlock* rest = test->splitBasicBlock(otherwise);
    ReplaceInstWithInst(test->getTerminator(), BranchInst::Create(cast<BasicBlock>(copies[body]), rest, all_suit));
  }
}

bool is_fetch(const GlobalObject* object) { return object->getSection() == fetch_section; }

// NVIDIA's assembler would take as many registers as the slowest way can use. A light kernel needs few with hardware's
// fetches, so it counts on many threads to hide their latency, and may be launched with 1024 threads of 64 registers.
void limit_registers(Function& root, const format::Kernel& kernel) {
  constexpr int64_t size_of_choice = 30, max_tiny_size = 200, max_light_size = 2000, max_tiny_locals = 16,
                    max_light_locals = 128;
  if (kernel.max_block_threads != 0 || root.hasFnAttribute("nvvm.maxnreg")) return;
  SetVector<GlobalObject*> own = reachable(root);
  const SmallVector<GlobalObject*> fetches = filter_to_vector(own, is_fetch);
  if (fetches.empty()) return;
  for (GlobalObject* fetch : fetches) own.set_subtract(reachable(*fetch));
  int64_t size = 0, locals = 0;
  for (GlobalObject* object : own) {
    auto* function = dyn_cast<Function>(object);
    if (function == nullptr) continue;
    size += function->getInstructionCount() - size_of_choice * std::ssize(calls_to(*function, way_name));
    for (const AllocaInst* local : all<AllocaInst>(*function)) {
      locals += static_cast<int64_t>(local->getAllocationSize(root.getDataLayout()).value_or(TypeSize::getZero()));
    }
  }
  if (size > max_light_size || locals > max_light_locals) return;
  root.addFnAttr("nvvm.maxnreg", size <= max_tiny_size && locals <= max_tiny_locals ? "32" : "64");
}

// Where each fetch chooses for itself, only the plain ways are worth their code.
void choose_in_place(CallInst& choice) {
  Builder builder(&choice);
  Value* result = number(builder, TextureWay::general);
  for (const ShortWay& way : short_ways) {
    if ((way.bits & texture_tag::plain) == 0 || &taken_by(choices_of(choice), way) != &way) continue;
    result =
        builder.CreateSelect(suits(builder, choice, choice.getArgOperand(0), way), number(builder, way.way), result);
  }
  replace(&choice, result);
}

}  // namespace

void choose_texture_ways(Program& program, const Machine& machine) {
  Module& module = *program.module;
  if (none_of(make_pointer_range(module), is_fetch)) return;
  if (!program.is_debug()) {
    inline_users_of(module, [](const GlobalObject& object) { return object.getName() == way_name; });
    machine.run(module, "always-inline,function(sroa),globaldce");
    for (const format::Kernel& kernel : program.image.kernels) {
      Function& function = program.function(kernel);
      if (program.target.backend == Backend::cuda) limit_registers(function, kernel);
      copy_for_short_ways(function);
    }
  }
  SetVector<Function*> changed;
  for (CallInst* choice : calls_to(module, way_name)) {
    changed.insert(choice->getFunction());
    choose_in_place(*choice);
  }
  // Later passes go by the number of calls and instructions, so what is not needed goes now.
  if (!program.is_debug()) {
    for (Function* function : changed) machine.run(*function, "sccp,simplifycfg");
  }
  for (Function& function : module) {
    if (!is_fetch(&function)) continue;
    function.setSection("");
    if (function.hasFnAttribute(Attribute::NoInline)) continue;
    function.addFnAttr(Attribute::AlwaysInline);
    if (!function.use_empty()) machine.run(function, "early-cse,simplifycfg,adce");
  }
}

}  // namespace pk::compiler

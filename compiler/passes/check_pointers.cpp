// x[i] = 1   ->   if (&x[i] is outside the object that x points into) fault; x[i] = 1
//
// A pointer's bounds are those of the value that it was derived from: a variable's own, or what the
// launch's table of extents says of a parameter or a loaded pointer.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <polykern/detail/messages.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

class Checker {
 public:
  // `kernel` is null for a function that was not inlined.
  Checker(Function& function, const format::Kernel* kernel)
      : function_(function), kernel_(kernel), layout_(function.getDataLayout()) {}

  void run() {
    for (Instruction* instruction : all(function_)) {
      // Or LLVM would take each check to hold.
      if (auto* offset = dyn_cast<GetElementPtrInst>(instruction)) offset->setNoWrapFlags(GEPNoWrapFlags::none());
      if (auto* load = dyn_cast<LoadInst>(instruction)) {
        check(*load, "read", load->getPointerOperand(), size_of(load->getType()));
      } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
        check(*store, "write", store->getPointerOperand(), size_of(store->getValueOperand()->getType()));
      } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        check(*instruction, "write", instruction->getOperand(0), size_of(instruction->getOperand(1)->getType()));
      } else if (auto* block = dyn_cast<MemIntrinsic>(instruction)) {
        if (auto* copy = dyn_cast<MemTransferInst>(block))
          check(*copy, "read", copy->getRawSource(), copy->getLength());
        check(*block, "write", block->getRawDest(), block->getLength());
      }
    }
  }

 private:
  struct Bounds {
    Value* start;
    Value* size;
  };

  Constant* number(uint64_t value) const { return ConstantInt::get(Type::getInt64Ty(function_.getContext()), value); }
  Constant* size_of(Type* type) const { return number(layout_.getTypeStoreSize(type)); }

  static Value* address_of(Builder& builder, Value* pointer) {
    return builder.CreatePtrToInt(builder.CreatePointerBitCastOrAddrSpaceCast(pointer, builder.getPtrTy()),
                                  builder.getInt64Ty());
  }

  std::optional<uint64_t> fixed_size(const Value* object) const {
    if (const auto* local = dyn_cast<AllocaInst>(object)) return local->getAllocationSize(layout_);
    if (const auto* variable = dyn_cast<GlobalVariable>(object); variable != nullptr && !variable->isDeclaration())
      return layout_.getTypeAllocSize(variable->getValueType());
    if (const auto* parameter = dyn_cast<Argument>(object); parameter != nullptr && parameter->hasByValAttr())
      return layout_.getTypeAllocSize(parameter->getParamByValType());
    return std::nullopt;
  }

  Bounds bounds_of_object(Value* object) {
    auto* instruction = dyn_cast<Instruction>(object);
    Builder builder(instruction != nullptr ? &**instruction->getInsertionPointAfterDef()
                                           : &function_.getEntryBlock().front());
    Value* address = address_of(builder, object);
    if (const auto size = fixed_size(object)) return {address, number(*size)};
    Type* word = builder.getInt64Ty();
    if (is_shared(object)) return {address, call(builder, "__pk_checked_shared_size", word)};
    Value* is_parameter = builder.getInt1(kernel_ != nullptr && isa<Argument>(object));
    Value* start = call(builder, "__pk_extent_start", word, {address, is_parameter});
    return {start, builder.CreateSub(call(builder, "__pk_extent_end", word, {address, is_parameter}), start)};
  }

  Bounds bounds_of(Value* pointer) {
    if (const auto known = bounds_.find(pointer); known != bounds_.end()) return known->second;
    Bounds bounds{};
    if (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
      bounds = bounds_of(cast<User>(pointer)->getOperand(0));
    } else if (auto* choice = dyn_cast<SelectInst>(pointer)) {
      const Bounds first = bounds_of(choice->getTrueValue());
      const Bounds second = bounds_of(choice->getFalseValue());
      Builder builder(choice);
      bounds = {builder.CreateSelect(choice->getCondition(), first.start, second.start),
                builder.CreateSelect(choice->getCondition(), first.size, second.size)};
    } else if (auto* phi = dyn_cast<PHINode>(pointer)) {
      Builder builder(phi);
      PHINode* start = builder.CreatePHI(builder.getInt64Ty(), 0);
      PHINode* size = builder.CreatePHI(builder.getInt64Ty(), 0);
      bounds_[pointer] = bounds = {start, size};
      for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        const Bounds incoming = bounds_of(value);
        start->addIncoming(incoming.start, block);
        size->addIncoming(incoming.size, block);
      }
    } else {
      bounds = bounds_of_object(pointer);
    }
    return bounds_[pointer] = bounds;
  }

  std::string describe(Value* pointer) const {
    const Value* object = getUnderlyingObject(pointer, /*MaxLookup=*/0);
    if (isa<AllocaInst>(object)) return "a local variable";
    if (const auto* variable = dyn_cast<GlobalVariable>(object); variable != nullptr) {
      if (variable->isDeclaration()) return "dynamic shared memory";
      const std::string name = demangle(variable->getName());
      return variable->hasPrivateLinkage() ? "a constant" : "`" + name.substr(name.find_last_of(':') + 1) + "`";
    }
    const auto* parameter = dyn_cast<Argument>(object);
    if (kernel_ == nullptr || parameter == nullptr || parameter->getArgNo() >= kernel_->parameters.size())
      return "a pointer's object";
    return "`" + kernel_->parameters[parameter->getArgNo()].name + "`";
  }

  bool is_plainly_inside(Value* pointer, Value* length) const {
    APInt offset(layout_.getIndexTypeSizeInBits(pointer->getType()), 0);
    const auto size = fixed_size(pointer->stripAndAccumulateConstantOffsets(layout_, offset, true));
    const auto* bytes = dyn_cast<ConstantInt>(length);
    return size && bytes != nullptr && offset.ule(*size) && bytes->getZExtValue() <= *size - offset.getZExtValue();
  }

  void check(Instruction& access, StringRef action, Value* pointer, Value* length) {
    if (is_plainly_inside(pointer, length)) return;
    const auto [start, size] = bounds_of(pointer);
    Builder builder(&access);
    length = builder.CreateZExtOrTrunc(length, builder.getInt64Ty());
    Value* offset = builder.CreateSub(address_of(builder, pointer), start);
    Value* room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, size, offset);
    Builder failing(SplitBlockAndInsertIfThen(builder.CreateICmpUGT(length, room), &access, /*Unreachable=*/true));
    failing.SetCurrentDebugLocation(access.getDebugLoc());
    call(failing, "__pk_fault", failing.getVoidTy(),
         {failing.getInt32(static_cast<unsigned>(detail::FaultKind::access)),
          failing.CreateGlobalString((action + " outside " + describe(pointer)).str()), offset, length, size});
  }

  Function& function_;
  const format::Kernel* kernel_;
  const DataLayout& layout_;
  DenseMap<Value*, Bounds> bounds_;
};

}  // namespace

void check_pointers(Program& program, const Machine& machine) {
  Module& module = *program.module;
  // A function can't tell the bounds of its caller's variables.
  inline_users_of(module, [](const GlobalObject&) { return true; });
  machine.run(module, "always-inline,function(sroa,unreachableblockelim),globaldce");
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto kernel =
        find_if(program.image.kernels, [&](const format::Kernel& other) { return other.symbol == function.getName(); });
    Checker(function, kernel != program.image.kernels.end() ? &*kernel : nullptr).run();
  }
}

}  // namespace pk::compiler

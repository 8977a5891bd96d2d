// Pointers become integers, and each access names its kind of memory (see spirv.hpp).
//
// A pointer that is known to be shared, private or into the arguments is a 32-bit offset. Any other
// is a 64-bit device address, or such an offset under a tag that no device address has. An access
// through a pointer of several kinds branches on the tag.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/spirv/pointer_spaces.hpp"
#include "compiler/spirv/separate_locals.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool is_narrow(Spaces spaces) { return spaces != in_global && has_single_bit(spaces); }

// A pointer as its root plus constant + sum(index * scale).
struct Offsets {
  Value* root;
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant{64, 0};
};

class Lowering {
 public:
  Lowering(Function& kernel, const PointerSpaces& spaces)
      : kernel_(kernel), spaces_(spaces), builder_(kernel.getContext()) {}

  MemoryPlan run() {
    owners_ = separate_locals(kernel_, plan_.local_arrays);
    std::vector<Instruction*> originals;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_))
      append_range(originals, make_pointer_range(*block));
    builder_.SetInsertPoint(originals.front());
    Argument* arguments = kernel_.getArg(0);
    addresses_[arguments] = is_narrow(spaces_.of(arguments))
                                ? static_cast<Value*>(builder_.getInt32(0))
                                : call_pure(builder_, arguments_address, builder_.getInt64Ty());

    std::vector<Instruction*> replaced;
    for (Instruction* original : originals) {
      builder_.SetInsertPoint(original);
      if (original->getType()->isPointerTy()) {
        Value* address = lower_pointer(*original);
        addresses_[original] = address;
      } else if (Value* value = lower_use(*original)) {
        if (!original->getType()->isVoidTy()) original->replaceAllUsesWith(value);
      } else {
        continue;
      }
      replaced.push_back(original);
    }
    for (Instruction* original : replaced) {
      if (auto* phi = dyn_cast<PHINode>(original)) connect(*phi);
    }
    for (Instruction* original : replaced) original->dropAllReferences();
    for (Instruction* original : replaced) original->eraseFromParent();
    return plan_;
  }

 private:
  IntegerType* type_for(Spaces spaces) { return builder_.getIntNTy(is_narrow(spaces) ? 32 : 64); }

  Value* add(Value* left, Value* right) {
    const auto is_zero = [](Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); };
    return is_zero(left) ? right : is_zero(right) ? left : builder_.CreateAdd(left, right);
  }

  Value* scaled(Value* index, const APInt& scale, IntegerType* type) {
    // A sign or zero extension of a 32-bit index is undone by the truncation.
    const bool is_extended = isa<SExtInst, ZExtInst>(index) && cast<CastInst>(index)->getSrcTy() == type;
    index = is_extended ? cast<CastInst>(index)->getOperand(0) : builder_.CreateSExtOrTrunc(index, type);
    return scale.isOne() ? index : builder_.CreateMul(index, builder_.getInt(scale.trunc(type->getBitWidth())));
  }

  Value* constant_address(Constant* pointer) {
    APInt offset(64, 0);
    const Value* base = pointer->stripAndAccumulateConstantOffsets(kernel_.getDataLayout(), offset, true);
    if (Operator::getOpcode(base) == Instruction::IntToPtr)
      offset += cast<ConstantInt>(cast<Operator>(base)->getOperand(0))->getValue().zextOrTrunc(64);
    return builder_.getInt(offset);
  }

  // In the form that pointers into `spaces` have.
  Value* address(Value* pointer, Spaces spaces) {
    if (isa<UndefValue>(pointer)) return UndefValue::get(type_for(spaces));
    Value* own = isa<Constant>(pointer) ? constant_address(cast<Constant>(pointer)) : addresses_.at(pointer);
    if (own->getType() == type_for(spaces) || is_narrow(spaces)) return builder_.CreateTrunc(own, type_for(spaces));
    const uint64_t start = tag_of(spaces_.of(pointer)) << tag_shift | uint64_t{1} << 32;
    return builder_.CreateAdd(builder_.CreateSExt(own, builder_.getInt64Ty()), builder_.getInt64(start));
  }

  Value* allocate(AllocaInst& local) {
    if (owners_.contains(&local)) return builder_.getInt32(0);
    const auto size = local.getAllocationSize(kernel_.getDataLayout());
    if (!size) fail_at(local, "an array's length must be a constant in SPIR-V (vulkan and level_zero)");
    const uint64_t offset = alignTo(plan_.private_size, std::max(local.getAlign(), Align(4)));
    plan_.private_size = alignTo(offset + *size, 4);
    return builder_.getInt32(offset);
  }

  Value* lower_pointer(Instruction& pointer) {
    const Spaces spaces = spaces_.of(&pointer);
    IntegerType* type = type_for(spaces);
    if (auto* local = dyn_cast<AllocaInst>(&pointer)) return allocate(*local);
    if (callee_name(&pointer) == "__pk_shared_base") return builder_.getInt32(0);
    if (isa<PHINode>(pointer)) return builder_.CreatePHI(type, 0);
    if (isa<IntToPtrInst>(pointer)) return builder_.CreateZExtOrTrunc(pointer.getOperand(0), type);
    if (isa<AddrSpaceCastInst, FreezeInst>(pointer)) return address(pointer.getOperand(0), spaces);
    if (isa<SelectInst>(pointer)) {
      return builder_.CreateSelect(pointer.getOperand(0), address(pointer.getOperand(1), spaces),
                                   address(pointer.getOperand(2), spaces));
    }
    if (!isa<GetElementPtrInst>(pointer))
      fail_at(pointer, "`" + callee_name(&pointer) + "` can't be expressed in SPIR-V");
    Offsets offsets{pointer.getOperand(0)};
    cast<GetElementPtrInst>(pointer).collectOffset(kernel_.getDataLayout(), 64, offsets.terms, offsets.constant);
    Value* sum = address(offsets.root, spaces);
    for (const auto& [index, scale] : offsets.terms) sum = add(sum, scaled(index, scale, type));
    return add(sum, builder_.getInt(offsets.constant.trunc(type->getBitWidth())));
  }

  void connect(PHINode& phi) {
    for (const auto& [incoming, block] : zip(phi.incoming_values(), phi.blocks())) {
      builder_.SetInsertPoint(block->getTerminator());
      auto* lowered = cast<PHINode>(addresses_.at(&phi));
      const int known = lowered->getBasicBlockIndex(block);
      lowered->addIncoming(known >= 0 ? lowered->getIncomingValue(known) : address(incoming, spaces_.of(&phi)), block);
    }
  }

  // Null if it has no use for a pointer.
  Value* lower_use(Instruction& user) {
    if (isa<PtrToIntInst, PtrToAddrInst>(user))
      return builder_.CreateZExtOrTrunc(address(user.getOperand(0), in_global), user.getType());
    if (auto* test = dyn_cast<ICmpInst>(&user); test != nullptr && test->getOperand(0)->getType()->isPointerTy()) {
      const Spaces spaces = spaces_.of(test->getOperand(0)) | spaces_.of(test->getOperand(1));
      return builder_.CreateICmp(is_narrow(spaces) ? test->getSignedPredicate() : test->getPredicate(),
                                 address(test->getOperand(0), spaces), address(test->getOperand(1), spaces));
    }
    const Use* pointer = accessed_pointer(user);
    return pointer != nullptr ? access_any(user, *pointer, spaces_.of(*pointer)) : nullptr;
  }

  Value* access_any(Instruction& access, Value* pointer, Spaces spaces) {
    const Spaces last = bit_floor(spaces);
    if (spaces == last) return access_one(access, pointer, last);
    Value* tag = builder_.CreateLShr(address(pointer, in_global), tag_shift);
    Instruction* matches = nullptr;
    Instruction* differs = nullptr;
    Instruction* after = &*builder_.GetInsertPoint();
    SplitBlockAndInsertIfThenElse(builder_.CreateICmpEQ(tag, builder_.getInt64(tag_of(last))), after->getIterator(),
                                  &matches, &differs);
    builder_.SetInsertPoint(matches);
    Value* first = access_one(access, pointer, last);
    builder_.SetInsertPoint(differs);
    Value* second = access_any(access, pointer, spaces - last);
    builder_.SetInsertPoint(after);
    if (access.getType()->isVoidTy()) return first;
    PHINode* result = builder_.CreatePHI(access.getType(), 2);
    result->addIncoming(first, matches->getParent());
    result->addIncoming(second, differs->getParent());
    return result;
  }

  // Divides each term by itself where it can, so that the driver sees which accesses are neighbours.
  Value* index_of(Value* pointer, Spaces space, int64_t unit) {
    Offsets offsets{pointer};
    bool is_in_bounds = true;
    for (; isa<GetElementPtrInst>(offsets.root);
         offsets.root = cast<GetElementPtrInst>(offsets.root)->getPointerOperand()) {
      cast<GetElementPtrInst>(offsets.root)
          ->collectOffset(kernel_.getDataLayout(), 64, offsets.terms, offsets.constant);
      is_in_bounds &= cast<GetElementPtrInst>(offsets.root)->isInBounds();
    }
    // LLVM may split a small index into huge terms that cancel. Their bytes wrap around, so they must be added first.
    if (!is_in_bounds && any_of(offsets.terms, [&](const auto& term) { return term.second.srem(unit) != 0; })) {
      const int64_t whole = offsets.constant.isSignedIntN(24) ? offsets.constant.getSExtValue() / unit : 0;
      Value* moved = add(address(pointer, space), builder_.getInt32(-whole * unit));
      return add(builder_.CreateAShr(moved, Log2_64(unit)), builder_.getInt32(whole));
    }
    IntegerType* word = builder_.getInt32Ty();
    Value* bytes = address(offsets.root, space);
    if (auto* start = dyn_cast<ConstantInt>(bytes)) {
      offsets.constant += start->getValue().sext(64);
      bytes = builder_.getInt32(0);
    }
    Value* index = builder_.getInt32(0);
    for (const auto& [term, scale] : offsets.terms) {
      const bool divides = scale.srem(unit) == 0;
      Value*& sum = divides ? index : bytes;
      sum = add(sum, scaled(term, divides ? scale.sdiv(unit) : scale, word));
    }
    const int64_t rest = offsets.constant.getSExtValue() & (unit - 1);
    bytes = add(bytes, builder_.getInt32(rest));
    index = add(index, unit == 1 ? bytes : builder_.CreateAShr(bytes, Log2_64(unit)));
    return add(index, builder_.getInt((offsets.constant - rest).sdiv(unit).trunc(32)));
  }

  Value* place(StringRef kind, Value* position) { return call(builder_, kind, builder_.getPtrTy(), position); }

  // Lavapipe reads an address that all lanes agree on even in a branch that none takes, where it may be a tagged one.
  Value* global_address(const Instruction& access, Value* pointer) {
    Value* own = address(pointer, in_global);
    if (!isa<LoadInst>(access) || spaces_.of(pointer) == in_global) return own;
    Value* thread = call_pure(builder_, "__pk_thread_index", builder_.getInt32Ty(), builder_.getInt32(0));
    return builder_.CreateAdd(
        own, builder_.CreateZExt(builder_.CreateAnd(hide(builder_, builder_.getInt32(0)), thread), own->getType()));
  }

  // A part is a scalar, which may span several of the array's elements.
  Value* access_local(Instruction& access, Value* pointer, unsigned array) {
    Type* type = accessed_type(access);
    Type* element = plan_.local_arrays[array].element;
    const unsigned bits = element->getIntegerBitWidth();
    const unsigned count = type->getPrimitiveSizeInBits() / bits;
    Value* first = index_of(pointer, in_private, bits / 8);
    const auto place_of = [&](unsigned index) {
      return call(builder_, local_place, builder_.getPtrTy(),
                  {add(first, builder_.getInt32(index)), builder_.getInt32(array)});
    };
    auto* vector = dyn_cast<FixedVectorType>(type);
    const unsigned parts = vector != nullptr ? vector->getNumElements() : 1;
    Type* part_type = builder_.getIntNTy(count / parts * bits);
    Type* whole_type = parts > 1 ? vector : part_type;
    const bool stores = isa<StoreInst>(access);
    Value* whole = stores ? builder_.Insert(new BitCastInst(access.getOperand(0), whole_type))
                          : static_cast<Value*>(PoisonValue::get(whole_type));
    Value* last = nullptr;
    for (unsigned part = 0, index = 0; part < parts; ++part) {
      Value* value = !stores ? nullptr : parts > 1 ? builder_.CreateExtractElement(whole, part) : whole;
      for (unsigned shift = 0; shift < part_type->getIntegerBitWidth(); shift += bits, ++index) {
        if (stores) {
          last =
              builder_.CreateStore(builder_.CreateTrunc(builder_.CreateLShr(value, shift), element), place_of(index));
        } else {
          Value* piece = builder_.CreateZExt(builder_.CreateLoad(element, place_of(index)), part_type);
          value = shift == 0 ? piece : builder_.CreateOr(value, builder_.CreateShl(piece, shift));
        }
      }
      if (!stores) whole = parts > 1 ? builder_.CreateInsertElement(whole, value, part) : value;
    }
    return stores ? last : builder_.CreateBitCast(whole, type);
  }

  Value* access_one(Instruction& access, Value* pointer, Spaces space) {
    if (owners_.contains(pointer)) return access_local(access, pointer, owners_.at(pointer));
    Type* type = accessed_type(access);
    if (space == in_global || space == in_shared) {
      Instruction* copy = access.clone();
      const auto size = static_cast<int64_t>(kernel_.getDataLayout().getTypeStoreSize(type));
      accessed_pointer(*copy)->set(space == in_global ? place(global_place, global_address(access, pointer))
                                                      : place(shared_place, index_of(pointer, space, size)));
      return builder_.Insert(copy);
    }
    const Word word{space == in_private ? private_place : argument_place, index_of(pointer, space, 4),
                    type->getPrimitiveSizeInBits() < 32
                        ? builder_.CreateShl(builder_.CreateAnd(address(pointer, space), 3), 3)
                        : nullptr};
    if (isa<StoreInst>(access)) return write(word, access.getOperand(0));
    // No other thread can reach it, so an atomic is a plain update.
    Value* old = read(word, type);
    if (auto* update = dyn_cast<AtomicRMWInst>(&access))
      write(word, buildAtomicRMWValue(update->getOperation(), builder_, old, update->getValOperand()));
    if (isa<CallInst>(access))
      write(word, builder_.CreateSelect(builder_.CreateICmpEQ(old, access.getOperand(1)), access.getOperand(2), old));
    return old;
  }

  // A place in memory that is an array of 32-bit words.
  struct Word {
    StringRef kind;
    Value* index;
    Value* shift;  // for narrow values
  };

  // A larger value's pieces, as a vector that it can be cast to, with the words in each.
  std::pair<FixedVectorType*, unsigned> pieces_of(Type* type) {
    auto* vector = type->isVectorTy() ? cast<FixedVectorType>(type) : FixedVectorType::get(builder_.getInt32Ty(), 2);
    return {vector, vector->getScalarSizeInBits() / 32};
  }

  Value* read(Word word, Type* type) {
    if (type->getPrimitiveSizeInBits() <= 32) {
      Value* bits = builder_.CreateLoad(builder_.getInt32Ty(), place(word.kind, word.index));
      return builder_.CreateTruncOrBitCast(word.shift != nullptr ? builder_.CreateLShr(bits, word.shift) : bits, type);
    }
    const auto [vector, step] = pieces_of(type);
    Value* value = PoisonValue::get(vector);
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      value = builder_.CreateInsertElement(
          value, read({word.kind, add(word.index, builder_.getInt32(index * step))}, vector->getElementType()), index);
    }
    return builder_.CreateBitCast(value, type);
  }

  Value* write(Word word, Value* value) {
    const unsigned bits = value->getType()->getPrimitiveSizeInBits();
    if (bits <= 32) {
      value = builder_.CreateZExtOrBitCast(value, builder_.getInt32Ty());
      if (word.shift != nullptr) {
        Value* others = builder_.CreateNot(builder_.CreateShl(builder_.getInt32((1U << bits) - 1), word.shift));
        value = builder_.CreateOr(builder_.CreateAnd(read({word.kind, word.index}, value->getType()), others),
                                  builder_.CreateShl(value, word.shift));
      }
      return builder_.CreateStore(value, place(word.kind, word.index));
    }
    const auto [vector, step] = pieces_of(value->getType());
    Value* pieces = builder_.Insert(new BitCastInst(value, vector));
    Value* last = nullptr;
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      last = write({word.kind, add(word.index, builder_.getInt32(index * step))},
                   builder_.CreateExtractElement(pieces, index));
    }
    return last;
  }

  Function& kernel_;
  const PointerSpaces& spaces_;
  Builder builder_;
  DenseMap<Value*, Value*> addresses_;
  DenseMap<const Value*, unsigned> owners_;
  MemoryPlan plan_;
};

}  // namespace

MemoryPlan lower_pointers(Function& kernel, bool indirect_arguments) {
  const PointerSpaces spaces(kernel, indirect_arguments ? in_global : in_arguments);
  if (!indirect_arguments && spaces.arguments_need_an_address()) return lower_pointers(kernel, true);
  MemoryPlan plan = Lowering(kernel, spaces).run();
  plan.indirect_arguments = indirect_arguments;
  return plan;
}

}  // namespace pk::compiler

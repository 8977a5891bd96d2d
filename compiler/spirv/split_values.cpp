// Structs, arrays, vectors and integers of over 64 bits   ->   their scalar parts
// Loads and stores   ->   aligned ones of i8, i16, i32, i64, <2 x i32>, <4 x i32> and <2 x i64>
#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/spirv/spirv.hpp"
#include "compiler/spirv/wide_integers.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// A scalar within a larger value. Both numbers count bits.
struct Part {
  Type* type;
  uint64_t offset;
  uint64_t size;
};

using Parts = SmallVector<Part, 4>;
using Values = Limbs;

bool is_composite(const Type* type) {
  return type->isAggregateType() || type->isVectorTy() || (type->isIntegerTy() && type->getIntegerBitWidth() > 64);
}

class Splitter {
 public:
  explicit Splitter(Function& function) : layout_(function.getDataLayout()), builder_(function.getContext()) {
    std::vector<Instruction*> originals;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      append_range(originals, make_pointer_range(*block));
    std::erase_if(originals, [](Instruction* original) {
      return !isa<LoadInst, StoreInst>(original) && !is_composite(original->getType()) &&
             none_of(original->operands(), [](Value* operand) { return is_composite(operand->getType()); });
    });
    for (Instruction* original : originals) {
      builder_.SetInsertPoint(original);
      Values values = split(*original);
      if (is_composite(original->getType())) {
        values_[original] = std::move(values);
      } else if (!values.empty()) {
        original->replaceAllUsesWith(values.front());
      }
    }
    for (Instruction* original : originals) {
      if (auto* phi = dyn_cast<PHINode>(original)) connect(*phi);
    }
    for (Instruction* original : originals) original->dropAllReferences();
    for (Instruction* original : originals) original->eraseFromParent();
  }

 private:
  void add_parts(Type* type, uint64_t offset, Parts& parts) const {
    if (auto* record = dyn_cast<StructType>(type)) {
      for (const auto& [index, field] : enumerate(record->elements()))
        add_parts(field, offset + layout_.getStructLayout(record)->getElementOffsetInBits(index), parts);
    } else if (auto* array = dyn_cast<ArrayType>(type)) {
      for (uint64_t index = 0; index < array->getNumElements(); ++index) {
        add_parts(array->getElementType(), offset + index * layout_.getTypeAllocSizeInBits(array->getElementType()),
                  parts);
      }
    } else if (auto* vector = dyn_cast<FixedVectorType>(type)) {
      for (uint64_t index = 0; index < vector->getNumElements(); ++index) {
        add_parts(vector->getElementType(), offset + index * layout_.getTypeSizeInBits(vector->getElementType()),
                  parts);
      }
    } else if (is_composite(type)) {
      add_parts(Type::getInt64Ty(type->getContext()), offset, parts);
      add_parts(Type::getIntNTy(type->getContext(), type->getIntegerBitWidth() - 64), offset + 64, parts);
    } else {
      parts.push_back({type, offset, layout_.getTypeSizeInBits(type)});
    }
  }

  Parts parts_of(Type* type) const {
    Parts parts;
    add_parts(type, 0, parts);
    return parts;
  }

  Values values_of(Value* value) {
    if (!is_composite(value->getType())) return {value};
    auto* constant = dyn_cast<Constant>(value);
    if (constant == nullptr) return values_.at(value);
    Values values;
    if (value->getType()->isIntegerTy()) {
      const APInt bits = isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getValue()
                                                 : APInt(value->getType()->getIntegerBitWidth(), 0);
      for (const Part& part : parts_of(value->getType()))
        values.push_back(builder_.getInt(bits.extractBits(part.size, part.offset)));
    } else {
      for (unsigned index = 0; Constant* element = constant->getAggregateElement(index); ++index)
        append_range(values, values_of(element));
    }
    return values;
  }

  // The same bits, cut up in another way.
  Values regroup(const Values& values, const Parts& from, const Parts& to) {
    Values result;
    for (const Part& part : to) {
      IntegerType* integer = builder_.getIntNTy(part.size);
      Value* bits = nullptr;
      for (const auto& [value, source] : zip(values, from)) {
        if (source.offset + source.size <= part.offset || part.offset + part.size <= source.offset ||
            isa<UndefValue>(value))
          continue;
        Value* piece = builder_.CreateBitOrPointerCast(value, builder_.getIntNTy(source.size));
        if (source.offset < part.offset) piece = builder_.CreateLShr(piece, part.offset - source.offset);
        piece = builder_.CreateZExtOrTrunc(piece, integer);
        if (source.offset > part.offset) piece = builder_.CreateShl(piece, source.offset - part.offset);
        bits = bits == nullptr ? piece : builder_.CreateOr(bits, piece);
      }
      result.push_back(
          builder_.CreateBitOrPointerCast(bits != nullptr ? bits : ConstantInt::get(integer, 0), part.type));
    }
    return result;
  }

  // Each has the type of one access.
  Parts chunks_of(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    const Parts parts = parts_of(type);
    const uint64_t length = layout_.getTypeStoreSize(type);
    Parts chunks;
    for (uint64_t offset = 0; offset < length;) {
      const uint64_t bytes = std::min(
          {commonAlignment(getLoadStoreAlignment(&access), offset).value(), bit_floor(length - offset), uint64_t{16}});
      const bool is_long =
          any_of(parts, [&](const Part& part) { return part.offset == 8 * offset && part.size == 64; });
      const uint64_t element = std::min<uint64_t>(bytes, is_long ? 8 : 4);
      Type* chunk = builder_.getIntNTy(8 * element);
      chunks.push_back(
          {bytes == element ? chunk : FixedVectorType::get(chunk, bytes / element), 8 * offset, 8 * bytes});
      offset += bytes;
    }
    return chunks;
  }

  Value* place_of(Instruction& access, const Part& chunk) {
    Value* pointer = getLoadStorePointerOperand(&access);
    return chunk.offset == 0 ? pointer : builder_.CreatePtrAdd(pointer, builder_.getInt64(chunk.offset / 8));
  }

  // SPIR-V has no narrow atomics, and a volatile access serves as well.
  template <class Access>
  static void copy_ordering(const Access& original, Access& piece, const Part& chunk) {
    piece.setVolatile(original.isVolatile() || (original.isAtomic() && chunk.size < 32));
    if (original.isAtomic() && chunk.size >= 32) piece.setAtomic(original.getOrdering(), original.getSyncScopeID());
  }

  Values load(LoadInst& original) {
    Values values;
    Parts parts;
    for (const Part& chunk : chunks_of(original)) {
      LoadInst* piece = builder_.CreateAlignedLoad(chunk.type, place_of(original, chunk), Align(chunk.size / 8));
      copy_ordering(original, *piece, chunk);
      piece->copyMetadata(original, LLVMContext::MD_invariant_load);
      const size_t first = parts.size();
      add_parts(chunk.type, chunk.offset, parts);
      for (size_t index = 0; first + index < parts.size(); ++index)
        values.push_back(chunk.type->isVectorTy() ? builder_.CreateExtractElement(piece, index) : piece);
    }
    return regroup(values, parts, parts_of(original.getType()));
  }

  void store(StoreInst& original) {
    const Values values = values_of(original.getValueOperand());
    const Parts parts = parts_of(original.getValueOperand()->getType());
    for (const Part& chunk : chunks_of(original)) {
      Parts elements;
      add_parts(chunk.type, chunk.offset, elements);
      Value* piece = PoisonValue::get(chunk.type);
      for (const auto& [index, element] : enumerate(regroup(values, parts, elements))) {
        piece = chunk.type->isVectorTy() ? builder_.CreateInsertElement(piece, element, index) : element;
      }
      copy_ordering(original, *builder_.CreateAlignedStore(piece, place_of(original, chunk), Align(chunk.size / 8)),
                    chunk);
    }
  }

  // The position among a composite's parts of the member that an extraction or insertion names.
  size_t position_of(Instruction& access) const {
    Type* type = access.getOperand(0)->getType();
    if (auto* vector = dyn_cast<FixedVectorType>(type)) {
      const auto* index = dyn_cast<ConstantInt>(access.getOperand(access.getNumOperands() - 1));
      if (index == nullptr) fail_at(access, "this vector can't be indexed by a variable in SPIR-V");
      return index->getLimitedValue(vector->getNumElements() - 1) * parts_of(vector->getElementType()).size();
    }
    size_t position = 0;
    for (const unsigned index : isa<ExtractValueInst>(access) ? cast<ExtractValueInst>(access).getIndices()
                                                              : cast<InsertValueInst>(access).getIndices()) {
      for (unsigned earlier = 0; earlier < index; ++earlier)
        position += parts_of(ExtractValueInst::getIndexedType(type, earlier)).size();
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return position;
  }

  Values split(Instruction& original) {
    if (auto* access = dyn_cast<StoreInst>(&original)) {
      store(*access);
      return {};
    }
    if (auto* access = dyn_cast<LoadInst>(&original)) return load(*access);
    if (isa<CallInst>(original) || original.isTerminator())
      fail_at(original, "`" + callee_name(&original) + "` can't be expressed in SPIR-V");
    const Parts parts = parts_of(original.getType());
    Values values;
    if (isa<PHINode>(original)) {
      for (const Part& part : parts) values.push_back(builder_.CreatePHI(part.type, 0));
      return values;
    }
    values = values_of(original.getOperand(isa<SelectInst>(original) ? 1 : 0));
    if (isa<SelectInst>(original)) {
      for (auto [yes, no] : zip(values, values_of(original.getOperand(2))))
        yes = builder_.CreateSelect(original.getOperand(0), yes, no);
    } else if (isa<FreezeInst>(original)) {
      for (Value*& value : values) value = builder_.CreateFreeze(value);
    } else if (isa<BitCastInst>(original)) {
      values = regroup(values, parts_of(original.getOperand(0)->getType()), parts);
    } else if (isa<ExtractValueInst, ExtractElementInst>(original)) {
      values = Values(ArrayRef(values).slice(position_of(original), parts.size()));
    } else if (isa<InsertValueInst, InsertElementInst>(original)) {
      copy(values_of(original.getOperand(1)), values.begin() + position_of(original));
    } else {
      values = expand_wide(builder_, original, values,
                           isa<CastInst>(original) ? Values{} : values_of(original.getOperand(1)));
    }
    return values;
  }

  void connect(PHINode& phi) {
    for (const auto& [incoming, block] : zip(phi.incoming_values(), phi.blocks())) {
      for (const auto [part, value] : zip(values_.at(&phi), values_of(incoming)))
        cast<PHINode>(part)->addIncoming(value, block);
    }
  }

  const DataLayout& layout_;
  Builder builder_;
  DenseMap<Value*, Values> values_;
};

}  // namespace

void split_values(Function& kernel) { const Splitter splitter(kernel); }

}  // namespace pk::compiler

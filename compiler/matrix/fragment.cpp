#include "compiler/matrix/fragment.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace pk::compiler {
namespace {

using namespace llvm;

static_assert(static_cast<int>(MatrixElement::float16) == PK_MATRIX_FLOAT16 &&
              static_cast<int>(MatrixElement::bfloat16) == PK_MATRIX_BFLOAT16 &&
              static_cast<int>(MatrixElement::tf32) == PK_MATRIX_TF32 &&
              static_cast<int>(MatrixElement::float32) == PK_MATRIX_FLOAT32 &&
              static_cast<int>(MatrixElement::float64) == PK_MATRIX_FLOAT64 &&
              static_cast<int>(MatrixElement::int8) == PK_MATRIX_INT8 &&
              static_cast<int>(MatrixElement::uint8) == PK_MATRIX_UINT8 &&
              static_cast<int>(MatrixElement::int32) == PK_MATRIX_INT32);

// Elements that are neighbours in memory and belong to one lane.
struct Run {
  Value* start;
  SmallVector<unsigned> indices;
};

// CUDA demands that each row starts at a multiple of 16 bytes, if it is that long.
constexpr unsigned longest_run_bytes = 16;

std::vector<Run> runs_of(Builder& builder, MatrixKind kind, const MatrixLayout& layout, Value* memory, Value* stride) {
  auto [major, minor] = support::operand_axes.at(static_cast<size_t>(kind.use));
  if (kind.is_column_major) std::swap(major, minor);
  Value* lane = call_pure(builder, "__pk_lane", builder.getInt32Ty());
  const auto lane_position = [&](MatrixAxis axis) {
    Value* sum = builder.getInt32(0);
    for (unsigned bit = 0; bit < layout.lane.size();) {
      const unsigned weight = position_along(axis, layout.lane, 1U << bit);
      unsigned length = 1;
      while (weight != 0 && position_along(axis, layout.lane, 1U << (bit + length)) == weight << length) ++length;
      if (weight != 0) {
        Value* field = builder.CreateAnd(builder.CreateLShr(lane, bit), (1U << length) - 1);
        sum = builder.CreateOr(builder.CreateNUWMul(field, builder.getInt32(weight)), sum);
      }
      bit += length;
    }
    return builder.CreateZExt(sum, builder.getInt64Ty());
  };
  Type* type = element_type(builder, kind.element);
  stride = builder.CreateZExt(stride, builder.getInt64Ty());
  Value* first = builder.CreateInBoundsGEP(
      type, memory, builder.CreateNUWAdd(builder.CreateNUWMul(lane_position(major), stride), lane_position(minor)));

  unsigned length = 1;
  for (const char letter : support::letters_of(minor, 8 * longest_run_bytes / bits_of(kind.element))) {
    if (!is_contained(layout.index, letter)) break;
    length *= 2;
  }
  std::map<std::pair<unsigned, unsigned>, SmallVector<unsigned>> indices;
  for (unsigned index = 0; index < layout.count(); ++index) {
    const unsigned along = position_along(minor, layout.index, index);
    auto& run = indices[{position_along(major, layout.index, index), along - along % length}];
    run.resize(length);
    run[along % length] = index;
  }
  std::vector<Run> runs;
  for (const auto& [start, members] : indices) {
    Value* row = builder.CreateInBoundsGEP(type, first, builder.CreateNUWMul(stride, builder.getInt64(start.first)));
    runs.push_back({builder.CreateConstInBoundsGEP1_64(type, row, start.second), members});
  }
  return runs;
}

// What `count` elements in a row are accessed as: whole registers, or less.
Type* piece_type(Builder& builder, MatrixElement element, unsigned count) {
  return count < elements_per_register(element) ? builder.getIntNTy(count * bits_of(element))
                                                : register_type(builder, element);
}

Scalars load_run(Builder& builder, MatrixElement element, Value* start, unsigned count, Align alignment) {
  Type* piece = piece_type(builder, element, count);
  Scalars registers;
  for (unsigned offset = 0; 8 * offset < count * bits_of(element); offset += piece->getScalarSizeInBits() / 8) {
    Value* place = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    registers.push_back(builder.CreateZExtOrBitCast(
        builder.CreateAlignedLoad(piece, place, commonAlignment(alignment, offset)), register_type(builder, element)));
  }
  Scalars elements = unpack(builder, element, registers);
  elements.resize(count);
  return elements;
}

void store_run(Builder& builder, MatrixElement element, Value* start, ArrayRef<Value*> elements, Align alignment) {
  Type* piece = piece_type(builder, element, elements.size());
  unsigned offset = 0;
  for (Value* value : pack(builder, element, elements)) {
    builder.CreateAlignedStore(builder.CreateTruncOrBitCast(value, piece),
                               builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset),
                               commonAlignment(alignment, offset));
    offset += piece->getScalarSizeInBits() / 8;
  }
}

Align alignment_of(MatrixElement element, size_t count) { return Align(count * bits_of(element) / 8); }

}  // namespace

MatrixKind kind_of(const CallInst& primitive, unsigned pointer) {
  return std::bit_cast<MatrixKind>(constant_argument(primitive, pointer + 1));
}

Type* element_type(Builder& builder, MatrixElement element) {
  if (element == MatrixElement::float64) return builder.getDoubleTy();
  if (element == MatrixElement::float32 || element == MatrixElement::tf32) return builder.getFloatTy();
  return builder.getIntNTy(bits_of(element));
}

unsigned elements_per_register(MatrixElement element) { return std::max(32 / bits_of(element), 1U); }

Type* register_type(Builder& builder, MatrixElement element) {
  return elements_per_register(element) > 1 ? builder.getInt32Ty() : element_type(builder, element);
}

Scalars pack(Builder& builder, MatrixElement element, ArrayRef<Value*> elements) {
  const unsigned packed = elements_per_register(element);
  Scalars registers;
  for (const auto& [index, value] : enumerate(elements)) {
    Value* wide = builder.CreateZExtOrBitCast(value, register_type(builder, element));
    if (index % packed == 0) {
      registers.push_back(wide);
    } else {
      registers.back() = builder.CreateOr(registers.back(), builder.CreateShl(wide, index % packed * bits_of(element)));
    }
  }
  return registers;
}

Scalars unpack(Builder& builder, MatrixElement element, ArrayRef<Value*> registers) {
  Scalars elements;
  for (Value* value : registers) {
    for (unsigned index = 0; index < elements_per_register(element); ++index) {
      elements.push_back(builder.CreateTruncOrBitCast(
          index == 0 ? value : builder.CreateLShr(value, uint64_t{index} * bits_of(element)),
          element_type(builder, element)));
    }
  }
  return elements;
}

Fragment read_elements(Builder& builder, Value* array, MatrixElement element, const MatrixLayout& layout) {
  const Align alignment = alignment_of(element, elements_per_register(element));
  return {element, layout, load_run(builder, element, array, layout.count(), alignment)};
}

void write_elements(Builder& builder, Value* array, const Fragment& fragment) {
  store_run(builder, fragment.element, array, fragment.elements,
            alignment_of(fragment.element, elements_per_register(fragment.element)));
}

Fragment load_fragment(Builder& builder, MatrixKind kind, const MatrixLayout& layout, Value* memory, Value* stride) {
  Fragment fragment{kind.element, layout, Scalars(layout.count())};
  for (const Run& run : runs_of(builder, kind, layout, memory, stride)) {
    const Scalars loaded =
        load_run(builder, kind.element, run.start, run.indices.size(), alignment_of(kind.element, run.indices.size()));
    for (const auto [index, value] : zip(run.indices, loaded)) fragment.elements[index] = value;
  }
  // A run names the last of the places that hold an element.
  unsigned repeats = 0;
  for (const auto& [bit, letter] : enumerate(layout.index)) repeats |= letter == support::repeated_bit ? 1U << bit : 0;
  for (unsigned index = 0; index < layout.count(); ++index)
    fragment.elements[index] = fragment.elements[index | repeats];
  return fragment;
}

void store_fragment(Builder& builder, MatrixKind kind, const Fragment& fragment, Value* memory, Value* stride) {
  for (const Run& run : runs_of(builder, kind, fragment.layout, memory, stride)) {
    Scalars elements;
    for (const unsigned index : run.indices) elements.push_back(fragment.elements[index]);
    store_run(builder, kind.element, run.start, elements, alignment_of(kind.element, elements.size()));
  }
}

unsigned position_along(MatrixAxis axis, StringRef letters, unsigned number) {
  const std::string own = support::letters_of(axis, support::max_matrix_extent);
  unsigned position = 0;
  for (const auto& [bit, letter] : enumerate(letters)) {
    if ((number >> bit & 1) != 0 && is_contained(own, letter)) position |= 1U << own.find(letter);
  }
  return position;
}

Value* widen(Builder& builder, MatrixElement element, Value* value) {
  const auto of = [&](Type* scalar) { return value->getType()->getWithNewType(scalar); };
  Type* words = of(builder.getInt32Ty());
  Type* floats = of(builder.getFloatTy());
  switch (element) {
    case MatrixElement::float16:
      return builder.CreateFPExt(builder.CreateBitCast(value, of(builder.getHalfTy())), floats);
    case MatrixElement::bfloat16:
      return builder.CreateBitCast(builder.CreateShl(builder.CreateZExt(value, words), 16), floats);
    case MatrixElement::tf32:
      // NVIDIA's hardware ignores the low 13 bits.
      return builder.CreateBitCast(builder.CreateAnd(builder.CreateBitCast(value, words), 0xffffe000), floats);
    case MatrixElement::int8:
    case MatrixElement::uint8:
      return builder.CreateIntCast(value, words, element == MatrixElement::int8);
    default:
      return value;
  }
}

Value* multiply_add(Builder& builder, const Target& target, Value* a, Value* b, Value* c) {
  if (a->getType()->isIntOrIntVectorTy()) return builder.CreateAdd(builder.CreateMul(a, b), c);
  if (target.fuses(a->getType()->getScalarSizeInBits())) return builder.CreateFMA(a, b, c);
  return builder.CreateFAdd(builder.CreateFMul(a, b), c);
}

void sync_warp(Builder& builder) {
  call(builder, "__pk_sync_warp", builder.getVoidTy(), builder.getInt32(UINT32_MAX))
      ->getCalledFunction()
      ->setConvergent();
}

void repeat(Builder& builder, unsigned count, function_ref<void(Value*)> body) {
  Instruction* after = &*builder.GetInsertPoint();
  const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt32(count), after->getIterator());
  forbid_unrolling(*inside->getParent()->getTerminator());
  builder.SetInsertPoint(inside->getParent(), inside->getIterator());
  body(index);
  builder.SetInsertPoint(after);
}

void forbid_unrolling(Instruction& latch) {
  LLVMContext& context = latch.getContext();
  MDNode* loop =
      MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

}  // namespace pk::compiler

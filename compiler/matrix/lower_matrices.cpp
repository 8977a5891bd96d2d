// __pk_matrix_load, __pk_matrix_store   ->   each lane's own accesses, in the layout of the target's matrix unit
// __pk_matrix_multiply_add              ->   that unit's instructions, or else shuffles and multiply-adds
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/products.hpp"
#include "support/matrix_targets.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool is_primitive(const CallInst* call) {
  return is_contained({matrix_load_name, matrix_store_name, matrix_product_name}, callee_name(call));
}

// A loop over tiles is long enough as it is, and each copy of its sites would be compiled as further parts.
void keep_loops_over_tiles(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const auto contains = [&](StringRef name) {
      return any_of(calls_to(function, name), [&](const CallInst* call) { return loop->contains(call); });
    };
    if (!contains(matrix_product_name) || !contains("__pk_barrier")) continue;
    SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (BasicBlock* latch : latches) forbid_unrolling(*latch->getTerminator());
  }
}

Value* vector_of(Builder& builder, ArrayRef<Value*> values) {
  Value* vector = PoisonValue::get(FixedVectorType::get(values.front()->getType(), values.size()));
  for (const auto& [index, value] : enumerate(values)) vector = builder.CreateInsertElement(vector, value, index);
  return vector;
}

Scalars amd_instruction(Builder& builder, MatrixElement input, Elements a, Elements b, Elements c) {
  Value* left = vector_of(builder, pack(builder, input, a));
  Value* right = vector_of(builder, pack(builder, input, b));
  Value* sums = vector_of(builder, c);
  if (bits_of(input) == 8) {
    Value* is_signed = builder.getInt1(input == MatrixElement::int8);
    sums = builder.CreateIntrinsic(Intrinsic::amdgcn_wmma_i32_16x16x16_iu8, {sums->getType(), left->getType()},
                                   {is_signed, left, is_signed, right, sums, builder.getFalse()});
  } else {
    const bool is_half = input == MatrixElement::float16;
    Type* type = FixedVectorType::get(is_half ? builder.getHalfTy() : builder.getInt16Ty(), a.size());
    sums = builder.CreateIntrinsic(
        is_half ? Intrinsic::amdgcn_wmma_f32_16x16x16_f16 : Intrinsic::amdgcn_wmma_f32_16x16x16_bf16,
        {sums->getType(), type}, {builder.CreateBitCast(left, type), builder.CreateBitCast(right, type), sums});
  }
  Scalars result;
  for (size_t index = 0; index < c.size(); ++index) result.push_back(builder.CreateExtractElement(sums, index));
  return result;
}

// The calls seem to have effects, so that nothing comes between the product and its results, or merges two handles.
Scalars vulkan_instruction(Builder& builder, const MatrixUnit& unit, size_t number, Elements a, Elements b,
                           Elements c) {
  const auto fixed_call = [&](const Twine& name, Type* result, ArrayRef<Value*> arguments) {
    CallInst* made = call(builder, name, result, arguments);
    for (const auto attribute : {Attribute::Convergent, Attribute::NoMerge, Attribute::NoUnwind, Attribute::WillReturn})
      made->getCalledFunction()->addFnAttr(attribute);
    made->getCalledFunction()->setOnlyAccessesInaccessibleMemory();
    return made;
  };
  const auto input = static_cast<MatrixElement>(unit.input);
  const auto sum = static_cast<MatrixElement>(unit.accumulator);
  Scalars arguments{builder.getInt32(number)};
  append_range(arguments, pack(builder, input, a));
  append_range(arguments, pack(builder, input, b));
  Scalars registers = pack(builder, sum, c);
  append_range(arguments, registers);
  Value* handle = fixed_call(unit_product_prefix + Twine(number), builder.getInt32Ty(), arguments);
  for (const auto& [index, value] : enumerate(registers))
    value = fixed_call(unit_result_prefix + Twine(number), value->getType(), {handle, builder.getInt32(index)});
  Scalars result = unpack(builder, sum, registers);
  result.resize(c.size());
  return result;
}

class Lowering {
 public:
  Lowering(const Target& target, ArrayRef<MatrixUnit> units, CallInst& primitive)
      : target_(target), units_(units), primitive_(primitive), builder_(&primitive) {}

  void run() {
    const MatrixKind kind = kind_of(primitive_, 0);
    const MatrixLayout layout = layout_of(kind, units_);
    Value* elements = primitive_.getArgOperand(0);
    if (callee_name(&primitive_) == matrix_product_name) {
      write_elements(builder_, elements, rearrange(builder_, target_, product(), layout));
      return;
    }
    Value* memory = primitive_.getArgOperand(2);
    Value* stride = primitive_.getArgOperand(3);
    add_meeting(builder_);
    if (callee_name(&primitive_) == matrix_store_name) {
      store_fragment(builder_, kind, operand(0), memory, stride);
    } else {
      write_elements(builder_, elements, load_fragment(builder_, kind, layout, memory, stride));
    }
    add_meeting(builder_);
  }

 private:
  Fragment operand(unsigned pointer) {
    const MatrixKind kind = kind_of(primitive_, pointer);
    return read_elements(builder_, primitive_.getArgOperand(pointer), kind.element, layout_of(kind, units_));
  }

  // Between the accumulators of 16-bit and of 32-bit floats.
  Fragment convert(Fragment sums, MatrixElement element) {
    if (std::exchange(sums.element, element) == element) return sums;
    for (Value*& value : sums.elements) {
      value = element == MatrixElement::float32
                  ? widen(builder_, MatrixElement::float16, value)
                  : builder_.CreateBitCast(builder_.CreateFPTrunc(value, builder_.getHalfTy()), builder_.getInt16Ty());
    }
    return sums;
  }

  Fragment product() {
    const MatrixKind kind = kind_of(primitive_, 0);
    Product product{shape_of(kind), operand(2), operand(4), operand(6)};
    if (constant_argument(primitive_, 8) == 0) return convert(multiply(product, kind.element), kind.element);
    // The products of bytes can't overflow by themselves.
    const Fragment addends = product.c;
    fill(product.c.elements, builder_.getInt32(0));
    Fragment sums = rearrange(builder_, target_, multiply(product, kind.element), addends.layout);
    for (auto [sum, addend] : zip(sums.elements, addends.elements))
      sum = builder_.CreateBinaryIntrinsic(Intrinsic::sadd_sat, sum, addend);
    return sums;
  }

  Fragment multiply(Product product, MatrixElement result) {
    const MatrixElement input = product.a.element;
    const auto unit_for = [&](MatrixElement sum) {
      return best_unit(units_, product.shape, [&](const MatrixUnit& unit) {
        return input == product.b.element && unit.input == static_cast<uint32_t>(input) &&
               unit.accumulator == static_cast<uint32_t>(sum);
      });
    };
    if (product.c.element == MatrixElement::float16 && (result != product.c.element || unit_for(result) == nullptr))
      product.c = convert(product.c, MatrixElement::float32);
    if (target_.backend == Backend::cpu) return multiply_on_cpu(builder_, target_, product);
    if (const MatrixUnit* unit = unit_for(product.c.element)) {
      return multiply_in_tiles(builder_, target_, product, *unit, [&](Elements a, Elements b, Elements c) {
        return target_.backend == Backend::hip ? amd_instruction(builder_, input, a, b, c)
                                               : vulkan_instruction(builder_, *unit, unit - units_.data(), a, b, c);
      });
    }
    if (input == MatrixElement::tf32 &&
        any_of(units_, [](const MatrixUnit& unit) { return unit.input == PK_MATRIX_BFLOAT16; }))
      return multiply_as_bfloat16(builder_, product, [&](const Product& part) { return multiply(part, result); });
    const MatrixUnit one_lane{.shape = {1, 1, 1}};
    return multiply_in_tiles(builder_, target_, product, one_lane, [&](Elements a, Elements b, Elements c) {
      Value* left = widen(builder_, input, a[0]);
      return Scalars{multiply_add(builder_, target_, left, widen(builder_, product.b.element, b[0]), c[0])};
    });
  }

  const Target& target_;
  ArrayRef<MatrixUnit> units_;
  CallInst& primitive_;
  Builder builder_;
};

// Only the driver knows the layout of CUDA's accumulators, so emulated products can't share them with the others.
bool suits_wmma(const CallInst* primitive, ArrayRef<MatrixUnit> units) {
  const MatrixKind kind = kind_of(*primitive, callee_name(primitive) == matrix_product_name ? 2 : 0);
  return !kind.has_ptx_layout && any_of(units, [&](const MatrixUnit& unit) {
    return unit.shape.m == kind.m && unit.shape.n == kind.n && unit.shape.k == kind.k &&
           unit.type_of(static_cast<uint32_t>(kind.use)) == static_cast<uint32_t>(kind.element);
  });
}

}  // namespace

void lower_matrices(Program& program) {
  const Target& target = program.target;
  SetVector<Function*> functions;
  for (const StringRef name : {matrix_load_name, matrix_store_name, matrix_product_name}) {
    for (CallInst* primitive : calls_to(*program.module, name)) functions.insert(primitive->getFunction());
  }
  if (functions.empty()) return;
  std::vector<CallInst*> primitives;
  for (Function* function : functions) copy_if(all<CallInst>(*function), std::back_inserter(primitives), is_primitive);

  std::vector<MatrixUnit> units = support::matrix_units(target.name);
  if (target.backend == Backend::cuda) {
    if (all_of(primitives, [&](const CallInst* primitive) { return suits_wmma(primitive, units); })) {
      for_each(primitives, [](CallInst* primitive) { lower_to_wmma(*primitive); });
      for_each(primitives, [](CallInst* primitive) { primitive->eraseFromParent(); });
      return;
    }
    units.clear();
  }
  if (schedules_lanes(target)) for_each(make_pointee_range(functions), keep_loops_over_tiles);
  for (CallInst* primitive : primitives) {
    Lowering(target, units, *primitive).run();
    primitive->eraseFromParent();
  }
  // These targets have no later chance, and their meetings cost little.
  if (target.backend != Backend::cuda && target.backend != Backend::hip) return;
  for (Function* function : functions) settle_matrix_meetings(*function, target);
}

}  // namespace pk::compiler

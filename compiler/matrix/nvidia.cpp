// __pk_matrix_load(...)   ->   llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16(...)
//
// The driver then chooses the layout and the instructions for its GPU, as it does for nvcc's code.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/products.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral wmma_prefix = "llvm.nvvm.wmma.";

std::string type_name(MatrixKind kind) {
  constexpr std::array names{"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32"};
  return names.at(static_cast<size_t>(kind.element));
}

const char* order_name(MatrixKind kind) { return kind.is_column_major ? "col" : "row"; }

Function* instruction(CallInst& primitive, const std::string& operation, ArrayRef<Type*> pointer = {}) {
  const MatrixKind kind = kind_of(primitive, 0);
  const std::string name =
      formatv("{0}m{1}n{2}k{3}.{4}", wmma_prefix, unsigned{kind.m}, unsigned{kind.n}, unsigned{kind.k}, operation);
  const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(name);
  if (id == Intrinsic::not_intrinsic) fail_at(primitive, "CUDA has no instruction " + name);
  Function* function = Intrinsic::getOrInsertDeclaration(primitive.getModule(), id, pointer);
  // All lanes must run it together, which LLVM does not state.
  function->setConvergent();
  return function;
}

// Appends the registers of the operand that the argument `pointer` points to.
void read_registers(Builder& builder, CallInst& primitive, unsigned pointer, const Function& callee,
                    Scalars& arguments) {
  const MatrixKind kind = kind_of(primitive, pointer);
  Type* held = register_type(builder, kind.element);
  for (unsigned number = 0; number < kind.count / elements_per_register(kind.element); ++number) {
    Value* value =
        builder.CreateLoad(held, builder.CreateConstInBoundsGEP1_64(held, primitive.getArgOperand(pointer), number));
    arguments.push_back(builder.CreateBitCast(value, callee.getArg(arguments.size())->getType()));
  }
}

void write_registers(Builder& builder, CallInst& primitive, Value* result) {
  const MatrixKind kind = kind_of(primitive, 0);
  Type* held = register_type(builder, kind.element);
  for (unsigned number = 0; number < kind.count / elements_per_register(kind.element); ++number) {
    Value* value = result->getType()->isStructTy() ? builder.CreateExtractValue(result, number) : result;
    builder.CreateStore(builder.CreateBitCast(value, held),
                        builder.CreateConstInBoundsGEP1_64(held, primitive.getArgOperand(0), number));
  }
}

void lower_product(Builder& builder, CallInst& primitive) {
  const MatrixKind a = kind_of(primitive, 2);
  std::string types = type_name(a);
  if (a.element == MatrixElement::float16)
    types = type_name(kind_of(primitive, 0)) + "." + type_name(kind_of(primitive, 6));
  if (constant_argument(primitive, 8) != 0) types += ".satfinite";
  Function* callee =
      instruction(primitive, formatv("mma.{0}.{1}.{2}", order_name(a), order_name(kind_of(primitive, 4)), types));
  Scalars arguments;
  for (const unsigned pointer : {2, 4, 6}) read_registers(builder, primitive, pointer, *callee, arguments);
  write_registers(builder, primitive, builder.CreateCall(callee, arguments));
}

// 0 if it is not known.
unsigned address_space_of(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  std::set<unsigned> spaces;
  for (const Value* object : objects) {
    const auto* parameter = dyn_cast<Argument>(object);
    const bool is_buffer =
        parameter != nullptr && !parameter->getParent()->hasLocalLinkage() && !parameter->hasByValAttr();
    spaces.insert(is_buffer ? global_space : object->getType()->getPointerAddressSpace());
  }
  return spaces == std::set{global_space} || spaces == std::set{shared_space} ? *spaces.begin() : 0;
}

}  // namespace

void lower_to_wmma(CallInst& primitive) {
  Builder builder(&primitive);
  if (callee_name(&primitive) == matrix_product_name) {
    lower_product(builder, primitive);
    return;
  }
  const bool loads = callee_name(&primitive) == matrix_load_name;
  const MatrixKind kind = kind_of(primitive, 0);
  const std::string operation = loads ? std::string("load.") + "abc"[static_cast<size_t>(kind.use)] : "store.d";
  Value* memory = primitive.getArgOperand(2);
  Function* callee = instruction(primitive, formatv("{0}.{1}.stride.{2}", operation, order_name(kind), type_name(kind)),
                                 memory->getType());
  Scalars arguments{memory};
  if (!loads) read_registers(builder, primitive, 0, *callee, arguments);
  arguments.push_back(primitive.getArgOperand(3));
  Value* result = builder.CreateCall(callee, arguments);
  if (loads) write_registers(builder, primitive, result);
}

// LLVM infers address spaces only for its own loads and stores.
void narrow_matrix_pointers(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.getName().starts_with(wmma_prefix) ||
        function.getArg(0)->getType() != PointerType::get(module.getContext(), 0))
      continue;
    for (CallInst* access : calls_to(module, function.getName())) {
      const unsigned space = address_space_of(access->getArgOperand(0));
      if (space == 0) continue;
      Builder builder(access);
      Value* pointer = builder.CreateAddrSpaceCast(access->getArgOperand(0), builder.getPtrTy(space));
      access->setCalledFunction(
          Intrinsic::getOrInsertDeclaration(&module, function.getIntrinsicID(), pointer->getType()));
      access->setArgOperand(0, pointer);
      access->setConvergent();
    }
  }
}

}  // namespace pk::compiler

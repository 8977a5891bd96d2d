// On the CPU, one lane multiplies for its whole warp, with vector instructions:
//
//   scratch[register][thread] = my registers;  sync;  if (lane == 0) multiply(scratch);  sync;  read my result
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/library/cpu_block.h"
#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/products.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr unsigned warp_size = 32;

// Each register has an array with an element for each thread.
Value* scratch_place(Builder& builder, Type* type, Value* first, size_t number) {
  return builder.CreateConstInBoundsGEP1_64(type, first, number * cpu_array_length);
}

// For each element of the matrix, row by row, its place among the elements of all registers of all lanes.
std::vector<int> places_of(const Fragment& fragment, MatrixShape shape, unsigned operand) {
  const auto [rows, columns] = support::operand_axes.at(operand);
  const unsigned packed = elements_per_register(fragment.element);
  const std::string letters = fragment.layout.lane + fragment.layout.index;
  std::vector<int> places(size_t{shape.extent(rows)} * shape.extent(columns));
  for (unsigned number = 0; number < places.size(); ++number) {
    const unsigned lane = number % warp_size;
    const unsigned index = number / warp_size;
    places[position_along(rows, letters, number) * shape.extent(columns) + position_along(columns, letters, number)] =
        static_cast<int>((index / packed * warp_size + lane) * packed + index % packed);
  }
  return places;
}

// It takes the warp's registers, and leaves the result in place of C.
Function* tile_function(Module& module, const Target& target, const Product& product) {
  const auto [m, n, k] = product.shape;
  const std::string name = formatv("pk.multiply.{0}x{1}x{2}.{3}.{4}", m, n, k, static_cast<int>(product.a.element),
                                   static_cast<int>(product.b.element));
  if (Function* known = module.getFunction(name)) return known;
  Builder builder(module.getContext());
  Function* function = Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                                        GlobalValue::InternalLinkage, name, module);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr("min-legal-vector-width", "512");
  builder.SetInsertPoint(
      ReturnInst::Create(module.getContext(), BasicBlock::Create(module.getContext(), "", function)));

  // Each matrix, widened and row by row.
  std::array<Value*, 3> matrices{};
  Scalars arrays;
  size_t next_array = 0;
  for (const auto& [operand, fragment] : enumerate(std::array{&product.a, &product.b, &product.c})) {
    const unsigned packed = elements_per_register(fragment->element);
    auto* type = FixedVectorType::get(element_type(builder, fragment->element), warp_size * packed);
    arrays.clear();
    Scalars registers;
    for (unsigned index = 0; index < fragment->layout.count(); index += packed) {
      arrays.push_back(
          scratch_place(builder, register_type(builder, fragment->element), function->getArg(0), next_array++));
      registers.push_back(builder.CreateAlignedLoad(type, arrays.back(), Align(64)));
    }
    Value* stored = registers.size() == 1 ? registers.front() : concatenateVectors(builder, registers);
    matrices.at(operand) = widen(builder, fragment->element,
                                 builder.CreateShuffleVector(stored, places_of(*fragment, product.shape, operand)));
  }
  Type* scalar = matrices[0]->getType()->getScalarType();
  const auto in_memory = [&](Value* value) {
    AllocaInst* place = Builder(&function->getEntryBlock().front()).CreateAlloca(value->getType());
    place->setAlignment(Align(64));
    builder.CreateAlignedStore(value, place, Align(64));
    return place;
  };
  Value* a = in_memory(matrices[0]);
  Value* b = in_memory(matrices[1]);
  Scalars sums;
  for (unsigned row = 0; row < m; ++row)
    sums.push_back(in_memory(builder.CreateShuffleVector(matrices[2], createSequentialMask(row * n, n, 0))));
  auto* row_type = FixedVectorType::get(scalar, n);
  repeat(builder, product.shape.k, [&](Value* depth) {
    Value* factors = builder.CreateAlignedLoad(row_type, builder.CreateInBoundsGEP(row_type, b, depth), Align(32));
    Value* column = builder.CreateInBoundsGEP(scalar, a, depth);
    for (const auto& [row, sum] : enumerate(sums)) {
      Value* factor =
          builder.CreateLoad(scalar, builder.CreateConstInBoundsGEP1_64(scalar, column, row * product.shape.k));
      Value* old = builder.CreateAlignedLoad(row_type, sum, Align(64));
      builder.CreateAlignedStore(
          multiply_add(builder, target, builder.CreateVectorSplat(product.shape.n, factor), factors, old), sum,
          Align(64));
    }
  });
  for (Value*& sum : sums) sum = builder.CreateAlignedLoad(row_type, sum, Align(64));
  const std::vector<int> places = places_of(product.c, product.shape, support::accumulator_operand);
  std::vector<int> back(places.size());
  for (const auto& [element, place] : enumerate(places)) back[place] = static_cast<int>(element);
  Value* result = concatenateVectors(builder, sums);
  for (const auto& [index, array] : enumerate(arrays)) {
    builder.CreateAlignedStore(builder.CreateShuffleVector(result, ArrayRef(back).slice(index * warp_size, warp_size)),
                               array, Align(64));
  }
  return function;
}

Value* linear_thread(Builder& builder) {
  Value* thread = builder.getInt32(0);
  for (const unsigned axis : {2, 1, 0}) {
    const auto along = [&](StringRef name) {
      return call_pure(builder, name, builder.getInt32Ty(), builder.getInt32(axis));
    };
    Value* before = builder.CreateMul(thread, along("__pk_block_size"), "", true, true);
    thread = builder.CreateAdd(before, along("__pk_thread_index"), "", true, true);
  }
  return builder.CreateZExt(thread, builder.getInt64Ty());
}

}  // namespace

Fragment multiply_on_cpu(Builder& builder, const Target& target, const Product& given) {
  Product product = given;
  Scalars registers;
  for (Fragment* fragment : {&product.a, &product.b, &product.c}) {
    *fragment = without_repeats(*fragment);
    append_range(registers, pack(builder, fragment->element, fragment->elements));
  }
  Type* type = registers.back()->getType();
  Value* scratch = call_pure(builder, cpu_scratch_name, builder.getPtrTy(),
                             {builder.getInt32(type->getScalarSizeInBits() / 8), builder.getInt32(registers.size())});
  Value* thread = linear_thread(builder);
  Value* own = builder.CreateInBoundsGEP(type, scratch, thread);
  for (const auto& [number, value] : enumerate(registers))
    builder.CreateStore(value, scratch_place(builder, type, own, number));
  sync_warp(builder);
  Instruction* after = &*builder.GetInsertPoint();
  Value* is_first = builder.CreateIsNull(builder.CreateAnd(thread, warp_size - 1));
  Builder(SplitBlockAndInsertIfThen(is_first, after->getIterator(), false))
      .CreateCall(tile_function(*after->getModule(), target, product), own);
  builder.SetInsertPoint(after);
  sync_warp(builder);
  Fragment result = product.c;
  size_t number = registers.size() - result.elements.size();
  for (Value*& element : result.elements)
    element = builder.CreateLoad(type, scratch_place(builder, type, own, number++));
  return result;
}

// A worker runs one block at a time, so the memory is the worker's, and takes nothing of the kernel's shared memory.
// Warps may be at different products, so registers of each size have their own.
void define_matrix_scratch(Module& module) {
  std::map<uint64_t, std::vector<CallInst*>> by_size;
  for (CallInst* use : calls_to(module, cpu_scratch_name)) by_size[constant_argument(*use, 0)].push_back(use);
  for (const auto& [size, uses] : by_size) {
    uint64_t count = 0;
    for (const CallInst* use : uses) count = std::max(count, constant_argument(*use, 1));
    Type* type = ArrayType::get(Type::getInt8Ty(module.getContext()), size * count * cpu_array_length);
    auto* scratch = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, Constant::getNullValue(type),
                                       "matrix_scratch", nullptr, GlobalValue::LocalDynamicTLSModel);
    scratch->setAlignment(Align(64));
    for (CallInst* use : uses) replace(use, Builder(use).CreateThreadLocalAddress(scratch));
  }
}

}  // namespace pk::compiler

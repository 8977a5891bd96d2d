// load (pk.constants + 16 * i)   ->   pk.uniform.4(i)
//
// A uniform buffer is what CUDA calls constant memory: an instruction can take its operand straight from there. It
// serves different addresses one at a time, so a load whose lanes may differ stays in global memory.
#include <llvm/ADT/MapVector.h>

#include "compiler/spirv/uniforms.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// In elements of `unit` bytes. Null unless the pointer is a sum that starts from the constants.
Value* index_of(Builder& builder, Value* pointer, int64_t unit) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  for (; isa<GEPOperator>(pointer); pointer = cast<GEPOperator>(pointer)->getPointerOperand())
    cast<GEPOperator>(pointer)->collectOffset(builder.GetInsertBlock()->getDataLayout(), 64, terms, constant);
  if (callee_name(pointer) != constants_name) return nullptr;
  const bool divides =
      constant.srem(unit) == 0 && all_of(terms, [&](const auto& term) { return term.second.srem(unit) == 0; });
  const auto in_units = [&](const APInt& bytes) { return builder.getInt(bytes.sdiv(divides ? unit : 1).trunc(32)); };
  Value* index = builder.getInt32(0);
  for (const auto& [term, scale] : terms) {
    Value* word = builder.CreateSExtOrTrunc(term, builder.getInt32Ty());
    index = builder.CreateAdd(builder.CreateMul(word, in_units(scale)), index);
  }
  index = builder.CreateAdd(index, in_units(constant));
  return divides ? index : builder.CreateLShr(index, Log2_64(unit));
}

bool read_as_uniform(LoadInst& load) {
  Builder builder(&load);
  const unsigned size = load.getDataLayout().getTypeStoreSize(load.getType());
  Value* index = index_of(builder, load.getPointerOperand(), size);
  if (index == nullptr) return false;
  const unsigned words = divideCeil(size, 4);
  Type* type =
      words == 1 ? static_cast<Type*>(builder.getInt32Ty()) : FixedVectorType::get(builder.getInt32Ty(), words);
  Value* value = call(builder, uniform_prefix + Twine(words), type,
                      size < 4 ? builder.CreateLShr(index, Log2_64(4 / size)) : index);
  if (size < 4)
    value = builder.CreateLShr(value, builder.CreateAnd(builder.CreateMul(index, builder.getInt32(8 * size)), 31));
  replace(&load, size < 4 ? builder.CreateTrunc(value, load.getType()) : builder.CreateBitCast(value, load.getType()));
  return true;
}

}  // namespace

uint32_t read_constants_as_uniforms(Function& kernel) {
  const std::vector<CallInst*> starts = calls_to(kernel, constants_name);
  if (starts.empty()) return 0;
  const SetVector<Value*> differing = values_that_differ_by_lane(kernel);
  bool needs_buffer = false;
  for (LoadInst* load : all<LoadInst>(kernel)) {
    if (load->isSimple() && !differing.contains(load)) needs_buffer |= read_as_uniform(*load);
  }
  const uint32_t size = needs_buffer ? constant_argument(*starts.front(), 1) : 0;
  for (CallInst* start : starts) replace(start, start->getArgOperand(0));
  return size;
}

}  // namespace pk::compiler

// The instructions that move data are written here, since LLVM wants their types, orders and scopes as constants. All
// others are calls into the library.
#include "compiler/ptx/instructions.hpp"

#include <llvm/ADT/StringSwitch.h>

#include <array>

#include "compiler/passes/atomic_scopes.hpp"

namespace pk::compiler::ptx {
namespace {

using namespace llvm;
using detail::Scope;

SmallVector<StringRef, 2> spaces_of(const Spelling& spelling) {
  SmallVector<StringRef, 2> spaces;
  for (const StringRef word : spelling.words) {
    if (is_contained({"global", "shared", "local", "const"}, word)) spaces.push_back(word);
  }
  return spaces;
}

class Emitter {
 public:
  Emitter(const Statement& instruction, Operands& operands)
      : spelling_(instruction.spelling),
        given_(instruction.operands),
        operands_(operands),
        builder_(operands.builder) {}

  // `mov.b64 {low, high}, x` unpacks, and `mov.b64 x, {low, high}` packs.
  void move() {
    require_operands(2);
    const std::vector<Operand> to = operands_.elements(given_[0]);
    const std::vector<Operand> from = operands_.elements(given_[1]);
    const unsigned bits = element_type()->getPrimitiveSizeInBits() * vector_length();
    if (bits % to.size() != 0 || bits % from.size() != 0)
      refuse("`" + spelling_.text + "` has a vector of a wrong length");
    Type* whole = builder_.getIntNTy(bits);
    Value* packed = ConstantInt::get(whole, 0);
    Type* piece = from.size() == vector_length() ? element_type() : builder_.getIntNTy(bits / from.size());
    for (const auto [index, part] : enumerate(from)) {
      Value* value = as_type(builder_, operands_.read(part, piece), whole);
      packed = builder_.CreateOr(builder_.CreateShl(value, index * bits / from.size()), packed);
    }
    for (const auto [index, part] : enumerate(to)) {
      operands_.write(part, builder_.CreateTrunc(builder_.CreateLShr(packed, index * bits / to.size()),
                                                 builder_.getIntNTy(bits / to.size())));
    }
  }

  void load() {
    require_operands(2);
    LoadInst* access = builder_.CreateAlignedLoad(access_type(), pointer(1), alignment(), bypasses_caches());
    if (is_one_atomic()) access->setAtomic(ordering(), scope());
    if (!is_one_atomic() && spelling_.has("acquire")) builder_.CreateFence(ordering(), scope());
    Value* values = builder_.CreateBitCast(access, vector_type());
    for (const auto [index, part] : enumerate(vector_operand(0))) {
      Value* value = vector_length() == 1 ? values : builder_.CreateExtractElement(values, index);
      // The register may be wider than the type.
      operands_.write(part,
                      spelling_.type(0).starts_with("s") ? builder_.CreateSExt(value, builder_.getInt64Ty()) : value);
    }
  }

  void store() {
    require_operands(2);
    Value* values = PoisonValue::get(vector_type());
    for (const auto [index, part] : enumerate(vector_operand(1))) {
      Value* value = operands_.read(part, element_type());
      values = vector_length() == 1 ? value : builder_.CreateInsertElement(values, value, index);
    }
    if (!is_one_atomic() && spelling_.has("release")) builder_.CreateFence(ordering(), scope());
    StoreInst* access = builder_.CreateAlignedStore(builder_.CreateBitCast(values, access_type()), pointer(0),
                                                    alignment(), bypasses_caches());
    if (is_one_atomic()) access->setAtomic(ordering(), scope());
  }

  void compare_and_swap() {
    require_operands(4);
    Value* result = builder_.CreateAtomicCmpXchg(pointer(1), operands_.read(given_[2], element_type()),
                                                 operands_.read(given_[3], element_type()), alignment(), ordering(),
                                                 AtomicCmpXchgInst::getStrongestFailureOrdering(ordering()), scope());
    operands_.write(given_[0], builder_.CreateExtractValue(result, 0));
  }

  // Each number of a vector or a pair is updated by itself. `red` is `atom` without a result.
  void update() {
    const unsigned address = spelling_.has("atom") ? 1 : 0;
    require_operands(address + 2);
    const StringRef name = spelling_.type(0);
    Type* type = name.starts_with("f16") ? builder_.getHalfTy() : element_type();
    const unsigned bits = type->getPrimitiveSizeInBits();
    Type* word = builder_.getIntNTy(type_bits(name));
    Value* start = pointer(address);
    std::vector<Value*> results;
    for (const Operand& part : vector_operand(address + 1)) {
      Value* value = as_type(builder_, operands_.read(part, element_type()), word);
      Value* result = ConstantInt::get(word, 0);
      for (unsigned shift = 0; shift < type_bits(name); shift += bits) {
        Value* place = builder_.CreatePtrAdd(start, builder_.getInt64((results.size() * type_bits(name) + shift) / 8));
        Value* old =
            builder_.CreateAtomicRMW(operation(type), place, as_type(builder_, builder_.CreateLShr(value, shift), type),
                                     Align(bits / 8), ordering(), scope());
        result = builder_.CreateOr(builder_.CreateShl(as_type(builder_, old, word), shift), result);
      }
      results.push_back(result);
    }
    if (address == 0) return;
    for (const auto [part, result] : zip(vector_operand(0), results)) operands_.write(part, result);
  }

  // Only shared memory has addresses of its own.
  void convert_address() {
    require_operands(2);
    Value* result = nullptr;
    if (spelling_.has("shared") && !spelling_.has("to")) {
      result = operands_.from_shared(operands_.read(given_[1], builder_.getInt32Ty()));
    } else {
      result = operands_.read(given_[1], builder_.getPtrTy());
      if (spelling_.has("shared")) result = operands_.to_shared(result);
    }
    operands_.write(given_[0], result);
  }

  // Off NVIDIA's devices, __constant__ variables lie in ordinary memory.
  void test_space() {
    require_operands(2);
    Value* pointer = operands_.read(given_[1], builder_.getPtrTy());
    const auto is_in = [&](StringRef space) {
      return call_pure(builder_, "__pk_is_" + space, builder_.getInt1Ty(), pointer);
    };
    if (spelling_.has("shared") || spelling_.has("local")) return operands_.write(given_[0], is_in(spelling_.words[1]));
    Value* is_constant = builder_.getFalse();
    Type* address = builder_.getInt64Ty();
    for (GlobalVariable& variable : builder_.GetInsertBlock()->getModule()->globals()) {
      if (variable.getAddressSpace() != constant_space || !variable.isExternallyInitialized()) continue;
      Value* start = builder_.CreatePtrToInt(builder_.CreateAddrSpaceCast(&variable, pointer->getType()), address);
      Value* size = builder_.getInt64(variable.getDataLayout().getTypeAllocSize(variable.getValueType()));
      is_constant = builder_.CreateOr(
          builder_.CreateICmpULT(builder_.CreateSub(builder_.CreatePtrToInt(pointer, address), start), size),
          is_constant);
    }
    operands_.write(given_[0],
                    spelling_.has("const")
                        ? is_constant
                        : builder_.CreateNot(builder_.CreateOr({is_in("shared"), is_in("local"), is_constant})));
  }

  void call_library() {
    // Whether the first operand is a destination shows in whether the function has a result.
    const bool has_result = operands_.context.library.has_result(spelling_);
    if (has_result && given_.empty()) require_operands(1);
    std::vector<Operand> sources;
    for (const Operand& operand : drop_begin(given_, has_result ? 1 : 0))
      append_range(sources, operands_.elements(operand));
    Function& function = operands_.context.library.declare(spelling_, sources.size(),
                                                           !sources.empty() && operands_.is_predicate(sources.back()));
    const SmallVector<StringRef, 2> spaces = spaces_of(spelling_);
    // The types of the video instructions' sources come last.
    const unsigned first_source_type = spelling_.type(2).empty() ? 0 : 1;
    unsigned addresses = 0;
    SmallVector<Value*> arguments;
    for (const auto [index, source] : enumerate(sources)) {
      Type* type = function.getArg(index)->getType();
      const bool is_signed = spelling_.type(first_source_type + index).starts_with("s");
      arguments.push_back(type->isPointerTy()
                              ? operands_.pointer(source, addresses < spaces.size() ? spaces[addresses++] : "")
                              : operands_.read(source, type, is_signed));
    }
    Value* result = builder_.CreateCall(&function, arguments);
    if (has_result) spread(result);
  }

 private:
  void require_operands(size_t count) const {
    if (given_.size() != count)
      refuse("the PTX instruction `" + spelling_.text + "` takes " + Twine(count) + " operands");
  }

  // Over the first operand: a register, a vector, or `d|p`, whose second part may be left out.
  void spread(Value* result) {
    const Operand& first = given_.front();
    const std::vector<Operand> parts = first.text == "|" ? first.parts : operands_.elements(first);
    const auto* vector = dyn_cast<FixedVectorType>(result->getType());
    if (parts.size() > (vector != nullptr ? vector->getNumElements() : 1))
      refuse("the PTX instruction `" + spelling_.text + "` has fewer than " + Twine(parts.size()) + " results");
    for (const auto [index, part] : enumerate(parts))
      operands_.write(part, vector != nullptr ? builder_.CreateExtractElement(result, index) : result);
  }

  unsigned vector_length() const {
    return spelling_.has("v8") ? 8 : spelling_.has("v4") ? 4 : spelling_.has("v2") ? 2 : 1;
  }

  std::vector<Operand> vector_operand(size_t index) const {
    std::vector<Operand> parts = operands_.elements(given_[index]);
    if (parts.size() != vector_length())
      refuse("the PTX instruction `" + spelling_.text + "` takes a vector of " + Twine(vector_length()));
    return parts;
  }

  Type* element_type() const {
    const StringRef name = spelling_.type(0);
    if (name == "f32") return builder_.getFloatTy();
    return name == "f64" ? builder_.getDoubleTy() : builder_.getIntNTy(type_bits(name));
  }

  Type* vector_type() const {
    return vector_length() == 1 ? element_type() : FixedVectorType::get(element_type(), vector_length());
  }

  unsigned access_bits() const { return vector_type()->getPrimitiveSizeInBits(); }
  Align alignment() const { return Align(access_bits() / 8); }

  Type* access_type() const {
    if (is_one_atomic()) return builder_.getIntNTy(access_bits());
    return element_type()->isIntegerTy(128) ? FixedVectorType::get(builder_.getInt32Ty(), access_bits() / 32)
                                            : vector_type();
  }

  bool has_any(std::initializer_list<StringRef> words) const {
    return any_of(words, [&](StringRef word) { return spelling_.has(word); });
  }

  bool is_ordered() const { return has_any({"relaxed", "acquire", "release"}); }

  // PTX promises less for vectors, but CUB's scans rely on this.
  bool is_one_atomic() const { return is_ordered() && access_bits() <= 128; }

  // Programs use these hints to see each other's writes.
  bool bypasses_caches() const {
    return has_any({"volatile", "mmio", "cg", "cv", "wt"}) || (is_ordered() && !is_one_atomic());
  }

  AtomicOrdering ordering() const {
    if (spelling_.has("acq_rel")) return AtomicOrdering::AcquireRelease;
    if (spelling_.has("acquire")) return AtomicOrdering::Acquire;
    return spelling_.has("release") ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
  }

  SyncScope::ID scope() const {
    const Scope reach = spelling_.has("sys") ? Scope::system : spelling_.has("cta") ? Scope::block : Scope::device;
    return identify(reach, builder_.getContext());
  }

  AtomicRMWInst::BinOp operation(const Type* type) const {
    const bool is_signed = spelling_.type(0).starts_with("s");
    if (type->isFloatingPointTy()) return AtomicRMWInst::FAdd;
    if (spelling_.has("min")) return is_signed ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
    if (spelling_.has("max")) return is_signed ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
    static constexpr std::array<std::pair<StringLiteral, AtomicRMWInst::BinOp>, 7> operations{
        {{"add", AtomicRMWInst::Add},
         {"and", AtomicRMWInst::And},
         {"or", AtomicRMWInst::Or},
         {"xor", AtomicRMWInst::Xor},
         {"exch", AtomicRMWInst::Xchg},
         {"inc", AtomicRMWInst::UIncWrap},
         {"dec", AtomicRMWInst::UDecWrap}}};
    return find_if(operations, [&](const auto& known) { return spelling_.has(known.first); })->second;
  }

  Value* pointer(size_t index) {
    const SmallVector<StringRef, 2> spaces = spaces_of(spelling_);
    return operands_.pointer(given_[index], spaces.empty() ? "" : spaces.front());
  }

  const Spelling& spelling_;
  const std::vector<Operand>& given_;
  Operands& operands_;
  Builder& builder_;
};

#define PK_ACCESS "mmio?.cta|gpu|sys?.global|shared|local|const?.v2|v4|v8?."
#define PK_TYPES "b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"
#define PK_ATOMIC "relaxed|acquire|release|acq_rel?.cta|gpu|sys?.global|shared?."

constexpr std::array<std::pair<StringLiteral, void (Emitter::*)()>, 8> written_here{{
    {"mov.v2|v4?.pred|" PK_TYPES, &Emitter::move},
    {"ld|ldu.weak|volatile|relaxed|acquire?.ca|cg|cs|lu|cv?.nc?." PK_ACCESS PK_TYPES, &Emitter::load},
    {"st.weak|volatile|relaxed|release?.wb|cg|cs|wt?." PK_ACCESS PK_TYPES, &Emitter::store},
    {"atom.cas." PK_ATOMIC "b16|b32|b64", &Emitter::compare_and_swap},
    {"atom|red.add|and|or|xor|exch|min|max|inc|dec." PK_ATOMIC "b32|b64|u32|u64|s32|s64", &Emitter::update},
    {"atom|red.add.noftz?.v2|v4|v8?." PK_ATOMIC "f16|f16x2|f32|f64", &Emitter::update},
    {"cvta.to?.global|shared|local|const.u64", &Emitter::convert_address},
    {"isspacep.global|shared|local|const", &Emitter::test_space},
}};

#undef PK_ATOMIC
#undef PK_TYPES
#undef PK_ACCESS

}  // namespace

void emit_instruction(const Statement& instruction, Operands& operands) {
  Emitter emitter(instruction, operands);
  for (const auto& [pattern, emit] : written_here) {
    if (matches(pattern, instruction.spelling)) return (emitter.*emit)();
  }
  emitter.call_library();
}

}  // namespace pk::compiler::ptx

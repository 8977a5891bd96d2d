// Moves a matrix's elements between lanes and registers. If the two layouts agree on the lanes, no code is needed.
#include "compiler/matrix/fragment.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// A register, as another lane holds it. That lane is `base` with these bits set.
struct Request {
  Value* value;
  unsigned lane_bits;
};

Value* shuffle(Builder& builder, Value* word, Value* lane) {
  CallInst* result = call(builder, "__pk_shuffle", builder.getInt32Ty(),
                          {builder.getInt32(UINT32_MAX), word, builder.getInt32(0), lane, builder.getInt32(32)});
  result->getCalledFunction()->setConvergent();
  return result;
}

// Where each shuffle is a site, dozens of them for each product would take minutes to compile.
Scalars shuffle_in_loop(Builder& builder, ArrayRef<Request> words, Value* base) {
  Function& function = *builder.GetInsertBlock()->getParent();
  auto* type = ArrayType::get(builder.getInt32Ty(), words.size());
  Value* array = Builder(&function.getEntryBlock().front()).CreateAlloca(type);
  std::vector<uint32_t> lanes;
  for (const auto& [index, word] : enumerate(words)) {
    builder.CreateStore(word.value, builder.CreateConstInBoundsGEP2_32(type, array, 0, index));
    lanes.push_back(word.lane_bits);
  }
  auto* table = new GlobalVariable(*function.getParent(), type, true, GlobalValue::PrivateLinkage,
                                   ConstantDataArray::get(builder.getContext(), lanes), "matrix_lanes");
  table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  repeat(builder, words.size(), [&](Value* index) {
    Value* place = builder.CreateInBoundsGEP(builder.getInt32Ty(), array, index);
    Value* lane =
        builder.CreateLoad(builder.getInt32Ty(), builder.CreateInBoundsGEP(builder.getInt32Ty(), table, index));
    builder.CreateStore(shuffle(builder, builder.CreateLoad(builder.getInt32Ty(), place), builder.CreateOr(base, lane)),
                        place);
  });
  Scalars results;
  for (unsigned index = 0; index < words.size(); ++index)
    results.push_back(
        builder.CreateLoad(builder.getInt32Ty(), builder.CreateConstInBoundsGEP2_32(type, array, 0, index)));
  return results;
}

Scalars exchange(Builder& builder, const Target& target, ArrayRef<Request> requests, Value* base) {
  Type* type = requests.front().value->getType();
  const unsigned length = type->getScalarSizeInBits() / 32;
  Type* bits = builder.getIntNTy(32 * length);
  std::vector<Request> words;
  for (const Request& request : requests) {
    for (uint64_t part = 0; part < length; ++part) {
      Value* shifted = builder.CreateLShr(builder.CreateBitCast(request.value, bits), 32 * part);
      words.push_back({builder.CreateTrunc(shifted, builder.getInt32Ty()), request.lane_bits});
    }
  }
  Scalars shuffled;
  if (schedules_lanes(target)) {
    shuffled = shuffle_in_loop(builder, words, base);
  } else {
    for (const Request& word : words)
      shuffled.push_back(shuffle(builder, word.value, builder.CreateOr(base, word.lane_bits)));
  }
  Scalars results;
  for (size_t first = 0; first < shuffled.size(); first += length) {
    Value* joined = builder.CreateZExt(shuffled[first], bits);
    if (length == 2)
      joined = builder.CreateOr(joined, builder.CreateShl(builder.CreateZExt(shuffled[first + 1], bits), 32));
    results.push_back(builder.CreateBitCast(joined, type));
  }
  return results;
}

// The bits of a number in the old layout, whose bits are `letters`, that an index in the new one settles.
unsigned settled_bits(StringRef letters, StringRef new_letters, unsigned index) {
  unsigned number = 0;
  for (const auto& [bit, letter] : enumerate(letters)) {
    const size_t place = new_letters.find(letter);
    if (letter != support::repeated_bit && place != StringRef::npos) number |= (index >> place & 1) << bit;
  }
  return number;
}

class Rearrangement {
 public:
  Rearrangement(Builder& builder, const Target& target, const Fragment& from, const MatrixLayout& to)
      : builder_(builder), target_(target), from_(from), to_(to) {}

  Scalars run() {
    for (const auto& [bit, letter] : enumerate(from_.layout.index)) {
      if (letter != support::repeated_bit && is_contained(to_.lane, letter))
        choices_.emplace_back(1U << bit, lane_has(letter));
    }
    fetch_from_other_lanes();
    const std::string held = from_.layout.lane + from_.layout.index;
    std::string padding = support::letters_of(MatrixAxis::k, support::max_matrix_extent);
    std::erase_if(padding, [&](char letter) { return is_contained(held, letter); });
    Value* zero = Constant::getNullValue(from_.elements.front()->getType());
    Scalars elements;
    for (unsigned index = 0; index < to_.count(); ++index) {
      Value* value = choose(choices_, settled_bits(from_.layout.lane, to_.index, index),
                            settled_bits(from_.layout.index, to_.index, index));
      for (const char letter : padding) {
        if (is_contained(to_.lane, letter)) value = builder_.CreateSelect(lane_has(letter), zero, value);
      }
      elements.push_back(settled_bits(padding, to_.index, index) != 0 ? zero : value);
    }
    return elements;
  }

 private:
  // A bit of the old index, and whether this lane needs it set.
  using Choice = std::pair<unsigned, Value*>;

  Value* lane_bit(size_t bit) {
    return builder_.CreateAnd(builder_.CreateLShr(call_pure(builder_, "__pk_lane", builder_.getInt32Ty()), bit), 1);
  }

  Value* lane_has(char letter) { return builder_.CreateIsNotNull(lane_bit(to_.lane.find(letter))); }

  // Where the new layout does not care, a lane keeps to those that are like itself.
  size_t source_of_lane_bit(size_t bit) const {
    const char letter = from_.layout.lane[bit];
    if (letter != support::repeated_bit && is_contained(to_.index, letter)) return std::string::npos;
    return letter != support::repeated_bit && is_contained(to_.lane, letter) ? to_.lane.find(letter) : bit;
  }

  void fetch_from_other_lanes() {
    const auto lane_bits = seq(from_.layout.lane.size());
    if (all_of(lane_bits, [&](size_t bit) { return source_of_lane_bit(bit) == bit; })) {
      fetched_[0] = from_.elements;
      return;
    }
    Value* base = builder_.getInt32(0);
    for (const size_t bit : lane_bits) {
      if (const size_t source = source_of_lane_bit(bit); source != std::string::npos)
        base = builder_.CreateOr(builder_.CreateShl(lane_bit(source), bit), base);
    }
    for (unsigned index = 0; index < to_.count(); ++index) fetched_[settled_bits(from_.layout.lane, to_.index, index)];
    const Scalars registers = pack(builder_, from_.element, from_.elements);
    std::vector<Request> requests;
    for (const auto& entry : fetched_) {
      for (Value* value : registers) requests.push_back({value, entry.first});
    }
    const Scalars results = exchange(builder_, target_, requests, base);
    ArrayRef<Value*> rest = results;
    for (auto& entry : fetched_) {
      entry.second = unpack(builder_, from_.element, rest.take_front(registers.size()));
      rest = rest.drop_front(registers.size());
    }
  }

  Value* choose(ArrayRef<Choice> choices, unsigned lane_bits, unsigned index) {
    if (choices.empty()) return fetched_.at(lane_bits)[index];
    const auto [bit, is_set] = choices.front();
    Value* with = choose(choices.drop_front(), lane_bits, index | bit);
    return builder_.CreateSelect(is_set, with, choose(choices.drop_front(), lane_bits, index));
  }

  Builder& builder_;
  const Target& target_;
  const Fragment& from_;
  const MatrixLayout& to_;
  std::vector<Choice> choices_;
  std::map<unsigned, Scalars> fetched_;  // the elements of other lanes, by the bits in which those differ
};

}  // namespace

Fragment without_repeats(const Fragment& fragment) {
  Fragment result{fragment.element, fragment.layout, {}};
  std::erase(result.layout.index, support::repeated_bit);
  for (unsigned index = 0; index < result.layout.count(); ++index)
    result.elements.push_back(fragment.elements[settled_bits(fragment.layout.index, result.layout.index, index)]);
  return result;
}

Fragment rearrange(Builder& builder, const Target& target, const Fragment& from, const MatrixLayout& to) {
  const Fragment distinct = without_repeats(from);
  return {from.element, to, Rearrangement(builder, target, distinct, to).run()};
}

}  // namespace pk::compiler

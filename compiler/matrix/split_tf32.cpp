// A tf32 number is the exact sum of two bfloat16 ones, which a unit multiplies far faster than single lanes can:
//
//   a * b   ->   [a.high a.low] * [b.high b.high] + [a.high a.low] * [b.low b.low]
//
// A low part may be zero, so the high part that it meets counts as zero if it is infinite.
#include "compiler/matrix/products.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

struct Parts {
  Value* high;
  Value* finite_high;
  Value* low;

  Parts(Builder& builder, Value* element) {
    const auto bits = [&](Value* value) { return builder.CreateBitCast(value, builder.getInt32Ty()); };
    const auto top = [&](Value* value) {
      return builder.CreateTrunc(builder.CreateLShr(value, 16), builder.getInt16Ty());
    };
    Value* whole = widen(builder, MatrixElement::tf32, element);
    Value* exponent = builder.getInt32(0x7f800000);
    Value* is_finite = builder.CreateICmpNE(builder.CreateAnd(bits(whole), exponent), exponent);
    Value* rest =
        builder.CreateFSub(whole, builder.CreateBitCast(builder.CreateAnd(bits(whole), 0xffff0000), whole->getType()));
    // A NaN may have all of its payload in the bits that are cut off.
    high = builder.CreateSelect(builder.CreateFCmpUNO(whole, whole), builder.getInt16(0x7fff), top(bits(whole)));
    finite_high = builder.CreateSelect(is_finite, top(bits(whole)), builder.getInt16(0));
    low = builder.CreateSelect(is_finite, top(bits(rest)), builder.getInt16(0));
  }
};

// Each element becomes two that follow each other in depth.
Fragment doubled(Builder& builder, const Fragment& fragment, Value* Parts::* first, Value* Parts::* second) {
  const std::string depths = support::letters_of(MatrixAxis::k, support::max_matrix_extent);
  Fragment result{MatrixElement::bfloat16, fragment.layout, {}};
  for (char& letter : concat<char>(result.layout.lane, result.layout.index)) {
    if (is_contained(depths, letter)) letter = depths.at(depths.find(letter) + 1);
  }
  result.layout.index.insert(0, 1, depths.front());
  for (Value* element : fragment.elements) {
    const Parts parts(builder, element);
    result.elements.append({parts.*first, parts.*second});
  }
  return result;
}

}  // namespace

Fragment multiply_as_bfloat16(Builder& builder, const Product& product,
                              function_ref<Fragment(const Product&)> multiply) {
  const MatrixShape shape{product.shape.m, product.shape.n, 2 * product.shape.k};
  const Fragment sums = multiply({shape, doubled(builder, product.a, &Parts::finite_high, &Parts::low),
                                  doubled(builder, product.b, &Parts::low, &Parts::low), product.c});
  return multiply({shape, doubled(builder, product.a, &Parts::high, &Parts::low),
                   doubled(builder, product.b, &Parts::high, &Parts::finite_high), sums});
}

}  // namespace pk::compiler

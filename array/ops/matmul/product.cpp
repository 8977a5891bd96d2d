#include "array/ops/matmul/product.hpp"

namespace pk::array {

Product::Product(const Array& left_factor, const Array& right_factor, const Array& target, pk_dtype factor_type,
                 pk_dtype sum_type)
    : left(left_factor),
      right(right_factor),
      addend(target),
      result(target),
      stored(factor_type),
      sums(sum_type),
      alpha(Operand::of_number(pk_value_int(1), sums)),
      beta(Operand::of_number(pk_value_int(0), sums)) {
  for (Array* factor : {&left, &right}) {
    while (factor->rank() < result.rank()) factor->insert_axis(0);
  }
}

void Product::scale(const Operand& given_alpha, const Operand& given_beta, const Array& given_addend) {
  const auto differs = [](const Operand& given, const Operand& plain) {
    return given.kind != Operand::Kind::number || given.number != plain.number;
  };
  is_scaled = differs(given_alpha, alpha) || differs(given_beta, beta);
  alpha = given_alpha;
  beta = given_beta;
  if (is_scaled) addend = given_addend;
}

}  // namespace pk::array

// One matrix product, with its arrays and types settled.
#pragma once

#include "array/expression/expression.hpp"
#include "array/ops/matmul/interface.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// result = alpha * left @ right + beta * addend
struct Product {
  // The factors have the result's rank, of at least 2, and the addend has its shape. No two elements of the result
  // share a place. None is one of a factor, alpha or beta, or another of the addend than its own.
  Array left, right, addend, result;
  pk_dtype stored;  // what the factors are converted to
  pk_dtype sums;    // what products are added in, and what alpha and beta are seen as
  Operand alpha, beta;
  bool is_scaled = false;  // else alpha is 1 and beta 0
  bool conjugate_left = false, conjugate_right = false;
  bool allows_tf32 = false;
  ResultPart part = ResultPart::all;

  // The plain product, whose factors may have fewer axes than the result.
  Product(const Array& left_factor, const Array& right_factor, const Array& target, pk_dtype factor_type,
          pk_dtype sum_type);

  // Each is a number, or an array without axes.
  void scale(const Operand& given_alpha, const Operand& given_beta, const Array& given_addend);

  size_t row_axis() const { return result.rank() - 2; }
  size_t column_axis() const { return result.rank() - 1; }
  int64_t rows() const { return result.shape[row_axis()]; }
  int64_t columns() const { return result.shape.back(); }
  int64_t depth() const { return left.shape.back(); }
  int64_t matrices() const { return result.size() / rows() / columns(); }
};

}  // namespace pk::array

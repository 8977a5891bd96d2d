// The matrix product, for the operations that are built on it.
#pragma once

#include "array/ops/matmul/product.hpp"

namespace pk::array {

struct ProductOptions {
  pk_value alpha = pk_value_int(1), beta = pk_value_int(0);
  bool conjugate_left = false, conjugate_right = false;
  ResultPart part = ResultPart::all;  // the rest of the result keeps its values
};

// result = alpha * left @ right + beta * result, where a term whose number is 0 is left out, NaNs and all. Each array
// has at least two axes, and the factors' others broadcast to the result's. No element of the result may be one of a
// factor, but they may be blocks of one matrix.
void multiply_into(Context& context, const Array& left, const Array& right, const Array& result,
                   const ProductOptions& options = {});

void multiply(Context& context, Product product);

pk_dtype common_type(const Context& context, const Array& left, const Array& right);

// Sums `code`, in x and y, along `axis` of the broadcast shape. Products of 16-bit floats are not rounded.
void sum_products(Context& context, const char* code, const Operand& left, const Operand& right, size_t axis,
                  const Array& result);

}  // namespace pk::array

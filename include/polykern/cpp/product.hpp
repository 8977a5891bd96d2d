// The matrix product with a scale and an addend. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_PRODUCT_HPP
#define POLYKERN_CPP_PRODUCT_HPP

#include <polykern/product.h>
#include <polykern/cpp/array.hpp>

namespace pk {

// alpha * left @ right, as a new array. `flags` are PK_PRODUCT_*.
inline Array matmul(const Array& left, const Array& right, const Value& alpha = true, pk_dtype dtype = PK_DTYPE_AUTO,
                    uint64_t flags = 0) {
  auto options = detail::sized<pk_product_options>();
  options.flags = flags;
  options.alpha = alpha;
  options.dtype = dtype;
  return Array::make(left.queue(), pk_array_multiply_add, left.get(), right.get(), &options, nullptr);
}

// target = alpha * left @ right + beta * target
inline void matmul_into(const Array& target, const Array& left, const Array& right, const Value& alpha = true,
                        const Value& beta = false, uint64_t flags = 0) {
  auto options = detail::sized<pk_product_options>();
  options.flags = flags;
  options.alpha = alpha;
  options.beta = beta;
  options.addend = target.get();
  options.dtype = target.dtype();
  check(pk_array_multiply_add(target.queue().get(), left.get(), right.get(), &options, target.get(), nullptr));
}

}  // namespace pk

#endif

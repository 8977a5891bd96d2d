// The type that several operands have in common.
#pragma once

#include <span>
#include "array/model/dtype.hpp"

namespace pk::array {

// The smallest float type that holds every value of an integer type; a float or complex type itself.
pk_dtype inexact(pk_dtype dtype, bool doubles);

// NumPy's rules. Without `doubles`, a result has them only where an operand does.
class Promotion {
 public:
  explicit Promotion(bool doubles) : doubles_(doubles) {}
  void add(pk_dtype dtype);
  void add_number(const pk_value& number);
  pk_dtype result() const;

 private:
  bool doubles_;
  pk_dtype exact_ = PK_DTYPE_AUTO;  // of the bools and integers
  uint32_t widest_exact_ = 0;
  pk_dtype inexact_ = PK_DTYPE_AUTO;
  Generality weak_kind_ = Generality::none;  // of the numbers without a type
  bool weak_needs_uint64_ = false;
};

// Of a caller's arrays and numbers.
pk_dtype promoted(std::span<const pk_value> values, bool doubles);

}  // namespace pk::array

#include "array/model/promotion.hpp"
#include "array/model/handles.hpp"
#include "array/model/number.hpp"

namespace pk::array {
namespace {

pk_dtype promote_exact(pk_dtype a, pk_dtype b) {
  if (a == PK_DTYPE_AUTO || a == PK_DTYPE_BOOL) return b;
  if (b == PK_DTYPE_BOOL) return a;
  if (a == PK_DTYPE_FLOAT64) return a;
  if (kind_of(a) == kind_of(b)) return std::max(a, b);
  const auto [with_sign, without] = std::minmax(a, b);
  if (without == PK_DTYPE_UINT64) return PK_DTYPE_FLOAT64;
  return std::max<pk_dtype>(with_sign, without - PK_DTYPE_UINT8 + PK_DTYPE_INT16);
}

pk_dtype promote_inexact(pk_dtype a, pk_dtype b) {
  if (a == PK_DTYPE_AUTO || a == b) return b;
  const pk_dtype real = std::max<pk_dtype>({type_of(a).real, type_of(b).real, PK_DTYPE_FLOAT32});
  return is_complex(a) || is_complex(b) ? complex_of(real) : real;
}

}  // namespace

pk_dtype inexact(pk_dtype dtype, bool doubles) {
  if (!is_exact(dtype)) return dtype;
  return size_of(dtype) == 1 ? pk_dtype{PK_DTYPE_FLOAT16} : default_float(doubles && size_of(dtype) > 2);
}

void Promotion::add(pk_dtype dtype) {
  if (!is_exact(dtype)) {
    inexact_ = promote_inexact(inexact_, dtype);
    return;
  }
  exact_ = promote_exact(exact_, dtype);
  widest_exact_ = std::max(widest_exact_, size_of(dtype));
}

void Promotion::add_number(const pk_value& number) {
  if (number.dtype != PK_DTYPE_AUTO) return add(number.dtype);
  weak_kind_ = std::max(weak_kind_, is_integer(number) ? uint32_t{PK_VALUE_INT} : number.kind);
  weak_needs_uint64_ |= number.kind == PK_VALUE_UINT && number.integer < 0;
}

pk_dtype Promotion::result() const {
  pk_dtype strong = exact_ == PK_DTYPE_FLOAT64 ? default_float(doubles_) : exact_;
  if (inexact_ != PK_DTYPE_AUTO) {
    strong = widest_exact_ > 1 ? promote_inexact(inexact_, default_float(doubles_ && widest_exact_ > 2)) : inexact_;
  }
  const uint32_t kind = strong != PK_DTYPE_AUTO ? kind_of(strong) : uint32_t{PK_VALUE_NONE};
  if (weak_kind_ == PK_VALUE_COMPLEX) return complex_of(kind >= PK_VALUE_FLOAT ? strong : default_float(doubles_));
  if (weak_kind_ == PK_VALUE_FLOAT && kind < PK_VALUE_FLOAT) return default_float(doubles_);
  if (weak_kind_ == PK_VALUE_INT && kind <= PK_VALUE_BOOL) return weak_needs_uint64_ ? PK_DTYPE_UINT64 : PK_DTYPE_INT64;
  if (strong != PK_DTYPE_AUTO) return strong;
  return weak_kind_ == PK_VALUE_BOOL ? pk_dtype{PK_DTYPE_BOOL} : default_float(doubles_);
}

pk_dtype promoted(std::span<const pk_value> values, bool doubles) {
  Promotion promotion(doubles);
  for (const pk_value& value : values) {
    if (value.kind == PK_VALUE_ARRAY) {
      promotion.add(pin_array(value.array, "operand")->dtype);
    } else {
      promotion.add_number(checked_number(value, "an operand"));
    }
  }
  return promotion.result();
}

}  // namespace pk::array

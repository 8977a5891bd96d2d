#include "array/model/promotion.hpp"
#include "array/model/handles.hpp"
#include "array/model/number.hpp"

namespace pk::array {
namespace {

pk_dtype promote_exact(pk_dtype a, pk_dtype b) {
  if (a == PK_DTYPE_AUTO || a == PK_DTYPE_BOOL) return b;
  if (b == PK_DTYPE_BOOL) return a;
  if (a == PK_DTYPE_FLOAT64) return a;
  const auto wider = [](pk_dtype first, pk_dtype second) { return size_of(first) >= size_of(second) ? first : second; };
  if (kind_of(a) == kind_of(b)) return wider(a, b);
  const auto [with_sign, without] = kind_of(a) == PK_VALUE_INT ? std::pair(a, b) : std::pair(b, a);
  switch (without) {
    case PK_DTYPE_UINT8:
      return wider(with_sign, PK_DTYPE_INT16);
    case PK_DTYPE_UINT16:
      return wider(with_sign, PK_DTYPE_INT32);
    case PK_DTYPE_UINT32:
      return PK_DTYPE_INT64;
    default:
      return PK_DTYPE_FLOAT64;
  }
}

pk_dtype promote_inexact(pk_dtype a, pk_dtype b) {
  if (a == PK_DTYPE_AUTO || a == b) return b;
  const pk_dtype real = default_float(needs_doubles(a) || needs_doubles(b));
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
  weak_kind_ = std::max(weak_kind_, is_integer(number) ? Generality::signed_integer : generality_of(number.kind));
  weak_needs_uint64_ |= number.kind == PK_VALUE_UINT && number.integer < 0;
}

pk_dtype Promotion::result() const {
  pk_dtype strong = exact_ == PK_DTYPE_FLOAT64 ? default_float(doubles_) : exact_;
  if (inexact_ != PK_DTYPE_AUTO) {
    strong = widest_exact_ > 1 ? promote_inexact(inexact_, default_float(doubles_ && widest_exact_ > 2)) : inexact_;
  }
  const bool is_float = strong != PK_DTYPE_AUTO && !is_exact(strong);
  const bool is_number = strong != PK_DTYPE_AUTO && strong != PK_DTYPE_BOOL;
  if (weak_kind_ == Generality::complex) return complex_of(is_float ? strong : default_float(doubles_));
  if (weak_kind_ == Generality::real && !is_float) return default_float(doubles_);
  if (weak_kind_ == Generality::signed_integer && !is_number)
    return weak_needs_uint64_ ? PK_DTYPE_UINT64 : PK_DTYPE_INT64;
  if (strong != PK_DTYPE_AUTO) return strong;
  return weak_kind_ == Generality::boolean ? pk_dtype{PK_DTYPE_BOOL} : default_float(doubles_);
}

pk_dtype promoted(std::span<const pk_value> values, bool doubles) {
  Promotion promotion(doubles);
  for (const pk_value& value : values) {
    if (value.kind == PK_VALUE_ARRAY) {
      promotion.add(pin_view(value.array, "operand")->dtype);
    } else {
      promotion.add_number(checked_number(value, "an operand"));
    }
  }
  return promotion.result();
}

}  // namespace pk::array

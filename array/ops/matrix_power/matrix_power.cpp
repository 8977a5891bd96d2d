// Integer powers of square matrices.
#include "array/ops/copy/copy.hpp"
#include "array/ops/linalg/matrices.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/matmul/matmul.hpp"

namespace pk::array::linalg {
namespace {

Array power(Context& context, const Array& a, uint64_t exponent) {
  if (exponent == 0) {
    return map(context,
               {.code = "x == y",
                .operands = {Operand::position(a.shape, a.rank() - 2), Operand::position(a.shape, a.rank() - 1)},
                .dtype = a.dtype});
  }
  const auto times = [&](const Array& left, const Array& right) {
    Array product = context.allocate(a.dtype, a.shape);
    multiply_into(context, left, right, product);
    return product;
  };
  Array result = exponent == 1 ? copy(context, a) : a;
  for (uint64_t bit = std::bit_floor(exponent) / 2; bit != 0; bit /= 2) {
    result = times(result, result);
    if ((exponent & bit) != 0) result = times(result, a);
  }
  return result;
}

}  // namespace
}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_matrix_power(pk_queue queue, pk_array a, int64_t exponent, pk_array* power) {
  return make_array(__func__, power, [&] {
    Array base = squares_of(a, "a");
    if (exponent < 0) {
      const auto invert = [&](pk_array* inverse) { return pk_linalg_inverse(queue, a, inverse, nullptr); };
      base = array_of(make<pk_array>(invert).get());
    }
    const auto bits = static_cast<uint64_t>(exponent);
    return linalg::power(LockedContext(queue), base, exponent < 0 ? -bits : bits);
  });
}

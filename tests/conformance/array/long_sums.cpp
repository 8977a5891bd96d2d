// Rounding errors must not grow with the length of a sum.
#include "arrays.hpp"

using namespace pk::test;

namespace {

// Of float32, in units of its last place.
constexpr double tolerance = 1e-5 / 0x1p-23;

// One number, broadcast: a sum of equal terms rounds the same way at each step.
Array constant(const Trial& trial, pk_dtype dtype, Number value, const Lengths& shape) {
  return made(pk_array_broadcast, trial.upload({dtype, {value}}), shape.data(), shape.size());
}

}  // namespace

ARRAY_PROPERTY("a product over a long inner axis is accurate", 2) {
  const int64_t depth = is_rig() ? 9001 : 70001;
  const Number term = rounded(1.1L, PK_DTYPE_FLOAT32);
  const Array tall = constant(trial, PK_DTYPE_FLOAT32, term, {depth, 20});
  const Array product = made(pk_array_matmul, trial.queue(), made(pk_array_transpose, tall, nullptr, 0), tall, nullptr);
  const Host expected(PK_DTYPE_FLOAT32, {20, 20}, [&](const Lengths&) { return term * term * Number(depth); });
  trial.expect(product, expected, tolerance);
}

ARRAY_PROPERTY("the parts and chains of a long product cover its inner axis once", 2) {
  // A lone matrix is split among blocks. A batch fills a small device, and its 16-bit sums must stay wide meanwhile.
  for (const auto& [dtype, batch] : {std::pair<pk_dtype, int64_t>{PK_DTYPE_INT32, 1}, {PK_DTYPE_FLOAT16, 3}}) {
    constexpr int64_t side = 17, depth = 8203;
    const Host left(dtype, {batch, side, depth},
                    [](const Lengths& at) { return (at[2] < depth / 2 ? 1 : -1) * (1 + (at[0] + at[1] + at[2]) % 3); });
    const Host right(dtype, {depth, 1}, [&](const Lengths&) { return trial.below(2); });
    const Array columns = made(pk_array_broadcast, trial.upload(right), Lengths{depth, side}.data(), 2);
    trial.expect(made(pk_array_matmul, trial.queue(), trial.upload(left), columns, nullptr),
                 {dtype, {batch, side, side}, [&](const Lengths& at) {
                    long double sum = 0;
                    for (int64_t inner = 0; inner < depth; ++inner)
                      sum += left.values[(at[0] * side + at[1]) * depth + inner].real() * right.values[inner].real();
                    return sum;
                  }});
  }
}

ARRAY_EXAMPLE("the variance of a long ramp is accurate") {
  constexpr int64_t steps = 2'800'000;
  const pk_value stop = pk_value_int(3 * steps);
  const Array positions = made(pk_array_arange, trial.queue(), PK_DTYPE_INT32, nullptr, &stop, nullptr);
  const Code ramp("x / 3", {}, PK_DTYPE_FLOAT32);
  const pk_reduce_options options{.struct_size = sizeof options, .map = ramp};
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_VARIANCE, positions, &options, nullptr),
               {PK_DTYPE_FLOAT32, {}, [](const Lengths&) { return (steps * steps - 1) / 12.0L; }}, tolerance);
}

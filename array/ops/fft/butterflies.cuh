// Short transforms in registers, of any length.
#pragma once

#include "array/ops/fft/pairs.cuh"

namespace pk::array::fft {

constexpr unsigned least_factor(unsigned number) {
  unsigned factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
}

// The powers of exp(-2 pi i / radix). Kernels have no long double, so the series is summed in fixed point.
template <unsigned radix>
struct Roots {
  Part re[radix], im[radix];

  constexpr Roots() {
    constexpr int point = 60;
    constexpr __int128 one = __int128(1) << point, pi = 0x3243F6A8885A308D;
    for (unsigned power = 0; power < radix; ++power) {
      const __int128 angle = pi * 2 * (2 * power > radix ? int(radix - power) : -int(power)) / radix;
      __int128 sums[4] = {}, term = one;
      for (unsigned order = 0; term != 0; term = term * angle / one / ++order) sums[order % 4] += term;
      re[power] = Part(int64_t(sums[0] - sums[2])) / Part(int64_t(one));
      im[power] = Part(int64_t(sums[1] - sums[3])) / Part(int64_t(one));
    }
  }
};

// `power` is a constant once loops are unrolled.
template <unsigned radix, class T>
PK_INLINE Pair<T> turned(const Pair<T>& value, unsigned power) {
  constexpr Roots<radix> roots;
  if (power == 0) return value;
  if (4 * power == radix) return value.times_minus_i();
  if (8 * power == radix) return (value + value.times_minus_i()).scaled(roots.re[power]);
  if (8 * power == 3 * radix) return (value - value.times_minus_i()).scaled(roots.re[power]);
  return value * Pair<Part>{roots.re[power], roots.im[power]};
}

// Results k and radix - k share their products.
template <unsigned radix, class T>
PK_INLINE void odd_butterfly(Pair<T> (&values)[radix]) {
  constexpr Roots<radix> roots;
  constexpr unsigned half = radix / 2;
  const Pair<T> first = values[0];
  Pair<T> sums[half], differences[half];
#pragma unroll
  for (unsigned term = 0; term < half; ++term) {
    sums[term] = values[term + 1] + values[radix - 1 - term];
    differences[term] = values[term + 1] - values[radix - 1 - term];
    values[0] = values[0] + sums[term];
  }
#pragma unroll
  for (unsigned result = 1; result <= half; ++result) {
    Pair<T> even = first, odd = differences[0].scaled(roots.im[result]);
#pragma unroll
    for (unsigned term = 0; term < half; ++term) {
      const unsigned power = result * (term + 1) % radix;
      even = even + sums[term].scaled(roots.re[power]);
      if (term != 0) odd = odd + differences[term].scaled(roots.im[power]);
    }
    values[result] = even - odd.times_minus_i();
    values[radix - result] = even + odd.times_minus_i();
  }
}

template <unsigned radix, class T>
PK_INLINE void butterfly(Pair<T> (&values)[radix]) {
  if constexpr (radix == 2) {
    const Pair<T> first = values[0];
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else if constexpr (radix > 2) {
    constexpr unsigned rows = radix % 4 == 0 && radix > 4 ? 4 : least_factor(radix), columns = radix / rows;
    if constexpr (columns == 1) {
      odd_butterfly(values);
    } else {
      // Good and Thomas's order needs no twiddles, where the factors have none in common.
      constexpr bool are_coprime = columns % least_factor(rows) != 0;
      Pair<T> grid[rows][columns];
#pragma unroll
      for (unsigned column = 0; column < columns; ++column) {
        Pair<T> part[rows];
#pragma unroll
        for (unsigned row = 0; row < rows; ++row)
          part[row] = values[(row * columns + column * (are_coprime ? rows : 1)) % radix];
        butterfly(part);
#pragma unroll
        for (unsigned row = 0; row < rows; ++row)
          grid[row][column] = are_coprime ? part[row] : turned<radix>(part[row], row * column);
      }
#pragma unroll
      for (unsigned row = 0; row < rows; ++row) butterfly(grid[row]);
#pragma unroll
      for (unsigned result = 0; result < radix; ++result)
        values[result] = grid[result % rows][are_coprime ? result % columns : result / rows];
    }
  }
}

}  // namespace pk::array::fft

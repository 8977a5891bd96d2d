#include "conformance/fft/reference.hpp"

#include <bit>
#include <numbers>

namespace pk::test {
namespace {

using Number = std::complex<long double>;
using Line = std::vector<Number>;

Number turn(long double turns) { return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns); }

// The definition, on the sums of each residue class of the least prime factor.
Line by_classes(const Line& line, const Line& roots) {
  const size_t length = line.size();
  if (length == 1) return line;
  size_t factor = 2;
  while (length % factor != 0) ++factor;
  const size_t rest = length / factor;
  const size_t step = roots.size() / length;
  Line results(length);
  Line members(rest);
  for (size_t residue = 0; residue < factor; ++residue) {
    for (size_t index = 0; index < rest; ++index) members[index] = line[index * factor + residue];
    const Line sums = by_classes(members, roots);
    for (size_t index = 0; index < length; ++index)
      results[index] += sums[index % rest] * roots[residue * index % length * step];
  }
  return results;
}

// j k = (j^2 + k^2 - (k - j)^2) / 2 turns the sum into a convolution, where the definition would take too long.
Line by_convolution(const Line& line, long double sign) {
  const size_t length = line.size();
  const size_t size = std::bit_ceil(2 * length);
  Line chirp(length);
  Line signal(size);
  Line filter(size);
  for (size_t index = 0; index < length; ++index) {
    chirp[index] = turn(sign * static_cast<long double>(index * index % (2 * length)) / (2.0L * length));
    signal[index] = line[index] * chirp[index];
    filter[index] = filter[(size - index) % size] = std::conj(chirp[index]);
  }
  signal = reference_transform(signal, false);
  filter = reference_transform(filter, false);
  for (size_t index = 0; index < size; ++index) signal[index] *= filter[index] / static_cast<long double>(size);
  signal = reference_transform(signal, true);
  for (size_t index = 0; index < length; ++index) chirp[index] *= signal[index];
  return chirp;
}

}  // namespace

Line reference_transform(const Line& line, bool is_inverse) {
  const long double sign = is_inverse ? 1 : -1;
  constexpr size_t largest_direct_factor = 300;
  size_t rest = line.size();
  for (size_t factor = 2; factor <= largest_direct_factor; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  if (rest != 1) return by_convolution(line, sign);
  Line roots(line.size());
  for (size_t index = 0; index < line.size(); ++index)
    roots[index] = turn(sign * static_cast<long double>(index) / static_cast<long double>(line.size()));
  return by_classes(line, roots);
}

}  // namespace pk::test

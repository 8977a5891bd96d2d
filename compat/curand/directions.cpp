#include "directions.hpp"

#include <algorithm>

#ifdef POLYKERN_HAS_SOBOL_TABLE
#include <rocrand/rocrand_sobol32_precomputed.h>
#endif

namespace pk::rand {
namespace {

using Word = unsigned long long;

// Bit i of `taps` says that the number i places earlier is a term.
Word next_direction(const Word* next, int degree, unsigned taps) {
  Word sum = next[-degree] ^ next[-degree] >> degree;
  for (int back = 1; back < degree; ++back) sum ^= (taps >> back & 1) != 0 ? next[-back] : 0;
  return sum;
}

// The numbers follow a recurrence, which the first 32 show. Each one's lowest bit is below those of the earlier ones.
bool extend_with_degree(Word* directions, int degree) {
  unsigned taps = 0;
  for (int back = 1; back < degree; ++back) {
    const Word missing = directions[degree] ^ next_direction(directions + degree, degree, taps);
    taps |= (missing >> (63 - (degree - back)) & 1) << back;
  }
  for (int index = degree; index < 64; ++index) {
    const Word next = next_direction(directions + index, degree, taps);
    if (index < 32 && directions[index] != next) return false;
    directions[index] = next;
  }
  return true;
}

}  // namespace

void write_directions([[maybe_unused]] unsigned dimension, [[maybe_unused]] curandDirectionVectors32_t directions) {
#ifdef POLYKERN_HAS_SOBOL_TABLE
  std::copy_n(h_sobol32_direction_vectors + size_t{32} * dimension, 32, directions);
#else
  throw CURAND_STATUS_TYPE_ERROR;
#endif
}

void write_directions(unsigned dimension, curandDirectionVectors64_t directions) {
  curandDirectionVectors32_t narrow;
  write_directions(dimension, narrow);
  for (int index = 0; index < 64; ++index)
    directions[index] = index < 32 ? Word{narrow[index]} << 32 : Word{1} << (63 - index);
  // The first dimension has no recurrence.
  for (int degree = 1; dimension != 0 && degree < 32 && !extend_with_degree(directions, degree);) ++degree;
}

}  // namespace pk::rand

// The two halves of a decomposition into eigenvalues or singular values, as interface.hpp describes them.
#pragma once

#include "array/ops/linalg/verdicts.hpp"
#include "array/ops/qr/qr.hpp"
#include "array/ops/spectrum/interface.hpp"

namespace pk::array::linalg {

// A square matrix is scale Q B P^H, where B is the band. The reflectors of P leave the first row alone. For a Hermitian
// matrix Q is P, and `left` is not set.
struct Band {
  Array diagonals;  // [batch, 2, size]
  Array scales;
  Reflectors left, right;
};

// `a` has elements. Of a Hermitian one, the lower triangle is read.
Band condense(Context& context, const Array& a, Spectrum kind, const Verdicts& verdicts);

// The values have their scale back. The vectors are real, and of the shape [sides, batch, size, size].
struct BandSpectrum {
  Array values, vectors;
};

BandSpectrum diagonalize(Context& context, const Band& band, Spectrum kind, bool wants_vectors,
                         const Verdicts& verdicts);

}  // namespace pk::array::linalg

// The QR factorisation, and products with Householder reflectors.
#pragma once

#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {

// In the form that interface.hpp describes. Each matrix's `taus` are contiguous, and as many as the reflectors.
struct Reflectors {
  Array packed, taus;

  int64_t count() const { return taus.shape[1]; }

  // Some of them, without the rows that they leave alone.
  Reflectors part(int64_t first, int64_t length) const {
    return {rest(packed, first, first).slice(2, 0, length), taus.slice(1, first, length)};
  }
};

Reflectors factor_qr(Context& context, const Array& a);

enum class Reflection : uint8_t {
  product,          // target = Q target
  adjoint_product,  // target = Q^H target
  first_columns,    // target = the first columns of Q
};

void reflect(Context& context, const Reflectors& reflectors, const Array& target, Reflection what);

}  // namespace pk::array::linalg

// The singular value decomposition, for the operations that are built on it.
#pragma once

#include "array/ops/linalg/verdicts.hpp"

namespace pk::array::linalg {

enum class Vectors : uint8_t { none, reduced, full };

// a = u diag(values) vh
struct Svd {
  Array u, values, vh;
};

Svd decompose(Context& context, const Array& a, Vectors vectors, const Verdicts& verdicts);

}  // namespace pk::array::linalg

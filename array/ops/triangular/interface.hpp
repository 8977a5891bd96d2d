// The arguments of triangular.cu. Its workspace has the triangle, and then some columns of the right-hand side.
#pragma once

#include "array/ops/linalg/interface.hpp"

namespace pk::array::linalg {

// The right-hand sides that a job on the CPU takes, where there are many, fill this much of a row.
inline constexpr int strip_bytes = 256;

struct TriangularArguments {
  Teams teams;
  Layout triangle, sides;
  int side_count;
  unsigned has_unit_diagonal, conjugates;
};

}  // namespace pk::array::linalg

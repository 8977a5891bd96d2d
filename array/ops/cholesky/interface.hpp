// The arguments of cholesky.cu.
#pragma once

#include "array/ops/linalg/interface.hpp"

namespace pk::array::linalg {

struct CholeskyArguments {
  Teams teams;
  Layout source, target;
  int corner;  // the block's place on the diagonal of the whole matrix
};

}  // namespace pk::array::linalg

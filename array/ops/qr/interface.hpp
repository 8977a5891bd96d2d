// The arguments of the kernels for Householder reflectors. These are stored as in LAPACK: reflector k is
// I - tau[k] v v^H, where v is 1 in row k and has its rest in column k, below the diagonal.
#pragma once

#include "array/ops/linalg/interface.hpp"

namespace pk::array::linalg {

struct QrArguments {
  Teams teams;
  Layout source, target;
  int64_t tau_stride;  // between two matrices
};

// The workspace of reflect.cu has the reflectors, and then some columns of the matrix that they are applied to. Its
// variant is the number of reflectors, where the workspace is in registers.
struct ReflectArguments {
  Teams teams;
  Layout reflectors, target;
  int64_t tau_stride;
  int count, target_columns;
  unsigned is_adjoint;
  unsigned starts_as_identity;  // the target is not read
};

}  // namespace pk::array::linalg

// The arguments of the kernels around the LU factorisation. Row k changes places with row pivots[k].
#pragma once

#include "array/ops/linalg/interface.hpp"

namespace pk::array::linalg {

// The variants of lu.cu. To solve, its workspace has the right-hand sides after the square matrix.
enum class LuVariant : uint8_t { factor, solve };

struct LuArguments {
  Teams teams;
  Layout source, sides, target;
  int64_t pivot_stride;  // between two matrices
  int corner;            // the panel's place on the diagonal of the whole matrix
  unsigned inverts;      // the right-hand side is the identity
};

// The columns that a team of exchange_rows.cu takes.
inline constexpr int exchange_width = 8;

// That kernel leaves out the columns from `gap` on, `gap_length` in number.
struct ExchangeArguments {
  Teams teams;
  Layout target;
  int64_t pivot_stride;
  int rows, columns, gap, gap_length;
  int first, count;  // of the pivots
  unsigned reverses;
};

// A job of diagonal.cu is one matrix.
struct DiagonalArguments {
  Teams teams;
  Layout factors;
  int64_t pivot_stride;
  int size;
};

}  // namespace pk::array::linalg

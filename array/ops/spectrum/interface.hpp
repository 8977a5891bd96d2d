// The arguments of the kernels for Hermitian eigenvalues and for singular values. Both problems take the same steps:
// condense.cu reduces a matrix to a real band of two diagonals, iterate.cu solves the band's short pieces, and merge.cu
// joins neighbouring pieces until one is left.
#pragma once

#include "array/ops/linalg/interface.hpp"

namespace pk::array::linalg {

// Each kernel's variant. Its number is that of the sets of vectors: for singular values the right ones, then the left.
enum class Spectrum : uint8_t { eigenvalues = 1, singular_values = 2 };

// The phases of condense.cu. After `start`, each step of a tridiagonal reduction has two, and of a bidiagonal one four.
enum class CondensePhase : uint32_t { all, start, column_reflector, update_columns, row_reflector, multiply_rows };

// The columns of its workspace that follow the matrix. For a Hermitian one on the CPU, each further part adds one.
inline constexpr int condense_vectors = 3;

struct CondenseArguments {
  Teams teams;
  Layout source;
  CondensePhase phase;
  int step;
  int parts;  // the jobs that share a matrix
};

// A piece has at most this many rows.
inline constexpr int longest_leaf = 32;

// Each band of `size` is cut into `pieces` of one length, which may reach past its end. A piece of a bidiagonal band
// has one row fewer than columns, unless it is the last; the row between two pieces joins them.
struct IterateArguments {
  Teams teams;
  int size, pieces;
};

enum class MergePhase : uint32_t { sort, deflate, find_roots, find_weights, build_vectors };

// The vectors of scratch memory that merge.cu needs for each pair of pieces.
inline constexpr int merge_real_vectors = 9, merge_integer_vectors = 5;

struct MergeArguments {
  Teams teams;
  MergePhase phase;
  int size;
  int length;  // of a pair
  int pairs;   // in one band
  int64_t all_pairs;
};

}  // namespace pk::array::linalg

// Describes an operand of the matrix primitives. Kernels and the compiler both include this file.
// Compiled programs hold these values, so none of them may change.
#pragma once

namespace pk::detail {

enum class MatrixUse : unsigned char { a, b, accumulator };

// The values are those of PK_MATRIX_*.
enum class MatrixElement : unsigned char { float16, bfloat16, tf32, float32, float64, int8, uint8, int32 };

struct MatrixKind {
  MatrixUse use;
  MatrixElement element;
  unsigned char m, n, k;  // of the whole product
  unsigned char count;    // of elements in each lane, some of which may be repeats
  bool is_column_major;   // in memory
  bool has_ptx_layout;    // otherwise the target chooses which lane holds what
};

}  // namespace pk::detail

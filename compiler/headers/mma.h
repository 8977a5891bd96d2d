// A file may include this header as long as its kernels don't use it.
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

#define __PK_NO_WMMA __PK_UNSUPPORTED("tensor core operations (wmma) are not supported")

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

template <class Use, int rows, int columns, int depth, class Element, class Layout = void>
struct __PK_NO_WMMA fragment {};

#undef __PK_NO_WMMA

}  // namespace nvcuda::wmma

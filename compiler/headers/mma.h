// CUDA's warp matrix functions, over the matrix primitive.
#pragma once

#include <cuda_bf16.h>
#include <polykern/detail/matrix.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

#define __PK_NO_SUB_BYTES __PK_UNSUPPORTED("wmma has no matrices of 1 or 4 bits here; use signed or unsigned char")
namespace experimental::precision {
struct __PK_NO_SUB_BYTES u4;
struct __PK_NO_SUB_BYTES s4;
struct __PK_NO_SUB_BYTES b1;
}  // namespace experimental::precision
#undef __PK_NO_SUB_BYTES

}  // namespace nvcuda::wmma

namespace pk::detail {

template <class T>
inline constexpr MatrixElement matrix_element = __is_same(T, __half)                          ? MatrixElement::float16
                                                : __is_same(T, __nv_bfloat16)                 ? MatrixElement::bfloat16
                                                : __is_same(T, nvcuda::wmma::precision::tf32) ? MatrixElement::tf32
                                                : __is_same(T, float)                         ? MatrixElement::float32
                                                : __is_same(T, double)                        ? MatrixElement::float64
                                                : __is_same(T, signed char)                   ? MatrixElement::int8
                                                : __is_same(T, unsigned char)                 ? MatrixElement::uint8
                                                                                              : MatrixElement::int32;

template <class Use, int m, int n, int k, class T, class Layout>
constexpr bool is_fragment() {
  using namespace nvcuda::wmma;
  const bool sums = __is_same(Use, accumulator);
  if (sums ? !__is_same(Layout, void) : !(OneOf<Use, matrix_a, matrix_b> && OneOf<Layout, row_major, col_major>))
    return false;
  if (m == 8 && n == 8 && k == 4) return __is_same(T, double);
  if (m == 16 && n == 16 && k == 8) return sums ? __is_same(T, float) : __is_same(T, precision::tf32);
  return k == 16 && m * n == 256 && (m == 8 || m == 16 || m == 32) &&
         (sums ? OneOf<T, __half, float, int> : OneOf<T, __half, __nv_bfloat16, signed char, unsigned char>);
}

template <class Input, class Sum>
concept SumsIn = (__is_same(Input, __half) && OneOf<Sum, __half, float>) ||
                 (OneOf<Input, __nv_bfloat16, nvcuda::wmma::precision::tf32> && __is_same(Sum, float)) ||
                 (__is_same(Input, double) && __is_same(Sum, double));

}  // namespace pk::detail

namespace nvcuda::wmma {

template <class Use, int m, int n, int k, class T, class Layout = void>
class alignas(8) fragment {
  static_assert(pk::detail::is_fragment<Use, m, n, k, T, Layout>(),
                "wmma has no such fragment. The shapes are 16x16x16, 32x8x16 and 8x32x16 for __half, __nv_bfloat16 and "
                "bytes, 16x16x8 for precision::tf32, and 8x8x4 for double. Only matrix_a and matrix_b name a layout");

  using Role = pk::detail::MatrixUse;
  static constexpr Role use = __is_same(Use, matrix_a)   ? Role::a
                              : __is_same(Use, matrix_b) ? Role::b
                                                         : Role::accumulator;
  static constexpr pk::detail::MatrixElement element = pk::detail::matrix_element<T>;
  static constexpr int distinct_elements = (use == Role::b ? k : m) * (use == Role::a ? k : n) / 32;

 public:
  using element_type = T;
  using storage_element_type = pk::detail::Choose<__is_same(T, precision::tf32), float, T>;

  // As in CUDA, a factor of __half has 16, some of which are repeats.
  enum { num_elements = __is_same(T, __half) && use != Role::accumulator ? 16 : distinct_elements };
  enum { num_storage_elements = num_elements };

  storage_element_type x[num_elements];

  // An accumulator's is row-major.
  static constexpr auto __pk_kind =
      pk::detail::bits_of_kind({use, element, m, n, k, num_elements, __is_same(Layout, col_major), false});
  static constexpr auto __pk_column_major_kind =
      pk::detail::bits_of_kind({use, element, m, n, k, num_elements, true, false});
};

template <class Use, int m, int n, int k, class T, class Layout>
__PK_BUILTIN void fill_fragment(fragment<Use, m, n, k, T, Layout>& matrix,
                                const typename fragment<Use, m, n, k, T, Layout>::storage_element_type& value) {
  const auto copy = value;
#pragma unroll
  for (int index = 0; index < matrix.num_elements; ++index) matrix.x[index] = copy;
}

template <pk::detail::OneOf<matrix_a, matrix_b> Use, int m, int n, int k, class T, class Layout>
__PK_BUILTIN void load_matrix_sync(fragment<Use, m, n, k, T, Layout>& matrix,
                                   const typename fragment<Use, m, n, k, T, Layout>::storage_element_type* memory,
                                   unsigned stride) {
  __pk_matrix_load(matrix.x, matrix.__pk_kind, memory, stride);
}

template <int m, int n, int k, class T>
__PK_BUILTIN void load_matrix_sync(fragment<accumulator, m, n, k, T>& matrix, const pk::detail::Exactly<T>* memory,
                                   unsigned stride, layout_t layout) {
  if (layout == mem_row_major) return __pk_matrix_load(matrix.x, matrix.__pk_kind, memory, stride);
  __pk_matrix_load(matrix.x, matrix.__pk_column_major_kind, memory, stride);
}

template <int m, int n, int k, class T>
__PK_BUILTIN void store_matrix_sync(pk::detail::Exactly<T>* memory, const fragment<accumulator, m, n, k, T>& matrix,
                                    unsigned stride, layout_t layout) {
  if (layout == mem_row_major) return __pk_matrix_store(matrix.x, matrix.__pk_kind, memory, stride);
  __pk_matrix_store(matrix.x, matrix.__pk_column_major_kind, memory, stride);
}

template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
  requires(pk::detail::SumsIn<T, D> && pk::detail::SumsIn<T, C>)
__PK_BUILTIN void mma_sync(fragment<accumulator, m, n, k, D>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                           const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                           const fragment<accumulator, m, n, k, C>& c) {
  __pk_matrix_multiply_add(d.x, d.__pk_kind, a.x, a.__pk_kind, b.x, b.__pk_kind, c.x, c.__pk_kind, false);
}

template <int m, int n, int k, pk::detail::OneOf<signed char, unsigned char> T, class LayoutA, class LayoutB>
__PK_BUILTIN void mma_sync(fragment<accumulator, m, n, k, int>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                           const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                           const fragment<accumulator, m, n, k, int>& c, bool saturates = false) {
  if (saturates)
    return __pk_matrix_multiply_add(d.x, d.__pk_kind, a.x, a.__pk_kind, b.x, b.__pk_kind, c.x, c.__pk_kind, true);
  __pk_matrix_multiply_add(d.x, d.__pk_kind, a.x, a.__pk_kind, b.x, b.__pk_kind, c.x, c.__pk_kind, false);
}

// To nearest, with ties away from zero.
__PK_BUILTIN float __float_to_tf32(float x) {
  constexpr unsigned last_place = 1 << 13;
  const unsigned bits = __float_as_uint(x);
  const bool is_finite = (bits & 0x7f800000) != 0x7f800000;
  return __uint_as_float((is_finite ? bits + last_place / 2 : bits) & -last_place);
}

}  // namespace nvcuda::wmma

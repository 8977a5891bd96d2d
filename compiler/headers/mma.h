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
  static constexpr int distinct_elements = (use == Role::b ? k : m) * (use == Role::a ? k : n) / 32;

 public:
  using element_type = T;
  using storage_element_type = pk::detail::Choose<__is_same(T, precision::tf32), float, T>;

  // As in CUDA, a factor of __half has 16, some of which are repeats.
  enum { num_elements = __is_same(T, __half) && use != Role::accumulator ? 16 : distinct_elements };
  enum { num_storage_elements = num_elements };

  storage_element_type x[num_elements];

  template <bool is_column_major = __is_same(Layout, col_major)>
  static constexpr pk::detail::MatrixKind __pk_kind{
      use, pk::detail::matrix_element<T>, m, n, k, num_elements, is_column_major, false};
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
  pk::detail::load_matrix<fragment<Use, m, n, k, T, Layout>::template __pk_kind<>>(matrix.x, memory, stride);
}

template <int m, int n, int k, class T>
__PK_BUILTIN void load_matrix_sync(fragment<accumulator, m, n, k, T>& matrix, const pk::detail::Exactly<T>* memory,
                                   unsigned stride, layout_t layout) {
  using Matrix = fragment<accumulator, m, n, k, T>;
  if (layout == mem_row_major)
    return pk::detail::load_matrix<Matrix::template __pk_kind<false>>(matrix.x, memory, stride);
  pk::detail::load_matrix<Matrix::template __pk_kind<true>>(matrix.x, memory, stride);
}

template <int m, int n, int k, class T>
__PK_BUILTIN void store_matrix_sync(pk::detail::Exactly<T>* memory, const fragment<accumulator, m, n, k, T>& matrix,
                                    unsigned stride, layout_t layout) {
  using Matrix = fragment<accumulator, m, n, k, T>;
  if (layout == mem_row_major)
    return pk::detail::store_matrix<Matrix::template __pk_kind<false>>(matrix.x, memory, stride);
  pk::detail::store_matrix<Matrix::template __pk_kind<true>>(matrix.x, memory, stride);
}

}  // namespace nvcuda::wmma

namespace pk::detail {

template <bool saturates, class D, class A, class B, class C>
__PK_BUILTIN void multiply_add_fragments(D& d, const A& a, const B& b, const C& c) {
  multiply_add_matrices<D::template __pk_kind<>, A::template __pk_kind<>, B::template __pk_kind<>,
                        C::template __pk_kind<>, saturates>(d.x, a.x, b.x, c.x);
}

}  // namespace pk::detail

namespace nvcuda::wmma {

template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
  requires(pk::detail::SumsIn<T, D> && pk::detail::SumsIn<T, C>)
__PK_BUILTIN void mma_sync(fragment<accumulator, m, n, k, D>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                           const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                           const fragment<accumulator, m, n, k, C>& c) {
  pk::detail::multiply_add_fragments<false>(d, a, b, c);
}

template <int m, int n, int k, pk::detail::OneOf<signed char, unsigned char> T, class LayoutA, class LayoutB>
__PK_BUILTIN void mma_sync(fragment<accumulator, m, n, k, int>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                           const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                           const fragment<accumulator, m, n, k, int>& c, bool saturates = false) {
  if (saturates) return pk::detail::multiply_add_fragments<true>(d, a, b, c);
  pk::detail::multiply_add_fragments<false>(d, a, b, c);
}

__PK_BUILTIN float __float_to_tf32(float x) { return pk::detail::round_to_tf32(x); }

}  // namespace nvcuda::wmma

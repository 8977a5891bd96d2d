// cuBLAS's products and sums of matrices.
#include <array>
#include <optional>
#include <tuple>
#include <vector>

#include "compat/cublas/call.hpp"

using namespace pk;
using namespace pk::blas;

namespace {

// c = alpha * a @ b + beta * c, where a is m x k and b is k x n after their operations.
struct Gemm {
  int m, n, k;
  const void* alpha;
  Matrices a, b;
  const void* beta;
  Matrices c;
  cublasComputeType_t compute;
};

template <class T>
constexpr cublasComputeType_t own_precision =
    std::is_same_v<T, __half>                                         ? CUBLAS_COMPUTE_16F
    : std::is_same_v<T, double> || std::is_same_v<T, cuDoubleComplex> ? CUBLAS_COMPUTE_64F
                                                                      : CUBLAS_COMPUTE_32F;

void multiply_batch(const Call& call, const Gemm& gemm, int count = 1, uint64_t flags = 0) {
  const Arithmetic arithmetic =
      arithmetic_for(gemm.compute, gemm.a.pointer.dtype, gemm.b.pointer.dtype, gemm.c.pointer.dtype);
  require(gemm.k >= 0, "a size or a batch count is negative");
  const Array result = call.matrices(gemm.c, gemm.m, gemm.n, count);
  if (result.size() == 0) return;
  const Scalar alpha = call.scalar({gemm.alpha, arithmetic.scale_type}),
               beta = call.scalar({gemm.beta, arithmetic.scale_type});
  // The factors of a product that is left out need not exist.
  const int depth = alpha.is_known_zero() ? 0 : gemm.k;
  flags |= arithmetic.flags | conjugation_flags(gemm.a, gemm.b);
  if (gemm.compute != CUBLAS_COMPUTE_32F_PEDANTIC) flags |= call.precision_flags();
  multiply(result, call.matrices(gemm.a, gemm.m, depth, count), call.matrices(gemm.b, depth, gemm.n, count),
           alpha.value, beta.value, result, arithmetic.sum_type, flags);
}

// The stride of matrices that are evenly spread over one allocation.
std::optional<int64_t> even_stride(const std::vector<uintptr_t>& addresses, pk_dtype dtype) {
  const auto step = static_cast<int64_t>(addresses[1] - addresses[0]);
  const auto is_uneven = [&](uintptr_t before, uintptr_t after) {
    return static_cast<int64_t>(after - before) != step;
  };
  if (step % size_of(dtype) != 0 || std::ranges::adjacent_find(addresses, is_uneven) != addresses.end())
    return std::nullopt;
  const auto [first, last] = std::minmax(addresses.front(), addresses.back());
  pk_buffer buffer = nullptr;
  check_runtime(pk_cuda_get_buffer(reinterpret_cast<const void*>(first), PK_WHOLE_SIZE, &buffer),
                Problem::invalid_value);
  const detail::Handle<pk_buffer, pk_buffer_release> owner(adopt, buffer);
  if (last - first >= detail::info_of<pk_buffer_info>(pk_buffer_get_info, buffer).size) return std::nullopt;
  return step / size_of(dtype);
}

// The matrices' pointers are those of lists of pointers on the device.
void multiply_listed(const Call& call, Gemm gemm, int count) {
  if (count <= 0 || gemm.m <= 0 || gemm.n <= 0) return multiply_batch(call, gemm, count);
  const std::array all = {&gemm.a, &gemm.b, &gemm.c};
  std::array<std::vector<uintptr_t>, all.size()> lists;
  bool is_even = count > 1 && gemm.k > 0;
  for (size_t which = 0; which < all.size(); ++which) {
    lists[which].resize(count);
    call.copy(lists[which].data(), all[which]->pointer.address, count * sizeof(uintptr_t));
    const auto stride = is_even ? even_stride(lists[which], all[which]->pointer.dtype) : std::nullopt;
    is_even = stride.has_value();
    all[which]->stride = stride.value_or(0);
  }
  for (int index = 0; index < (is_even ? 1 : count); ++index) {
    for (size_t which = 0; which < all.size(); ++which)
      all[which]->pointer.address = reinterpret_cast<const void*>(lists[which][index]);
    multiply_batch(call, gemm, is_even ? count : 1);
  }
}

void update_triangle(const Call& call, cublasFillMode_t part, Gemm gemm) {
  require(part == CUBLAS_FILL_MODE_LOWER || part == CUBLAS_FILL_MODE_UPPER, "the fill mode must be lower or upper");
  require(!gemm.a.is_conjugated(), "a symmetric product of complex numbers takes no CUBLAS_OP_C");
  gemm.b.operation = gemm.a.operation == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
  multiply_batch(call, gemm, 1, part == CUBLAS_FILL_MODE_LOWER ? PK_PRODUCT_LOWER : PK_PRODUCT_UPPER);
}

void require_increments(Vector x, Vector y) { require(x.increment != 0 && y.increment != 0, "an increment is 0"); }

void multiply_vector(const Call& call, int rows, int columns, Pointer alpha, const Matrices& a, Vector x, Pointer beta,
                     Vector y) {
  require_increments(x, y);
  if (a.operation != CUBLAS_OP_N) std::swap(rows, columns);
  const Array matrix = call.matrices(a, rows, columns);
  if (matrix.size() == 0) return;
  const Array result = call.vector(y, rows).reshape({1, rows});
  multiply(result, matrix, call.vector(x, columns), call.scalar(alpha).value, call.scalar(beta).value, result,
           alpha.dtype, a.is_conjugated() ? PK_PRODUCT_CONJUGATE_LEFT : 0);
}

void add_outer_product(const Call& call, int rows, int columns, Pointer alpha, Vector x, Vector y, const Matrices& a,
                       bool conjugates) {
  require_increments(x, y);
  const Array matrix = call.matrices(a, rows, columns);
  if (matrix.size() == 0) return;
  map_into(matrix, conjugates ? "a + times(alpha, x * conjugated(y))" : "a + times(alpha, x * y)", "a, alpha, x, y",
           {matrix, call.scalar(alpha).value, call.vector(x, rows).reshape({rows, 1}), call.vector(y, columns)});
}

void add_matrices(const Call& call, int rows, int columns, Pointer alpha, const Matrices& a, Pointer beta,
                  const Matrices& b, const Matrices& c) {
  const Array result = call.matrices(c, rows, columns);
  if (result.size() == 0) return;
  const Scalar first = call.scalar(alpha), second = call.scalar(beta);
  // A matrix that is left out need not exist, and its number stands in for it.
  const auto term = [&](const Scalar& number, const Matrices& given) -> Scalar {
    if (number.is_known_zero()) return number;
    const Array matrix = call.matrices(given, rows, columns);
    return {matrix, matrix};
  };
  const std::string code = std::string(a.is_conjugated() ? "times(alpha, conjugated(a))" : "times(alpha, a)") +
                           (b.is_conjugated() ? " + times(beta, conjugated(b))" : " + times(beta, b)");
  map_into(result, code, "alpha, a, beta, b", {first.value, term(first, a).value, second.value, term(second, b).value});
}

}  // namespace

// clang-format off
#define PK_GEMMS(X, T, plain) \
  PK_BLAS_CALL(plain, (__PK_BLAS_PRODUCT, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc), \
               multiply_batch(call, {m, n, k, alpha, {a, lda, transa}, {b, ldb, transb}, beta, {c, ldc}, own_precision<T>})) \
  PK_BLAS_CALL(cublas##X##gemmStridedBatched, \
               (__PK_BLAS_PRODUCT, const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb, \
                long long stride_b, const T* beta, T* c, int ldc, long long stride_c, int count), \
               multiply_batch(call, {m, n, k, alpha, {a, lda, transa, stride_a}, {b, ldb, transb, stride_b}, beta, \
                                     {c, ldc, CUBLAS_OP_N, stride_c}, own_precision<T>}, count)) \
  PK_BLAS_CALL(cublas##X##gemmBatched, \
               (__PK_BLAS_PRODUCT, const T* alpha, const T* const a[], int lda, const T* const b[], int ldb, const T* beta, \
                T* const c[], int ldc, int count), \
               multiply_listed(call, {m, n, k, alpha, {{a, element_type_of<T>}, lda, transa}, {{b, element_type_of<T>}, ldb, transb}, \
                                      beta, {{c, element_type_of<T>}, ldc}, own_precision<T>}, count))
#define PK_ANY(X, T) \
  PK_GEMMS(X, T, cublas##X##gemm_v2) \
  PK_BLAS_CALL(cublas##X##gemv_v2, \
               (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda, const T* x, \
                int incx, const T* beta, T* y, int incy), \
               multiply_vector(call, m, n, alpha, {a, lda, trans}, {x, incx}, beta, {y, incy})) \
  PK_BLAS_CALL(cublas##X##syrk_v2, \
               (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T* alpha, \
                const T* a, int lda, const T* beta, T* c, int ldc), \
               update_triangle(call, uplo, {n, n, k, alpha, {a, lda, trans}, {a, lda}, beta, {c, ldc}, own_precision<T>})) \
  PK_BLAS_CALL(cublas##X##geam, \
               (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T* alpha, \
                const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc), \
               add_matrices(call, m, n, alpha, {a, lda, transa}, beta, {b, ldb, transb}, {c, ldc}))
#define PK_OUTER(name, T, conjugates) \
  PK_BLAS_CALL(cublas##name##_v2, \
               (cublasHandle_t handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda), \
               add_outer_product(call, m, n, alpha, {x, incx}, {y, incy}, {a, lda}, conjugates))

PK_ANY(S, float)
PK_ANY(D, double)
PK_ANY(C, cuComplex)
PK_ANY(Z, cuDoubleComplex)
PK_GEMMS(H, __half, cublasHgemm)
PK_OUTER(Sger, float, false)
PK_OUTER(Dger, double, false)
PK_OUTER(Cgeru, cuComplex, false)
PK_OUTER(Zgeru, cuDoubleComplex, false)
PK_OUTER(Cgerc, cuComplex, true)
PK_OUTER(Zgerc, cuDoubleComplex, true)
// clang-format on

cublasStatus_t cublasSgemmEx(__PK_BLAS_PRODUCT, const float* alpha, const void* a, cudaDataType a_type, int lda,
                             const void* b, cudaDataType b_type, int ldb, const float* beta, void* c,
                             cudaDataType c_type, int ldc) {
  return cublasGemmEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t __PK_BLAS_GEMM_EX(cublasComputeType_t) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta,
                                    c, c_type, ldc, 0, 1, compute, algorithm);
}

cublasStatus_t __PK_BLAS_GEMM_STRIDED_EX(cublasComputeType_t) {
  std::ignore = algorithm;
  return run(__func__, handle, [&](const Call& call) {
    multiply_batch(call,
                   {m,
                    n,
                    k,
                    alpha,
                    {{a, a_type}, lda, transa, stride_a},
                    {{b, b_type}, ldb, transb, stride_b},
                    beta,
                    {{c, c_type}, ldc, CUBLAS_OP_N, stride_c},
                    compute},
                   count);
  });
}

cublasStatus_t __PK_BLAS_GEMM_BATCHED_EX(cublasComputeType_t) {
  std::ignore = algorithm;
  return run(__func__, handle, [&](const Call& call) {
    multiply_listed(
        call,
        {m, n, k, alpha, {{a, a_type}, lda, transa}, {{b, b_type}, ldb, transb}, beta, {{c, c_type}, ldc}, compute},
        count);
  });
}

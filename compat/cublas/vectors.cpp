// cuBLAS's level 1, apart from the rotations.
#include "compat/cublas/call.hpp"

using namespace pk;
using namespace pk::blas;

namespace {

// These functions take no elements unless the increment is positive.
Array forward_vector(const Call& call, int length, Vector x) { return call.vector(x, x.increment > 0 ? length : 0); }

// The BLAS's measure of a complex number is the sum of its parts' sizes.
const char* magnitude(pk_dtype dtype) { return is_complex(dtype) ? "fabs(x.re) + fabs(x.im)" : "fabs(x)"; }

pk_dtype sum_type(pk_dtype dtype) { return size_of(dtype) == 2 ? pk_dtype{PK_DTYPE_FLOAT32} : dtype; }

// Has `compute` reduce the vector into the result, which is 0 for no elements.
template <class Compute>
void measure(const Call& call, int length, Vector x, Pointer result, Compute compute) {
  const Array vector = forward_vector(call, length, x);
  call.deliver(result, [&](const Array& target) { vector.size() == 0 ? target.assign(0) : compute(vector, target); });
}

void find_extreme(const Call& call, pk_reduction reduction, int length, Vector x, const int* result) {
  measure(call, length, x, result, [&](const Array& vector, const Array& target) {
    const Array position = call.create(PK_DTYPE_INT64, {});
    reduce_into(position, reduction, vector, 0, magnitude(vector.dtype()), real_type(vector.dtype()));
    map_into(target, "x + 1", nullptr, {position});
  });
}

void sum_magnitudes(const Call& call, int length, Vector x, Pointer result) {
  measure(call, length, x, result, [&](const Array& vector, const Array& target) {
    reduce_into(target, PK_REDUCE_SUM, vector, 0, magnitude(vector.dtype()), result.dtype);
  });
}

// Dividing by the largest element keeps the squares in range.
void norm(const Call& call, int length, Vector x, Pointer result) {
  measure(call, length, x, result, [&](const Array& vector, const Array& target) {
    const bool has_parts = is_complex(vector.dtype());
    const pk_dtype real = sum_type(real_type(vector.dtype()));
    const Array largest = call.create(real, {}), sum = call.create(real, {});
    reduce_into(largest, PK_REDUCE_MAX, vector, 0, has_parts ? "fabs(x.re) / 2 + fabs(x.im) / 2" : "fabs(x)", real);
    reduce_into(sum, PK_REDUCE_SUM, vector, 0,
                has_parts ? "(x.re / y) * (x.re / y) + (x.im / y) * (x.im / y)" : "(x / y) * (x / y)", real, largest);
    map_into(target, "x == 0 || isinf(x) ? x : x * sqrt(y)", nullptr, {largest, sum});
  });
}

void dot(const Call& call, int length, Vector x, Vector y, Pointer result, uint64_t flags) {
  call.deliver(result, [&](const Array& target) {
    multiply(target, call.vector(x, length), call.vector(y, length), 1, 0, {}, sum_type(result.dtype), flags);
  });
}

void add_scaled(const Call& call, int length, Pointer alpha, Vector x, Vector y) {
  if (length <= 0) return;
  const Array target = call.vector(y, length);
  map_into(target, "times(a, x) + y", "a, x, y", {call.scalar(alpha).value, call.vector(x, length), target});
}

void scale(const Call& call, int length, Pointer alpha, Vector x) {
  const Array target = forward_vector(call, length, x);
  if (target.size() != 0) map_into(target, "a * x", "a, x", {call.scalar(alpha).value, target});
}

void exchange(const Call& call, int length, Vector x, Vector y) {
  const Array first = call.vector(x, length), second = call.vector(y, length), kept = first.copy();
  first.assign(second);
  second.assign(kept);
}

// All of a call's arrays have one type, which is computed in as it is, or as float32 if it has 16 bits.
void require_types(std::initializer_list<cudaDataType> stored, std::initializer_list<cudaDataType> computed) {
  const pk_dtype dtype = element_type(*stored.begin());
  require(dtype >= PK_DTYPE_FLOAT16 && std::ranges::count(stored, *stored.begin()) == std::ssize(stored) &&
              std::ranges::all_of(computed, [&](cudaDataType type) { return element_type(type) == sum_type(dtype); }),
          "the types don't suit each other", Problem::not_supported);
}

}  // namespace

// clang-format off
#define PK_ANY(X, x_, Rx, T, R) \
  PK_BLAS_CALL(cublasI##x_##amax_v2, (cublasHandle_t handle, int n, const T* x, int incx, int* result), \
               find_extreme(call, PK_REDUCE_ARGMAX, n, {x, incx}, result)) \
  PK_BLAS_CALL(cublasI##x_##amin_v2, (cublasHandle_t handle, int n, const T* x, int incx, int* result), \
               find_extreme(call, PK_REDUCE_ARGMIN, n, {x, incx}, result)) \
  PK_BLAS_CALL(cublas##Rx##asum_v2, (cublasHandle_t handle, int n, const T* x, int incx, R* result), \
               sum_magnitudes(call, n, {x, incx}, result)) \
  PK_BLAS_CALL(cublas##Rx##nrm2_v2, (cublasHandle_t handle, int n, const T* x, int incx, R* result), \
               norm(call, n, {x, incx}, result)) \
  PK_BLAS_CALL(cublas##X##axpy_v2, (cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y, int incy), \
               add_scaled(call, n, alpha, {x, incx}, {y, incy})) \
  PK_BLAS_CALL(cublas##X##copy_v2, (cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy), \
               call.vector({y, incy}, n).assign(call.vector({x, incx}, n))) \
  PK_BLAS_CALL(cublas##X##swap_v2, (cublasHandle_t handle, int n, T* x, int incx, T* y, int incy), \
               exchange(call, n, {x, incx}, {y, incy})) \
  PK_SCALE(X, T, T)
#define PK_SCALE(X, T, Alpha) \
  PK_BLAS_CALL(cublas##X##scal_v2, (cublasHandle_t handle, int n, const Alpha* alpha, T* x, int incx), \
               scale(call, n, alpha, {x, incx}))
#define PK_DOT(name, T, flags) \
  PK_BLAS_CALL(cublas##name##_v2, (cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy, T* result), \
               dot(call, n, {x, incx}, {y, incy}, result, flags))

PK_ANY(S, s, S, float, float)
PK_ANY(D, d, D, double, double)
PK_ANY(C, c, Sc, cuComplex, float)
PK_ANY(Z, z, Dz, cuDoubleComplex, double)
PK_SCALE(Cs, cuComplex, float)
PK_SCALE(Zd, cuDoubleComplex, double)
PK_DOT(Sdot, float, 0)
PK_DOT(Ddot, double, 0)
PK_DOT(Cdotu, cuComplex, 0)
PK_DOT(Zdotu, cuDoubleComplex, 0)
PK_DOT(Cdotc, cuComplex, PK_PRODUCT_CONJUGATE_LEFT)
PK_DOT(Zdotc, cuDoubleComplex, PK_PRODUCT_CONJUGATE_LEFT)

PK_BLAS_CALL(cublasAxpyEx, (cublasHandle_t handle, int n, const void* alpha, cudaDataType alpha_type, const void* x,
                            cudaDataType x_type, int incx, void* y, cudaDataType y_type, int incy, cudaDataType compute),
             require_types({x_type, y_type}, {alpha_type, compute}),
             add_scaled(call, n, {alpha, alpha_type}, {{x, x_type}, incx}, {{y, y_type}, incy}))
PK_BLAS_CALL(cublasScalEx, (cublasHandle_t handle, int n, const void* alpha, cudaDataType alpha_type, void* x,
                            cudaDataType x_type, int incx, cudaDataType compute),
             require_types({x_type}, {alpha_type, compute}), scale(call, n, {alpha, alpha_type}, {{x, x_type}, incx}))
PK_BLAS_CALL(cublasDotEx, (cublasHandle_t handle, int n, const void* x, cudaDataType x_type, int incx, const void* y,
                           cudaDataType y_type, int incy, void* result, cudaDataType result_type, cudaDataType compute),
             require_types({x_type, y_type, result_type}, {compute}),
             dot(call, n, {{x, x_type}, incx}, {{y, y_type}, incy}, {result, result_type}, 0))
PK_BLAS_CALL(cublasNrm2Ex, (cublasHandle_t handle, int n, const void* x, cudaDataType x_type, int incx, void* result,
                            cudaDataType result_type, cudaDataType compute),
             require(real_type(element_type(x_type)) == element_type(result_type), "the result must have the vector's real type",
                     Problem::not_supported),
             require_types({result_type}, {compute}), norm(call, n, {{x, x_type}, incx}, {result, result_type}))
// clang-format on

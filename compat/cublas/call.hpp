// One call of cuBLAS or cuBLASLt: its queue, and its numbers, vectors and matrices as the array library's values.
#pragma once

#include <cublas_v2.h>
#include <polykern/product.h>

#include "compat/libraries/layer.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

template <>
inline constexpr pk_dtype pk::layer::element_type_of<__half> = PK_DTYPE_FLOAT16;

namespace pk::blas {

using namespace layer;

inline constexpr Statuses<cublasStatus_t> statuses = {CUBLAS_STATUS_SUCCESS,       CUBLAS_STATUS_NOT_INITIALIZED,
                                                      CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_NOT_SUPPORTED,
                                                      CUBLAS_STATUS_ALLOC_FAILED,  CUBLAS_STATUS_EXECUTION_FAILED};

inline bool is_complex(pk_dtype dtype) { return dtype == PK_DTYPE_COMPLEX64 || dtype == PK_DTYPE_COMPLEX128; }
pk_dtype real_type(pk_dtype dtype);

// A caller's pointer, with the type of its elements.
struct Pointer {
  const void* address;
  pk_dtype dtype;

  template <class T>
  Pointer(const T* typed) : address(typed), dtype(element_type_of<T>) {}
  Pointer(const void* untyped, cudaDataType type) : address(untyped), dtype(element_type(type)) {}
  Pointer(const void* untyped, pk_dtype type) : address(untyped), dtype(type) {}

  Pointer plus(int64_t elements) const {
    return {static_cast<const char*>(address) + elements * size_of(dtype), dtype};
  }
};

struct Vector {
  Pointer pointer;
  int increment;
};

// A batch of matrices that lie by columns, `stride` elements apart.
struct Matrices {
  Pointer pointer;
  int64_t leading;
  cublasOperation_t operation = CUBLAS_OP_N;
  int64_t stride = 0;

  bool is_conjugated() const { return operation == CUBLAS_OP_C && is_complex(pointer.dtype); }
};

// A number from the host, or an array without axes on the device.
struct Scalar {
  Value value;
  Array array;

  bool is_known_zero() const { return !array && value.real == 0 && value.imag == 0 && value.integer == 0; }
};

class Call {
 public:
  explicit Call(const cublasContext& settings) : settings_(settings), queue_(queue_of(settings.stream)) {}

  const Queue& queue() const { return queue_; }
  bool has_numbers_on_device() const { return settings_.pointer_mode == CUBLAS_POINTER_MODE_DEVICE; }
  uint64_t precision_flags() const;

  Scalar scalar(Pointer number) const;
  Array vector(Vector given, int length) const;

  // Of the shape [count, rows, columns] after their operation, which conjugates nothing yet.
  Array matrices(const Matrices& given, int64_t rows, int64_t columns, int64_t count = 1) const;
  Array create(pk_dtype dtype, const Shape& shape) const;

  // Has `compute` fill an array without axes, which is or becomes the caller's result.
  template <class Compute>
  void deliver(Pointer result, Compute compute) const {
    required(static_cast<const char*>(result.address), "result");
    const Array target =
        has_numbers_on_device() ? array_at(queue_, result.address, result.dtype, {}, {}) : create(result.dtype, {});
    compute(target);
    if (!has_numbers_on_device())
      check(pk_array_read(queue_.get(), target.get(), const_cast<void*>(result.address), nullptr));
  }

  // Waits, and copies between the host and memory on either side.
  void copy(void* to, const void* from, size_t size) const;

 private:
  const cublasContext& settings_;
  Queue queue_;
};

template <class Body>
cublasStatus_t run(const char* function, cublasHandle_t handle, Body body) {
  return api(statuses, function, [&] { body(Call(required(handle, "handle", Problem::not_initialized))); });
}

// The code may use times(number, term), which leaves the term out where the number is 0, and conjugated(z).
void map_into(const Array& target, const std::string& code, const char* names, std::initializer_list<Value> operands);

// Reduces `code`, in x and the operand y, over one axis.
void reduce_into(const Array& target, pk_reduction reduction, const Array& array, int32_t axis, const char* code,
                 pk_dtype dtype, const Value& operand = 0);

struct Arithmetic {
  pk_dtype scale_type;  // of alpha and beta
  pk_dtype sum_type;
  uint64_t flags;
};

// Fails for types that don't go together.
Arithmetic arithmetic_for(cublasComputeType_t compute, pk_dtype left, pk_dtype right, pk_dtype result);

// target = alpha * left @ right + beta * addend. Without an addend, beta does not count.
void multiply(const Array& target, const Array& left, const Array& right, const Value& alpha, const Value& beta,
              const Array& addend, pk_dtype sum_type, uint64_t flags);

inline uint64_t conjugation_flags(const Matrices& left, const Matrices& right) {
  return (left.is_conjugated() ? PK_PRODUCT_CONJUGATE_LEFT : 0) |
         (right.is_conjugated() ? PK_PRODUCT_CONJUGATE_RIGHT : 0);
}

}  // namespace pk::blas

// Defines a function of the API whose body is one statement, which has `call`.
#define PK_BLAS_CALL(name, parameters, ...)                                      \
  cublasStatus_t name parameters {                                               \
    return run(#name, handle, [&](const pk::blas::Call& call) { __VA_ARGS__; }); \
  }

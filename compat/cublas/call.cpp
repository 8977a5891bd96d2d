#include "compat/cublas/call.hpp"

namespace pk::blas {
namespace {

constexpr const char* preamble = R"(
template <class T> T times(T number, T term) { return number == T(0) ? T(0) : number * term; }
template <class T> T conjugated(T z) { if constexpr (requires { z.im; }) z.im = -z.im; return z; }
)";

template <class T>
T read(const void* address) {
  return *static_cast<const T*>(address);
}

Value number_at(Pointer number) {
  switch (number.dtype) {
    case PK_DTYPE_INT32:
      return read<int32_t>(number.address);
    case PK_DTYPE_FLOAT16:
      return __half2float(read<__half>(number.address));
    case PK_DTYPE_FLOAT32:
      return read<float>(number.address);
    case PK_DTYPE_FLOAT64:
      return read<double>(number.address);
    case PK_DTYPE_COMPLEX64:
      return read<std::complex<float>>(number.address);
    case PK_DTYPE_COMPLEX128:
      return read<std::complex<double>>(number.address);
    default:
      throw Failure{Problem::not_supported, "alpha and beta can't have this type"};
  }
}

}  // namespace

pk_dtype real_type(pk_dtype dtype) { return detail::info_of<pk_dtype_info>(pk_dtype_get_info, dtype).real; }

uint64_t Call::precision_flags() const {
  const int mode = settings_.math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return mode == CUBLAS_TF32_TENSOR_OP_MATH || mode == CUBLAS_TENSOR_OP_MATH ? PK_PRODUCT_TF32 : 0;
}

Scalar Call::scalar(Pointer number) const {
  require(number.address != nullptr, "the pointer to a number, such as alpha, is null");
  if (has_numbers_on_device()) {
    const Array array = array_at(queue_, number.address, number.dtype, {}, {});
    return {array, array};
  }
  Value value = number_at(number);
  value.dtype = number.dtype;
  return {value};
}

Array Call::vector(Vector given, int length) const {
  // With a negative increment, the pointer is that of the last element.
  const int64_t first = given.increment < 0 && length > 0 ? int64_t{1 - length} * given.increment : 0;
  return array_at(queue_, given.pointer.plus(first).address, given.pointer.dtype, {std::max(length, 0)},
                  {given.increment});
}

Array Call::matrices(const Matrices& given, int64_t rows, int64_t columns, int64_t count) const {
  require(static_cast<unsigned>(given.operation) <= CUBLAS_OP_C, "there is no such cublasOperation_t");
  require(rows >= 0 && columns >= 0 && count >= 0, "a size or a batch count is negative");
  const bool is_turned = given.operation != CUBLAS_OP_N;
  require(given.leading >= std::max<int64_t>(is_turned ? columns : rows, 1),
          "a leading dimension is less than its matrix's rows");
  return array_at(queue_, given.pointer.address, given.pointer.dtype, {count, rows, columns},
                  {given.stride, is_turned ? given.leading : 1, is_turned ? 1 : given.leading});
}

Array Call::create(pk_dtype dtype, const Shape& shape) const {
  return Array::make(queue_, pk_array_create, dtype, shape.data(), static_cast<uint32_t>(shape.size()));
}

void Call::copy(void* to, const void* from, size_t size) const {
  check_runtime(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, settings_.stream));
  check_runtime(cudaStreamSynchronize(settings_.stream));
}

void map_into(const Array& target, const std::string& code, const char* names, std::initializer_list<Value> operands) {
  const pk_expression expression{sizeof expression, code.c_str(),     names,
                                 preamble,          operands.begin(), static_cast<uint32_t>(operands.size()),
                                 target.dtype()};
  check(pk_array_map(target.queue().get(), &expression, target.get(), nullptr));
}

void reduce_into(const Array& target, pk_reduction reduction, const Array& array, int32_t axis, const char* code,
                 pk_dtype dtype, const Value& operand) {
  const pk_expression map{sizeof map, code, nullptr, nullptr, &operand, 1, dtype};
  const pk_reduce_options options{.struct_size = sizeof options, .axes = &axis, .axis_count = 1, .map = &map};
  check(pk_array_reduce(target.queue().get(), reduction, array.get(), &options, target.get(), nullptr));
}

Arithmetic arithmetic_for(cublasComputeType_t compute, pk_dtype left, pk_dtype right, pk_dtype result) {
  const auto only_for = [&](bool suits, Arithmetic arithmetic) {
    require(left == right && suits, "the matrices' types don't suit each other, or the type to compute in",
            Problem::not_supported);
    return arithmetic;
  };
  const pk_dtype single = is_complex(result) ? PK_DTYPE_COMPLEX64 : PK_DTYPE_FLOAT32;
  const bool is_narrow = left == PK_DTYPE_FLOAT16 || left == PK_DTYPE_BFLOAT16;
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return only_for(left == PK_DTYPE_FLOAT16 && result == left, {PK_DTYPE_FLOAT16, PK_DTYPE_FLOAT32, 0});
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return only_for(left == PK_DTYPE_INT8 && result == PK_DTYPE_INT32, {result, result, 0});
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return only_for(real_type(left) == PK_DTYPE_FLOAT64 && result == left, {result, result, 0});
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
      return only_for(result == left ? is_narrow || left == single
                                     : result == PK_DTYPE_FLOAT32 && (is_narrow || left == PK_DTYPE_INT8),
                      {single, single, 0});
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      return {single, arithmetic_for(CUBLAS_COMPUTE_32F, left, right, result).sum_type, PK_PRODUCT_TF32};
  }
  throw Failure{Problem::not_supported, "there is no such cublasComputeType_t"};
}

void multiply(const Array& target, const Array& left, const Array& right, const Value& alpha, const Value& beta,
              const Array& addend, pk_dtype sum_type, uint64_t flags) {
  const pk_product_options options{.struct_size = sizeof options,
                                   .flags = flags | PK_PRODUCT_DISTINCT,
                                   .alpha = alpha,
                                   .beta = addend ? pk_value(beta) : pk_value{},
                                   .addend = addend.get(),
                                   .dtype = sum_type};
  check(pk_array_multiply_add(target.queue().get(), left.get(), right.get(), &options, target.get(), nullptr));
}

}  // namespace pk::blas

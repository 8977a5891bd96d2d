// cuBLASLt's product. A bias rides on the product itself, and the rest of an epilogue is a map or a reduction after it.
#include "compat/cublas/call.hpp"
#include "compat/cublas/descriptors.hpp"

using namespace pk;
using namespace pk::blas;

namespace {

// Both use the approximation by tanh.
constexpr const char* gelu = "x / 2 * (1 + tanh(0.7978845608f * (x + 0.044715f * x * x * x)))";
constexpr const char* gelu_gradient = R"([](auto gradient, auto at) {
  const auto t = tanh(0.7978845608f * (at + 0.044715f * at * at * at));
  return gradient * ((1 + t) / 2 + at / 2 * (1 - t * t) * 0.7978845608f * (1 + 3 * 0.044715f * at * at));
}(x, y))";

enum class Auxiliary : uint8_t { none, written, read };
enum class Bias : uint8_t { none, added, from_result, from_a, from_b };

struct Epilogue {
  cublasLtEpilogue_t name;
  const char* activation;  // of the sums x, and the auxiliary matrix y
  Bias bias = Bias::none;
  Auxiliary auxiliary = Auxiliary::none;
};

constexpr Epilogue epilogues[] = {{CUBLASLT_EPILOGUE_DEFAULT, nullptr},
                                  {CUBLASLT_EPILOGUE_BIAS, nullptr, Bias::added},
                                  {CUBLASLT_EPILOGUE_RELU, "x < 0 ? 0 : x"},
                                  {CUBLASLT_EPILOGUE_RELU_BIAS, "x < 0 ? 0 : x", Bias::added},
                                  {CUBLASLT_EPILOGUE_GELU, gelu},
                                  {CUBLASLT_EPILOGUE_GELU_BIAS, gelu, Bias::added},
                                  {CUBLASLT_EPILOGUE_GELU_AUX, gelu, Bias::none, Auxiliary::written},
                                  {CUBLASLT_EPILOGUE_GELU_AUX_BIAS, gelu, Bias::added, Auxiliary::written},
                                  {CUBLASLT_EPILOGUE_DGELU, gelu_gradient, Bias::none, Auxiliary::read},
                                  {CUBLASLT_EPILOGUE_DGELU_BGRAD, gelu_gradient, Bias::from_result, Auxiliary::read},
                                  {CUBLASLT_EPILOGUE_BGRADA, nullptr, Bias::from_a},
                                  {CUBLASLT_EPILOGUE_BGRADB, nullptr, Bias::from_b}};

// A product as its descriptors have it, checked.
class Matmul {
 public:
  Matmul(cublasLtMatmulDesc_t description, cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t d)
      : description_(required(description, "description")),
        a_(required(a, "a_layout")),
        b_(required(b, "b_layout")),
        d_(required(d, "d_layout")),
        arithmetic_(
            arithmetic_for(description_.compute, element_type(a_.type), element_type(b_.type), element_type(d_.type))),
        epilogue_(std::ranges::find(epilogues, description_.epilogue, &Epilogue::name)) {
    require(epilogue_ != std::end(epilogues), "the epilogue is not supported", Problem::not_supported);
    require(epilogue_->name == CUBLASLT_EPILOGUE_DEFAULT || !is_complex(arithmetic_.sum_type),
            "complex numbers take no epilogue", Problem::not_supported);
    require(element_type(description_.scale_type) == arithmetic_.scale_type,
            "the scale type does not suit the type to compute in", Problem::not_supported);
    require(static_cast<unsigned>(description_.pointer_mode) <= CUBLASLT_POINTER_MODE_DEVICE,
            "alpha and beta can't be vectors", Problem::not_supported);
  }

  void run(const void* alpha, const void* a, const void* b, const void* beta, const void* c,
           cublasLtMatrixLayout_t c_layout, const void* d, cudaStream_t stream) const {
    const cublasContext settings{stream, static_cast<cublasPointerMode_t>(description_.pointer_mode)};
    const Call call(settings);
    const Array left = matrices(call, a, a_, description_.a_operation),
                right = matrices(call, b, b_, description_.b_operation);
    const Array result = matrices(call, d, d_);
    if (result.size() == 0) return;
    const Scalar first = call.scalar({alpha, arithmetic_.scale_type}),
                 second = call.scalar({beta, arithmetic_.scale_type});
    const Array addend = second.is_known_zero() ? Array() : matrices(call, c, required(c_layout, "c_layout"));
    const Array bias =
        epilogue_->bias == Bias::added ? bias_vector(call, d_.rows).reshape({d_.count, d_.rows, 1}) : Array();

    // Only the last step rounds to the result's type.
    const bool has_more_steps = epilogue_->activation != nullptr || (bias && addend);
    const Array sums = has_more_steps && result.dtype() != arithmetic_.sum_type
                           ? transposed(call.create(arithmetic_.sum_type, {d_.count, d_.columns, d_.rows}))
                           : result;
    const uint64_t flags = arithmetic_.flags |
                           (description_.a_operation == CUBLAS_OP_C ? PK_PRODUCT_CONJUGATE_LEFT : 0) |
                           (description_.b_operation == CUBLAS_OP_C ? PK_PRODUCT_CONJUGATE_RIGHT : 0);
    multiply(sums, left, right, first.value, addend ? second.value : Value(1), addend ? addend : bias,
             arithmetic_.sum_type, flags);
    if (bias && addend) map_into(epilogue_->activation != nullptr ? sums : result, "x + y", nullptr, {sums, bias});
    if (epilogue_->activation != nullptr) activate(call, sums, result);

    if (epilogue_->bias == Bias::none || epilogue_->bias == Bias::added) return;
    const Array summed = epilogue_->bias == Bias::from_result ? result
                         : epilogue_->bias == Bias::from_a    ? left
                                                              : transposed(right);
    reduce_into(bias_vector(call, summed.shape()[1]), PK_REDUCE_SUM, summed, 2, "x", arithmetic_.sum_type);
  }

 private:
  static Array matrices(const Call& call, const void* address, const cublasLtMatrixLayout& layout,
                        cublasOperation_t operation = CUBLAS_OP_N) {
    require(static_cast<unsigned>(layout.order) <= CUBLASLT_ORDER_ROW,
            "only the orders by columns and by rows are supported", Problem::not_supported);
    require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "there is no such cublasOperation_t");
    const Matrices stored{{address, layout.type},
                          layout.leading,
                          layout.order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N,
                          layout.stride};
    const Array array = call.matrices(stored, layout.rows, layout.columns, layout.count);
    return operation == CUBLAS_OP_N ? array : transposed(array);
  }

  cudaDataType or_result_type(int32_t type) const {
    return type == cublasLtMatmulDesc::as_result ? d_.type : static_cast<cudaDataType>(type);
  }

  Array bias_vector(const Call& call, int64_t length) const {
    require(description_.bias != nullptr, "the epilogue needs CUBLASLT_MATMUL_DESC_BIAS_POINTER");
    return array_at(call.queue(), description_.bias, element_type(or_result_type(description_.bias_type)),
                    {d_.count, length}, {description_.bias_stride, 1});
  }

  void activate(const Call& call, const Array& sums, const Array& result) const {
    if (epilogue_->auxiliary == Auxiliary::none) return map_into(result, epilogue_->activation, nullptr, {sums});
    require(description_.auxiliary != nullptr, "the epilogue needs CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER");
    const Array auxiliary =
        matrices(call, description_.auxiliary,
                 {or_result_type(description_.auxiliary_type), d_.rows, d_.columns, description_.auxiliary_leading,
                  d_.order, d_.count, description_.auxiliary_stride});
    if (epilogue_->auxiliary == Auxiliary::read)
      return map_into(result, epilogue_->activation, nullptr, {sums, auxiliary});
    auxiliary.assign(sums);
    map_into(result, epilogue_->activation, nullptr, {sums});
  }

  const cublasLtMatmulDesc& description_;
  const cublasLtMatrixLayout &a_, &b_, &d_;
  Arithmetic arithmetic_;
  const Epilogue* epilogue_;
};

}  // namespace

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
                                              cublasLtMatrixLayout_t /*c_layout*/, cublasLtMatrixLayout_t d_layout,
                                              cublasLtMatmulPreference_t /*preference*/, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* count) {
  return api(statuses, __func__, [&] {
    required(count, "count") = 0;
    require(handle != nullptr, "`handle` is null", Problem::not_initialized);
    require(wanted > 0, "at least one algorithm must be asked for");
    [[maybe_unused]] const Matmul checked(description, a_layout, b_layout, d_layout);
    required(results, "results") = {.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
    *count = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/, size_t /*workspace_size*/,
                              cudaStream_t stream) {
  return api(statuses, __func__, [&] {
    require(handle != nullptr, "`handle` is null", Problem::not_initialized);
    Matmul(description, a_layout, b_layout, d_layout).run(alpha, a, b, beta, c, c_layout, d, stream);
  });
}

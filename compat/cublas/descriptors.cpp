#include "compat/cublas/descriptors.hpp"

#include <cstring>
#include <map>
#include <span>

#include "compat/cublas/call.hpp"

using namespace pk::blas;

namespace {

// Where an attribute lies in its descriptor.
struct Field {
  size_t offset, size;
};

using Fields = std::map<int, Field>;

#define PK_FIELD(attribute, member)                                                    \
  {                                                                                    \
    CUBLASLT_##attribute, { offsetof(Descriptor, member), sizeof(Descriptor::member) } \
  }

const Fields& fields_of(const cublasLtMatrixLayout& /*layout*/) {
  using Descriptor = cublasLtMatrixLayout;
  static const Fields fields = {PK_FIELD(MATRIX_LAYOUT_TYPE, type),
                                PK_FIELD(MATRIX_LAYOUT_ORDER, order),
                                PK_FIELD(MATRIX_LAYOUT_ROWS, rows),
                                PK_FIELD(MATRIX_LAYOUT_COLS, columns),
                                PK_FIELD(MATRIX_LAYOUT_LD, leading),
                                PK_FIELD(MATRIX_LAYOUT_BATCH_COUNT, count),
                                PK_FIELD(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride)};
  return fields;
}

const Fields& fields_of(const cublasLtMatmulDesc& /*description*/) {
  using Descriptor = cublasLtMatmulDesc;
  static const Fields fields = {PK_FIELD(MATMUL_DESC_COMPUTE_TYPE, compute),
                                PK_FIELD(MATMUL_DESC_SCALE_TYPE, scale_type),
                                PK_FIELD(MATMUL_DESC_POINTER_MODE, pointer_mode),
                                PK_FIELD(MATMUL_DESC_TRANSA, a_operation),
                                PK_FIELD(MATMUL_DESC_TRANSB, b_operation),
                                PK_FIELD(MATMUL_DESC_EPILOGUE, epilogue),
                                PK_FIELD(MATMUL_DESC_BIAS_POINTER, bias),
                                PK_FIELD(MATMUL_DESC_BIAS_BATCH_STRIDE, bias_stride),
                                PK_FIELD(MATMUL_DESC_BIAS_DATA_TYPE, bias_type),
                                PK_FIELD(MATMUL_DESC_EPILOGUE_AUX_POINTER, auxiliary),
                                PK_FIELD(MATMUL_DESC_EPILOGUE_AUX_LD, auxiliary_leading),
                                PK_FIELD(MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, auxiliary_stride),
                                PK_FIELD(MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, auxiliary_type)};
  return fields;
}

const Fields& fields_of(const cublasLtMatmulPreference& /*preference*/) {
  using Descriptor = cublasLtMatmulPreference;
  static const Fields fields = {PK_FIELD(MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_size),
                                PK_FIELD(MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignments[0]),
                                PK_FIELD(MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignments[1]),
                                PK_FIELD(MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignments[2]),
                                PK_FIELD(MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignments[3])};
  return fields;
}

template <class Descriptor>
std::span<char> bytes_of(Descriptor* descriptor, int attribute) {
  const Fields& fields = fields_of(required(descriptor, "descriptor"));
  const auto found = fields.find(attribute);
  if (found == fields.end())
    throw Failure{Problem::not_supported, "the attribute " + std::to_string(attribute) + " is not supported"};
  return {reinterpret_cast<char*>(descriptor) + found->second.offset, found->second.size};
}

void copy_attribute(void* to, const void* from, size_t size, size_t own_size) {
  require(to != nullptr && from != nullptr, "the pointer to the value is null");
  if (size != own_size)
    throw Failure{Problem::invalid_value, "the attribute has " + std::to_string(own_size) + " bytes"};
  std::memcpy(to, from, size);
}

template <class Descriptor>
cublasStatus_t create(const char* function, Descriptor** result, const Descriptor& value) {
  return api(statuses, function, [&] {
    Descriptor*& made = required(result, "the result");
    made = new Descriptor(value);
  });
}

}  // namespace

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  return create(__func__, layout, {type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), leading});
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* description, cublasComputeType_t compute,
                                        cudaDataType scale_type) {
  return create(__func__, description, {compute, scale_type});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(__func__, preference, {});
}

// With a size of 0, GetAttribute only tells the attribute's.
#define PK_DESCRIPTOR(Name, Attribute)                                                                          \
  cublasStatus_t Name##Destroy(Name##_t descriptor) {                                                           \
    delete descriptor;                                                                                          \
    return CUBLAS_STATUS_SUCCESS;                                                                               \
  }                                                                                                             \
  cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void* value, size_t size) { \
    return api(statuses, __func__, [&] {                                                                        \
      const std::span<char> own = bytes_of(descriptor, attribute);                                              \
      copy_attribute(own.data(), value, size, own.size());                                                      \
    });                                                                                                         \
  }                                                                                                             \
  cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void* value, size_t size,         \
                                    size_t* written) {                                                          \
    return api(statuses, __func__, [&] {                                                                        \
      const std::span<char> own = bytes_of(descriptor, attribute);                                              \
      if (size != 0 || written == nullptr) copy_attribute(value, own.data(), size, own.size());                 \
      if (written != nullptr) *written = own.size();                                                            \
    });                                                                                                         \
  }
PK_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
PK_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
PK_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)

// cuBLASLt's descriptors. Each member is an attribute, with the size that the API gives it.
#pragma once

#include <cublasLt.h>

struct cublasLtMatrixLayout {
  cudaDataType type;
  int64_t rows, columns, leading;
  cublasLtOrder_t order = CUBLASLT_ORDER_COL;
  int32_t count = 1;
  int64_t stride = 0;
};

struct cublasLtMatmulDesc {
  static constexpr int32_t as_result = -1;

  cublasComputeType_t compute;
  cudaDataType scale_type;
  cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t a_operation = CUBLAS_OP_N, b_operation = CUBLAS_OP_N;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
  int64_t bias_stride = 0;
  int32_t bias_type = as_result;
  const void* auxiliary = nullptr;
  int64_t auxiliary_leading = 0, auxiliary_stride = 0;
  int32_t auxiliary_type = as_result;
};

struct cublasLtMatmulPreference {
  uint64_t workspace_size = 0;
  uint32_t alignments[4] = {256, 256, 256, 256};
};

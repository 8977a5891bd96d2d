// CUDA arrays: rows of texels in ordinary device memory, to which no pointer leads.
#pragma once

#include "compat/runtime/allocation.hpp"

namespace pk::cudart {

// A checked cudaChannelFormatDesc.
struct TexelFormat {
  explicit TexelFormat(const cudaChannelFormatDesc& description);

  size_t size() const { return size_t{channel_size} * channel_count; }

  uint32_t channel_kind = PK_TYPE_OPAQUE;
  uint32_t channel_size;
  uint32_t channel_count;
  bool is_normalized = false;  // by its kind, so that no texture can read it otherwise
};

struct Array {
  size_t texel_size() const { return TexelFormat(format).size(); }
  size_t row_size() const { return extent.width * texel_size(); }
  size_t rows() const { return std::max<size_t>(extent.height, 1); }
  size_t layers() const { return std::max<size_t>(extent.depth, 1); }

  // A surface's widest access is aligned in every row.
  size_t row_pitch() const { return (row_size() + 15) / 16 * 16; }

  cudaChannelFormatDesc format;
  cudaExtent extent;  // 0 in the dimensions that it lacks
  unsigned flags;
  bool is_level;
  AllocationRef memory;
};

struct MipmappedArray {
  const Device& device;
  std::vector<cudaArray_t> levels;
};

using Arrays = Registry<cudaArray_const_t, Array, cudaErrorInvalidResourceHandle>;
using MipmappedArrays = Registry<cudaMipmappedArray_const_t, MipmappedArray, cudaErrorInvalidResourceHandle>;

std::shared_ptr<Array> find_array(cudaArray_const_t handle);
std::vector<std::shared_ptr<Array>> find_levels(cudaMipmappedArray_const_t handle);
void destroy_arrays(const Device& device);

// Those of NVIDIA's recent GPUs.
void set_texture_limits(cudaDeviceProp& properties);
const cudaDeviceProp& texture_limits();

}  // namespace pk::cudart

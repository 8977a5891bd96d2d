// The layout and the numbers of DLPack 1.0's tensors.
#pragma once

#include <polykern/interop.h>

namespace pk::dlpack {

inline constexpr uint32_t major_version = 1;
inline constexpr uint64_t read_only_flag = 1;
inline constexpr uint64_t copied_flag = 2;

enum DeviceType : int32_t {
  cpu = 1,
  cuda = 2,
  cuda_host = 3,
  vulkan = 7,
  rocm = 10,
  rocm_host = 11,
  extension = 12,
  cuda_managed = 13,
  one_api = 14
};

enum class Code : uint8_t { signed_integer = 0, unsigned_integer = 1, real = 2, bfloat = 4, complex = 5, boolean = 6 };

struct DataType {
  Code code;
  uint8_t bits;
  uint16_t lanes = 1;
  bool operator==(const DataType&) const = default;
};

struct Tensor {
  void* data;
  pk_dlpack_device device;
  int32_t rank;
  DataType type;
  int64_t* shape;
  int64_t* strides;  // in elements; null for row-major
  uint64_t byte_offset;
};

struct LegacyTensor {
  Tensor tensor;
  void* manager;
  void (*deleter)(LegacyTensor*);
};

// Other major versions keep only the members up to the deleter.
struct VersionedTensor {
  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

}  // namespace pk::dlpack

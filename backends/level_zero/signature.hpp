// The parameters of an OpenCL-style SPIR-V kernel, of which the driver tells only the number.
#pragma once

#include "spirv/types.hpp"

namespace pk::level_zero {

struct Parameter {
  uint32_t size;  // 0 for an image, a sampler or the like
  uint32_t alignment;
  uint32_t storage;  // spv::StorageClassMax unless it is a pointer

  bool is_local() const { return storage == spv::StorageClassWorkgroup; }
};

inline std::vector<Parameter> read_signature(const spirv::Binary& binary, const std::string& symbol) {
  spirv::Types types(binary);
  const uint32_t entry = binary.find(symbol);
  std::vector<Parameter> parameters;
  uint32_t function = 0;
  binary.for_each([&](const spirv::Instruction& in) {
    if (in.opcode == spv::OpFunction) function = in[1];
    if (in.opcode != spv::OpFunctionParameter || function != entry) return;
    // A struct by value is a pointer to private memory.
    const uint32_t id = types[in[0]].storage == spv::StorageClassFunction ? types[in[0]].pointee : in[0];
    parameters.push_back({types[id].size, types[id].alignment, types[id].storage});
  });
  return parameters;
}

}  // namespace pk::level_zero

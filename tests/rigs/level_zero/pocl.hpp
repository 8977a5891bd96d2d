// Runs OpenCL-style SPIR-V on PoCL's CPU device, whose kernels can use any host address.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pk::rig::pocl {

using Program = std::shared_ptr<_cl_program>;
using Kernel = std::shared_ptr<_cl_kernel>;

struct Argument {
  enum class Kind { value, pointer, local } kind;
  std::string bytes;  // for local memory, only their number counts
};

// These throw std::runtime_error. A simple module has few branches and barriers.
Program build(std::string_view spirv, bool is_simple);
Kernel create_kernel(const Program& program, const char* name);
uint32_t local_size_of(const Kernel& kernel);
// At most one for each of the subslices that the rig claims.
uint32_t concurrent_groups();
void run(const Kernel& kernel, const std::vector<Argument>& arguments, std::array<size_t, 3> grid,
         std::array<size_t, 3> block);

}  // namespace pk::rig::pocl

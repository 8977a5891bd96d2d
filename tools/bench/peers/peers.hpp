// What Polykern is timed against. Each of these throws where its peer can't run.
#pragma once

#include "runtime.hpp"

namespace pk::bench {

// Source to an image that the CUDA driver loads, for an architecture such as "sm_90".
using CudaCompiler = std::function<std::string(const std::string& source, const std::string& architecture)>;

// These two take the device that has the name of ours, or throw.
std::unique_ptr<Runtime> open_cuda(const std::string& device_name, std::string name, CudaCompiler compiler);
// It launches only the empty kernel.
std::unique_ptr<Runtime> open_vulkan(const std::string& device_name);

CudaCompiler open_nvrtc();

// The kernels that have a twin in kernels/*.cl, on PoCL.
std::unique_ptr<Runtime> open_pocl();

// The kernels that have a twin among their loops.
std::unique_ptr<Runtime> open_openmp();
std::unique_ptr<Runtime> open_ispc();

}  // namespace pk::bench

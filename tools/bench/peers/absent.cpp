// Stands in for the peers whose headers the build did not find.
#include "peers/peers.hpp"

namespace pk::bench {

#ifndef POLYKERN_BENCH_CUDA
std::unique_ptr<Runtime> open_cuda(const std::string& /*device_name*/, std::string /*name*/,
                                   CudaCompiler /*compiler*/) {
  throw std::runtime_error("the benchmark was built without cuda.h");
}
#endif

#ifndef POLYKERN_BENCH_VULKAN
std::unique_ptr<Runtime> open_vulkan(const std::string& /*device_name*/) {
  throw std::runtime_error("the benchmark was built without the Vulkan and SPIR-V headers");
}
#endif

#ifndef POLYKERN_BENCH_POCL
std::unique_ptr<Runtime> open_pocl() { throw std::runtime_error("the benchmark was built without CL/cl.h"); }
#endif

#ifndef POLYKERN_BENCH_OPENMP
std::unique_ptr<Runtime> open_openmp() { throw std::runtime_error("the benchmark was built without OpenMP"); }
#endif

#ifndef POLYKERN_BENCH_ISPC
std::unique_ptr<Runtime> open_ispc() { throw std::runtime_error("the benchmark was built without ispc or OpenMP"); }
#endif

}  // namespace pk::bench

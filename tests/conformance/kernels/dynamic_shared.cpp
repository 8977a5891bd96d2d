// Every `extern __shared__` variable is the launch's dynamic shared memory, whatever its type.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("extern __shared__ variables with a size are dynamic shared memory") {
  const char* source = R"(
    struct Pair { int first, second; };
    extern __shared__ int sized[4];
    extern __shared__ Pair pair;
    __global__ void run(int* out) {
      extern __shared__ int scalar;
      extern __shared__ int rows[2][2];
      __shared__ int fixed[64];
      fixed[threadIdx.x] = 1000;
      sized[threadIdx.x] = threadIdx.x + 1;
      __syncthreads();
      const int other = 63 - threadIdx.x;
      out[threadIdx.x] = fixed[other] + sized[other] + 100 * (scalar + pair.second + rows[1][1]);
    })";
  const Buffer<int> out(64);
  Module(source).run("run", {1, 64, 64 * sizeof(int)}, out);
  check_each(out, [](u32 thread) { return 1000 + 64 - thread + 100 * (1 + 2 + 4); });

  // With a size, PTX takes it for another module's variable.
  const std::string ptx = compile_to(source, "cuda:sm_90", PK_FORMAT_NATIVE);
  const size_t declaration = ptx.find(".extern .shared");
  REQUIRE(declaration != std::string::npos);
  CHECK(ptx.substr(declaration, ptx.find(';', declaration) - declaration).ends_with("[]"));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels

// The matrix units that a device lists.
#include <polykern/matrix.h>

#include "support/harness.hpp"

namespace pk::test {
namespace {

TEST_SUITE_BEGIN("runtime");

TEST_CASE("a device lists a shape for 16-bit floats exactly if their products use its matrix instructions") {
  uint32_t count = 0;
  ok(pk_device_get_matrix_shape_count(device(), &count));
  bool lists_halves = false;
  pk_matrix_shape shape{};
  for (uint32_t index = 0; index < count; ++index) {
    ok(pk_device_get_matrix_shape(device(), index, &shape));
    CHECK(shape.m * shape.n * shape.k >= 64);
    lists_halves |= shape.input_type == PK_MATRIX_FLOAT16;
  }
  fails(pk_device_get_matrix_shape(device(), count, &shape), PK_ERROR_OUT_OF_RANGE, {"no matrix shape"});

  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  const std::string code = compile_to(R"(
    #include <mma.h>
    using namespace nvcuda::wmma;
    __global__ void k(fragment<matrix_a, 16, 16, 16, half, row_major>* a, fragment<matrix_b, 16, 16, 16, half, col_major>* b,
                      fragment<accumulator, 16, 16, 16, float>* c) {
      mma_sync(c[threadIdx.x], a[threadIdx.x], b[threadIdx.x], c[threadIdx.x]);
    })",
                                      target, PK_FORMAT_LLVM);
  const auto calls = [&](const char* name) { return code.find(name) != std::string::npos; };
  CHECK(lists_halves == (calls("@llvm.nvvm.wmma") || calls("@llvm.amdgcn.wmma") || calls("@__pk_matrix_unit")));
}

TEST_CASE("matrix types have names") {
  const char* name = nullptr;
  ok(pk_matrix_type_get_name(PK_MATRIX_TF32, &name));
  CHECK(name == std::string("tf32"));
  fails(pk_matrix_type_get_name(99, &name), PK_ERROR_INVALID_ARGUMENT, {"PK_MATRIX_"});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test

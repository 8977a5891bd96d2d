// Which instructions a matrix product becomes on devices that are not at hand.
#include <regex>

#include "support/harness.hpp"

namespace pk::test {
namespace {

// A product of matrices in shared memory.
std::string source_for(const std::string& shape, const std::string& input, const std::string& sum) {
  return "#include <mma.h>\nusing namespace nvcuda::wmma;\n#define SHAPE " + shape + "\nusing Input = " + input +
         "; using Sum = " + sum + R"(;
    __global__ void k(Sum* out) {
      fragment<matrix_a, SHAPE, Input, row_major> a;
      fragment<matrix_b, SHAPE, Input, col_major> b;
      fragment<accumulator, SHAPE, Sum> c;
      extern __shared__ decltype(a)::storage_element_type tiles[];
      load_matrix_sync(a, tiles, 32);
      load_matrix_sync(b, tiles + 1024, 32);
      load_matrix_sync(c, out, 32, mem_row_major);
      mma_sync(c, a, b, c);
      store_matrix_sync(out, c, 32, mem_row_major);
    })";
}

const std::string halves = source_for("16, 16, 16", "half", "float");
const std::string bfloats = source_for("16, 16, 16", "__nv_bfloat16", "float");
const std::string bytes = source_for("16, 16, 16", "signed char", "int");

void check(const std::string& target, const std::string& source, const std::string& wanted, const std::string& unwanted,
           pk_format format = PK_FORMAT_ASSEMBLY) {
  const std::string code = compile_to(source.c_str(), target.c_str(), format);
  INFO(target, "\n", source);
  CHECK_MESSAGE(std::regex_search(code, std::regex(wanted)), wanted);
  CHECK_MESSAGE(!std::regex_search(code, std::regex(unwanted)), unwanted);
}

TEST_CASE("products become CUDA's wmma where the architecture has their type") {
  check("cuda:sm_70", halves, R"(wmma\.load\.a\.sync\.aligned\.row\.m16n16k16\.shared\.f16)", "shfl");
  check("cuda:sm_90", bfloats, R"(wmma\.store\.d\.sync\.aligned\.row\.m16n16k16\.global\.f32)", "shfl");
  check("cuda:sm_80", source_for("8, 8, 4", "double", "double"), R"(wmma\.mma\S*m8n8k4\S*f64)", "shfl");
  check("cuda:sm_75", bfloats, "shfl", "wmma");
}

TEST_CASE("products become AMD's WMMA from gfx11 on") {
  check("hip:gfx1100", halves, "v_wmma_f32_16x16x16_f16", "ds_bpermute");
  check("hip:gfx11-generic", bytes, R"(v_wmma_i32_16x16x16_iu8 .*neg_lo:\[1,1,0\])", "v_mul_i32_i24");
  check("hip:gfx1201", bfloats, "v_wmma_f32_16x16x16_bf16", "ds_bpermute");
  check("hip:gfx1201", source_for("32, 8, 16", "half", "half"), "v_wmma_f32_16x16x16_f16", "v_fma");
  check("hip:gfx90a", halves, "ds_bpermute", "v_wmma");
}

TEST_CASE("a Vulkan target's matrix unit takes its operands with no exchange between lanes") {
  const std::string target = "vulkan:subgroup32,matrix-16x16x16-float16-float32,matrix-16x16x32-int8-int32";
  check(target, halves, "__pk_matrix_unit.product.0", "shuffle", PK_FORMAT_LLVM);
  check(target, bytes, "__pk_matrix_unit.product.1", "shuffle", PK_FORMAT_LLVM);
  check(target, bfloats, "shuffle", "__pk_matrix_unit", PK_FORMAT_LLVM);
}

TEST_CASE("a tile goes into shared memory in the vectors that its casts name") {
  const std::string source = R"(
    __global__ void k(const int4* in, float4* out, int row) {
      extern __shared__ unsigned char bytes[][48];
      __shared__ float floats[4][64];
      *((int4*)&bytes[row][0] + threadIdx.x) = in[0];
      reinterpret_cast<int4&>(floats[row][threadIdx.x]) = in[1];
      __syncthreads();
      *out = reinterpret_cast<float4*>(floats[0] + row)[0];
    })";
  check("cuda:sm_90", source, R"(ld\.shared\.v[24]\.b(32|64))", R"((ld|st)\.shared\.b)");
}

TEST_CASE("a matrix trait that no device could have is refused") {
  const auto refuses = [](const char* target, std::string_view part) {
    CHECK_THROWS_WITH(compile_to(halves.c_str(), target, PK_FORMAT_LLVM), doctest::Contains(std::string(part).c_str()));
  };
  refuses("vulkan:matrix-16x16x16-float16-float32", "needs the trait subgroup32");
  refuses("vulkan:subgroup32,matrix-16x16x12-float16-float32", "has no trait");
  refuses("vulkan:subgroup32,matrix-16x16x16-float16-int32", "has no trait");
  refuses("vulkan:subgroup8,matrix-8x8x8-float16-float32-qrs.abb-qrs.ijk-ijk.abc", "has no trait");
}

}  // namespace
}  // namespace pk::test

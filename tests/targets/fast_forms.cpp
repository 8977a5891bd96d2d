// The forms of code on which the speed of some kinds of kernel depends. No run can tell them from slower ones.
#include <regex>

#include "support/harness.hpp"

namespace pk::test {
namespace {

constexpr const char* cuda = "cuda:sm_90";

size_t count(const char* target, const std::string& source, const char* pattern,
             pk_format format = PK_FORMAT_ASSEMBLY) {
  const std::string text = compile_to(source.c_str(), target, format);
  const std::regex expression(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), {});
}

TEST_CASE("structs that are passed by value, and arrays in loops of fixed length, stay off the stack") {
  const char* source = R"(
    struct Big { float cells[48]; };
    __device__ float pick(Big big, int i) { return big.cells[i]; }
    __global__ void parameter(float* out, int i, Big big) { *out = pick(big, i); }
    __device__ Big mix(Big big) {
      for (int i = 1; i < 47; ++i) {
        const float x = big.cells[i - 1], y = big.cells[i], z = big.cells[i + 1];
        big.cells[i] = ((x * y + z) * (x - z) + (y * z - x) * (y + z)) * (x * z + y) + fmaxf(x, y) * fminf(y, z);
      }
      return big;
    }
    __global__ void calls(Big* big) { *big = mix(mix(mix(*big))); })";
  for (const char* target : {cuda, "vulkan"}) CHECK(count(target, source, "= alloca", PK_FORMAT_LLVM) == 0);
}

TEST_CASE("a loop with `continue` stays one loop, and a fixed base's logarithm leaves its loop") {
  CHECK(count("vulkan", R"(
    __global__ void k(int* p) {
      int i = 0, j = 0;
      while (p[i] != j) { if (p[++i] > 0) continue; j += p[j]; }
      *p = j;
    })",
              "OpLoopMerge") == 1);
  CHECK(count(cuda, "__global__ void k(float* p, float x, int n) { for (int i = 0; i < n; ++i) p[i] = powf(x, p[i]); }",
              R"(rcp\.approx[^]*Loop Header|rcp\.approx[^]*ld\.global)") == 1);
}

TEST_CASE("approximate logarithms and powers are constants where they are exact") {
  const auto source = [](const std::string& value) { return "__global__ void k(float* p) { *p = " + value + "; }"; };
  CHECK(count(cuda, source("__log2f(16) + __powf(2, 3)"), "1094713344|0f41400000") == 1);
  CHECK(count(cuda, source("__log2f(17)"), "lg2") == 1);
}

TEST_CASE("ptxas gets a counter for a loop over constant memory, and shifts for a signed field") {
  CHECK(count(cuda, R"(
    __constant__ float table[4096];
    __global__ void k(float* p) { float x = *p; for (int i = 0; i < 4096; ++i) x = x * x + table[i]; *p = x; })",
              R"(setp\.ne\.b32\s+%p\d+, %r\d+, 1024;)") == 1);
  CHECK(count(cuda, "__global__ void k(long long* p) { *p = *p << 1 >> 63; }", "bfe") == 0);
}

TEST_CASE("Vulkan reads a constant from a uniform buffer, unless its lanes may read different ones") {
  const auto reads = [](const char* target, const std::string& index) {
    return count(target, "__constant__ int t[99]; __global__ void k(int* p) { *p = t[" + index + "]; }",
                 "OpAccessChain %_ptr_Uniform");
  };
  CHECK(reads("vulkan:uniforms", "blockIdx.x") == 1);
  CHECK(reads("vulkan:uniforms", "threadIdx.x") == 0);
  CHECK(reads("vulkan", "blockIdx.x") == 0);
}

TEST_CASE("Vulkan's driver learns which loads no store can change, and which arrays hold bytes") {
  const auto declarations = [](const std::string& body) {
    return count("vulkan", "__global__ void k(int* __restrict__ p, int* q) { " + body + "; }", "NonWritable");
  };
  CHECK(declarations("*q = *p") == 1);
  CHECK(declarations("*p = *q") == 0);
  CHECK(declarations("p[*q] = p[1]") == 0);
  CHECK(declarations("*q = *(volatile int*)p") == 0);
  CHECK(count("vulkan:narrow", "__global__ void k(int* p) { char c[9] = {}; c[p[0]] = 1; *p = c[p[1]]; }",
              "OpTypeArray %uchar") == 1);
}

}  // namespace
}  // namespace pk::test

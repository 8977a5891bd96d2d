// PTX's matrix instructions, against the lane layouts of its manual. On CUDA these cases run the hardware's own
// instructions, and so check the reference.
#include <numeric>

#include "conformance/language/matrix_numbers.hpp"

namespace pk::test::matrices {
namespace {

TEST_SUITE_BEGIN("language");

// NVIDIA's GPUs have all of these instructions from sm_90 on.
bool has_instructions() {
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  return !backend_is("cuda") || std::stoi(std::string(target).substr(std::strlen("cuda:sm_"))) >= 90;
}

constexpr int threads = 64;

// Collects the operands of an `asm` statement. Each list of registers is the thread's own part of a buffer.
struct Statement {
  std::string text, outputs, inputs;
  int count = 0;

  void add(const std::string& buffer, const Number& type, int elements, bool is_output = false) {
    const int registers = std::max(1, elements * type.bits / std::max(type.bits, 32));
    const bool is_float = type.exponent_bits != 0 && type.ignored_bits == 0 && type.bits >= 32;
    const char* const held = !is_float ? "unsigned" : type.cuda;
    const char* const constraint = !is_float ? "r" : type.bits == 64 ? "d" : "f";
    std::string& list = is_output ? outputs : inputs;
    text += count == 0 ? " {" : ", {";
    for (int index = 0; index < registers; ++index) {
      text += (index == 0 ? "%" : ", %") + std::to_string(count++);
      list += std::string(list.empty() ? "\"" : ", \"") + (is_output ? "=" : "") + constraint + "\"(((" + held + "*)" +
              buffer + ")[threadIdx.x * " + std::to_string(registers) + " + " + std::to_string(index) + "])";
    }
    text += "}";
  }
};

void check_mma(const Product& product) {
  if (!product.runs_here()) return;
  const int m = product.m;
  const int k = product.k;
  Statement statement{"mma.sync.aligned.m" + std::to_string(m) + "n8k" + std::to_string(k) + ".row.col" +
                      (product.saturates ? ".satfinite." : ".") + product.d.ptx + "." + product.a.ptx + "." +
                      product.b.ptx + "." + product.c.ptx};
  INFO(statement.text);
  const int a_count = m * k / 32;
  const int b_count = k / 4;
  const int c_count = m / 4;
  statement.add("d", product.d, c_count, true);
  statement.add("a", product.a, a_count);
  statement.add("b", product.b, b_count);
  statement.add("c", product.c, c_count);
  const Module module("__global__ void k(void* a, void* b, void* c, void* d) { asm(\"" + statement.text +
                      ";\" : " + statement.outputs + " : " + statement.inputs + "); }");
  std::mt19937_64 random(k);
  const Numbers a(product.a, threads * a_count, random);
  const Numbers b(product.b, threads * b_count, random);
  const Numbers c = product.addends(threads * c_count, random);
  Numbers d = c;
  const Buffer<uint64_t> results(d.words.size());
  module.run("k", {1, threads}, Buffer(a.words), Buffer(b.words), Buffer(c.words), results);
  d.words = results.read();

  // Four lanes share a row of A and C, or a column of B. Each has one register's worth of depths in turn.
  const int packed = std::max(1, 32 / product.a.bits);
  int wrong = 0;
  for (int index = 0; index < threads * c_count; ++index) {
    const int first_lane = index / c_count / 32 * 32;
    const int lane = index / c_count % 32;
    const int lower = index % c_count / 2;
    const int column = lane % 4 * 2 + index % 2;
    wrong += !product.agrees(d[index], c[index], [&](int depth) {
      const auto [place, holder, round] =
          std::array{depth % packed, first_lane + depth / packed % 4, depth / packed / 4};
      return a[(holder + lane / 4 * 4) * a_count + (round * m / 8 + lower) * packed + place] *
             b[(holder + column * 4) * b_count + round * packed + place];
    });
  }
  CHECK(wrong == 0);
}

TEST_CASE("mma.sync multiplies floats and integers of each width" * only_if(has_instructions)) {
  check_mma({16, 8, 16, f16, f16, f32, f32});
  check_mma({16, 8, 4, tf32, tf32, f32, f32});
  check_mma({8, 8, 16, s8, u8, s32, s32, true});
  check_mma({8, 8, 32, u4, s4, s32, s32});
  check_mma({16, 8, 16, e4m3, e5m2, f32, f32});
}

TEST_CASE("mma.sync multiplies in every shape" * only_if(has_instructions) * doctest::test_suite("large")) {
  for (const int k : {8, 16}) {
    check_mma({16, 8, k, f16, f16, f16, f16});
    for (const Number& type : {f16, bf16}) check_mma({16, 8, k, type, type, f32, f32});
    check_mma({16, 8, k / 2, tf32, tf32, f32, f32});
  }
  for (const auto& [m, k] : {std::pair{8, 4}, {16, 4}, {16, 8}, {16, 16}}) check_mma({m, 8, k, f64, f64, f64, f64});
  for (const auto& [m, k] : {std::pair{8, 16}, {16, 16}, {16, 32}}) {
    for (const int signs : {0, 1, 2, 3}) {
      check_mma({m, 8, k, signs & 1 ? s8 : u8, signs & 2 ? s8 : u8, s32, s32, signs == 0});
      check_mma({m, 8, 2 * k, signs & 1 ? s4 : u4, signs & 2 ? s4 : u4, s32, s32, signs == 3});
    }
  }
  for (const Number& a : {e4m3, e5m2}) {
    for (const Number& b : {e4m3, e5m2}) check_mma({16, 8, 32, a, b, f32, f32});
  }
}

TEST_CASE("ldmatrix, stmatrix and movmatrix give each lane its two elements" * only_if(has_instructions)) {
  const Module module(R"(
    #define LOAD "ldmatrix.sync.aligned.m8n8"
    #define STORE "stmatrix.sync.aligned.m8n8"
    __global__ void k(const unsigned short* in, unsigned* loaded, unsigned short* stored) {
      __shared__ __align__(16) unsigned short tile[64][8];
      for (int i = 0; i < 8; ++i) tile[threadIdx.x][i] = in[8 * threadIdx.x + i];
      __syncthreads();
      unsigned short* row = tile[threadIdx.x ^ 5];
      const unsigned address = __cvta_generic_to_shared(row);
      unsigned x[8];
      asm volatile(LOAD ".x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(address));
      asm volatile(LOAD ".x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(x[4]), "=r"(x[5]) : "r"(threadIdx.x % 32 < 16 ? address : 0));
      asm volatile(LOAD ".x1.b16 {%0}, [%1];" : "=r"(x[6]) : "l"(row));
      asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x[7]) : "r"(x[3]));
      for (int i = 0; i < 8; ++i) loaded[8 * threadIdx.x + i] = x[i];
      __syncthreads();
      asm volatile(STORE ".x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" :: "r"(address), "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]) : "memory");
      __syncwarp();
      asm volatile(STORE ".x1.shared.b16 [%0], {%1};" :: "r"(address), "r"(x[2]) : "memory");
      __syncthreads();
      for (int i = 0; i < 8; ++i) stored[8 * threadIdx.x + i] = tile[threadIdx.x][i];
    })");
  std::vector<uint16_t> in(8 * threads);
  std::iota(in.begin(), in.end(), 0);
  std::ranges::shuffle(in, std::mt19937(1));
  const Buffer<uint32_t> loaded(in.size());
  const Buffer<uint16_t> stored(in.size());
  module.run("k", {1, threads}, Buffer(in), loaded, stored);

  std::vector<uint32_t> pairs;
  std::vector<uint16_t> rows(in.size());
  for (int thread = 0; thread < threads; ++thread) {
    const auto place = [&](int matrix, int row, int column) {
      return 8 * ((thread / 32 * 32 + 8 * matrix + row) ^ 5) + column;
    };
    const int row = thread % 32 / 4;
    const int column = thread % 4 * 2;
    const auto plain = [&](int matrix) {
      return in[place(matrix, row, column)] | in[place(matrix, row, column + 1)] << 16;
    };
    const auto turned = [&](int matrix) {
      return in[place(matrix, column, row)] | in[place(matrix, column + 1, row)] << 16;
    };
    for (const int pair : {plain(0), plain(1), plain(2), plain(3), turned(0), turned(1), plain(0), turned(3)})
      pairs.push_back(pair);
    for (const int across : {column, column + 1}) {
      rows[place(0, row, across)] = in[place(2, row, across)];
      for (const int matrix : {1, 2, 3}) rows[place(matrix, across, row)] = in[place(matrix, row, across)];
    }
  }
  CHECK(loaded.read() == pairs);
  CHECK(stored.read() == rows);
}

TEST_CASE("cvt converts pairs of 8-bit floats" * only_if(has_instructions)) {
  const Module module(R"(
    __global__ void k(unsigned* out, float high, float low, unsigned halves, unsigned short pair) {
      unsigned short x[4];
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(x[0]) : "f"(high), "f"(low));
      asm("cvt.rn.satfinite.relu.e5m2x2.f32 %0, %1, %2;" : "=h"(x[1]) : "f"(high), "f"(low));
      asm("cvt.rn.satfinite.e5m2x2.f16x2 %0, %1;" : "=h"(x[2]) : "r"(halves));
      asm("cvt.rn.satfinite.relu.e4m3x2.f16x2 %0, %1;" : "=h"(x[3]) : "r"(halves));
      for (int i = 0; i < 4; ++i) out[i] = x[i];
      asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(out[4]) : "h"(pair));
      asm("cvt.rn.relu.f16x2.e5m2x2 %0, %1;" : "=r"(out[5]) : "h"(pair));
    })");
  const Buffer<uint32_t> out(6);
  // The halves are minus infinity and 1.5.
  module.run("k", {1, 1}, out, 1000.0F, -2.0F, 0xfc003e00U, uint16_t{0xc038});
  CHECK(out.read() == std::vector<uint32_t>{0x7ec0, 0x6400, 0xfb3e, 0x003c, 0xc0003c00, 0x00003800});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::matrices

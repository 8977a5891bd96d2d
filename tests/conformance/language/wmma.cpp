// nvcuda::wmma, against plain products on the host.
#include <bit>

#include "conformance/language/matrix_numbers.hpp"

namespace pk::test::matrices {
namespace {

TEST_SUITE_BEGIN("language");

const std::string preamble = "#include <mma.h>\nusing namespace nvcuda::wmma;\n";

// Each of two warps has its own matrices, whose rows are longer than the fragments.
constexpr int warps = 2;
constexpr int stride = 48;
constexpr int area = 32 * stride;

// The bits of `orders` say which of A, B, C and D are column-major.
void check_product(const Product& product, unsigned orders) {
  if (!product.runs_here()) return;
  const auto [m, n, k] = std::array{product.m, product.n, product.k};
  const auto order = [&](int operand) { return std::string(orders >> operand & 1 ? "col_major" : "row_major"); };
  const std::string shape = ", " + std::to_string(m) + ", " + std::to_string(n) + ", " + std::to_string(k) + ", ";
  const std::string types = "using A = fragment<matrix_a" + shape + product.a.cuda + ", " + order(0) + ">;\n" +
                            "using B = fragment<matrix_b" + shape + product.b.cuda + ", " + order(1) + ">;\n" +
                            "using C = fragment<accumulator" + shape + product.c.cuda + ">;\n" +
                            "using D = fragment<accumulator" + shape + product.d.cuda + ">;\n" +
                            "#define C_ORDER mem_" + order(2) + "\n#define D_ORDER mem_" + order(3) +
                            "\n#define SATURATES " + (product.saturates ? ", true" : "");
  INFO(types);
  const Module module(preamble + types + R"(
    template <class Fragment> using Memory = typename Fragment::storage_element_type*;
    __global__ void k(void* left, void* right, void* addends, void* results, int stride, int area) {
      const int start = threadIdx.y * area;
      A a; B b; C c; D d;
      load_matrix_sync(a, Memory<A>(left) + start, stride);
      load_matrix_sync(b, Memory<B>(right) + start, stride);
      load_matrix_sync(c, Memory<C>(addends) + start, stride, C_ORDER);
      mma_sync(d, a, b, c SATURATES);
      store_matrix_sync(Memory<D>(results) + start, d, stride, D_ORDER);
    })");
  std::mt19937_64 random(orders);
  const Numbers a(product.a, warps * area, random);
  const Numbers b(product.b, warps * area, random);
  const Numbers c = product.addends(warps * area, random);
  Numbers untouched(product.d, warps * area, random);
  const Buffer results(untouched.words);
  module.run("k", {1, {32, warps}}, Buffer(a.words), Buffer(b.words), Buffer(c.words), results, stride, area);
  Numbers d = untouched;
  d.words = results.read();

  int wrong = 0;
  for (int element = 0; element < warps * m * n; ++element) {
    const auto [warp, row, column] = std::array{element / (m * n), element / n % m, element % n};
    const auto at = [&, start = warp * area](int operand, int down, int across) {
      return start + (orders >> operand & 1 ? across * stride + down : down * stride + across);
    };
    const auto term = [&, row = row, column = column](int depth) {
      return a[at(0, row, depth)] * b[at(1, depth, column)];
    };
    wrong += !product.agrees(d[at(3, row, column)], c[at(2, row, column)], term);
    untouched.set(at(3, row, column), d.code(at(3, row, column)));
  }
  CHECK(wrong == 0);
  CHECK(d.words == untouched.words);
}

TEST_CASE("wmma multiplies each type, in each shape and order") {
  check_product({16, 16, 16, f16, f16, f32, f32}, 0b0010);
  check_product({32, 8, 16, f16, f16, f16, f16}, 0b1001);
  check_product({8, 32, 16, f16, f16, f16, f32}, 0b0111);
  check_product({16, 16, 16, bf16, bf16, f32, f32}, 0b1100);
  check_product({16, 16, 16, s8, s8, s32, s32, true}, 0b0000);
  check_product({8, 32, 16, u8, u8, s32, s32}, 0b0011);
  check_product({16, 16, 8, tf32, tf32, f32, f32}, 0b0101);
  check_product({8, 8, 4, f64, f64, f64, f64}, 0b1010);
}

TEST_CASE("wmma multiplies in every combination of type, shape and order" * doctest::test_suite("large")) {
  for (const unsigned orders : {0b0000, 0b0101, 0b1010, 0b1111}) {
    for (const int m : {8, 16, 32}) {
      for (const Number& c : {f16, f32}) {
        for (const Number& d : {f16, f32}) check_product({m, 256 / m, 16, f16, f16, c, d}, orders);
      }
      check_product({m, 256 / m, 16, bf16, bf16, f32, f32}, orders);
      for (const Number& byte : {s8, u8}) {
        for (const bool saturates : {false, true})
          check_product({m, 256 / m, 16, byte, byte, s32, s32, saturates}, orders);
      }
    }
    check_product({16, 16, 8, tf32, tf32, f32, f32}, orders);
    check_product({8, 8, 4, f64, f64, f64, f64}, orders);
  }
}

TEST_CASE("a fragment's elements can be changed and converted, and a warp's loads and stores are in order") {
  const Module module(preamble + R"(
    using Sums = fragment<accumulator, 16, 16, 16, float>;
    static_assert(Sums::num_elements == 8 && sizeof(Sums) == 32);
    __device__ __noinline__ void halve(Sums& sums, int count) {
      for (int i = 0; i < count; ++i) sums.x[i] /= 2;
    }
    // Warp w computes (X + 1) * ones, w times over, where X[row][column] is row - 2 * column.
    __global__ void k(float* out, int count) {
      __shared__ __align__(32) __half tiles[3][256];
      const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
      if (warp == 0) return;
      __half* tile = tiles[warp];
      for (int i = lane; i < 256; i += 32) tile[i] = i / 16 - 2 * (i % 16);
      fragment<matrix_a, 16, 16, 16, __half, row_major> a;
      fragment<matrix_b, 16, 16, 16, __half, col_major> b;
      Sums sums;
      load_matrix_sync(a, tile, 16);
      for (int i = lane; i < 256; i += 32) tile[i] = 0;
      for (int i = 0; i < a.num_elements; ++i) a.x[i] += __half(1);
      fill_fragment(b, 2);
      fill_fragment(sums, 0);
      for (int round = 0; round < warp; ++round) mma_sync(sums, a, b, sums);
      halve(sums, count);
      fragment<accumulator, 16, 16, 16, __half> narrow;
      for (int i = 0; i < narrow.num_elements; ++i) narrow.x[i] = sums.x[i];
      store_matrix_sync(tile, narrow, 16, mem_col_major);
      for (int i = lane; i < 256; i += 32) out[256 * warp + i] = tile[i];
    })");
  std::vector<float> expected(3 * 256);
  for (int index = 0; index < 3 * 256; ++index) {
    const int warp = index / 256;
    expected[index] = static_cast<float>(warp * 16 * (index % 16 + 1 - 15));
  }
  const Buffer<float> out(expected.size());
  module.run("k", {1, 96}, out, 8);
  CHECK(out.read() == expected);
}

TEST_CASE("a tiled product through shared memory is exact for small integers") {
  constexpr int size = 64;
  const Module module(preamble + R"(
    __global__ void k(const float* left, const float* right, float* out, int size) {
      __shared__ __align__(32) __half a[32][24], b[16][40];
      const int warp = threadIdx.x / 32, top = 32 * blockIdx.y, side = 32 * blockIdx.x;
      fragment<accumulator, 16, 16, 16, float> sums[2];
      for (auto& sum : sums) fill_fragment(sum, 0);
      for (int depth = 0; depth < size; depth += 16) {
        for (int i = threadIdx.x; i < 512; i += blockDim.x) {
          a[i / 16][i % 16] = left[(top + i / 16) * size + depth + i % 16];
          b[i / 32][i % 32] = right[(depth + i / 32) * size + side + i % 32];
        }
        __syncthreads();
        fragment<matrix_a, 16, 16, 16, __half, row_major> rows;
        load_matrix_sync(rows, a[16 * warp], 24);
        for (int j = 0; j < 2; ++j) {
          fragment<matrix_b, 16, 16, 16, __half, row_major> columns;
          load_matrix_sync(columns, &b[0][16 * j], 40);
          mma_sync(sums[j], rows, columns, sums[j]);
        }
        __syncthreads();
      }
      for (int j = 0; j < 2; ++j) store_matrix_sync(out + (top + 16 * warp) * size + side + 16 * j, sums[j], size, mem_row_major);
    })");
  std::mt19937 random(1);
  std::vector<float> left(size * size);
  std::vector<float> right(size * size);
  for (auto* matrix : {&left, &right})
    std::ranges::generate(*matrix, [&] { return static_cast<float>(random() % 33) - 16; });
  std::vector<float> expected(size * size);
  for (int index = 0; index < size * size; ++index) {
    for (int depth = 0; depth < size; ++depth)
      expected[index] += left[index - index % size + depth] * right[depth * size + index % size];
  }
  const Buffer<float> out(expected.size());
  module.run("k", {{2, 2}, 64}, Buffer(left), Buffer(right), out, size);
  CHECK(out.read() == expected);
}

TEST_CASE("an infinite or NaN factor of tf32 reaches only its own row or column") {
  const Module module(preamble + R"(
    __global__ void k(const float* left, const float* right, float* out) {
      fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
      fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> b;
      fragment<accumulator, 16, 16, 8, float> sums;
      load_matrix_sync(a, left, 8);
      load_matrix_sync(b, right, 8);
      fill_fragment(sums, 0);
      mma_sync(sums, a, b, sums);
      store_matrix_sync(out, sums, 16, mem_row_major);
    })");
  std::vector<float> left(128, 1);
  std::vector<float> right(128, 1025);
  left[3] = right[13] = INFINITY;
  left[16] = std::bit_cast<float>(0x7f802000);
  const Buffer<float> out(256);
  module.run("k", {1, 32}, Buffer(left), Buffer(right), out);
  const std::vector<float> sums = out.read();
  int wrong = 0;
  for (int index = 0; index < 256; ++index)
    wrong +=
        index / 16 == 2 ? !std::isnan(sums[index]) : sums[index] != (index < 16 || index % 16 == 1 ? INFINITY : 8200);
  CHECK(wrong == 0);
}

TEST_CASE("products of bytes add up along a chain") {
  const Module module(preamble + R"(
    __global__ void k(const signed char* left, const signed char* right, int* out) {
      fragment<accumulator, 16, 16, 16, int> sums;
      fill_fragment(sums, 0);
      #pragma unroll
      for (int depth = 0; depth < 80; depth += 16) {
        fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
        fragment<matrix_b, 16, 16, 16, signed char, col_major> b;
        load_matrix_sync(a, left + depth, 80);
        load_matrix_sync(b, right + depth, 80);
        mma_sync(sums, a, b, sums);
      }
      store_matrix_sync(out, sums, 16, mem_row_major);
    })");
  std::mt19937_64 random(1);
  const Numbers a(s8, 1280, random);
  const Numbers b(s8, 1280, random);
  std::vector<int> expected(256);
  for (int index = 0; index < 256 * 80; ++index)
    expected[index / 80] += static_cast<int>(a[index / 1280 * 80 + index % 80] * b[index % 1280]);
  const Buffer<int> out(expected.size());
  module.run("k", {1, 32}, Buffer(a.words), Buffer(b.words), out);
  CHECK(out.read() == expected);
}

TEST_CASE("__float_to_tf32 rounds ties away from zero") {
  const Module module(preamble + R"(
    __global__ void k(unsigned* x) { x[threadIdx.x] = __float_as_uint(__float_to_tf32(__uint_as_float(x[threadIdx.x]))); })");
  const Buffer<uint32_t> values({0x3f800fff, 0x3f801000, 0xbf801000, 0x3fffffff, 0x7f7fffff, 0xff800000, 0x7fffffff});
  module.run("k", {1, 7}, values);
  CHECK(values.read() ==
        std::vector<uint32_t>{0x3f800000, 0x3f802000, 0xbf802000, 0x40000000, 0x7f800000, 0xff800000, 0x7fffe000});
}

TEST_CASE("a fragment that wmma lacks is an error that says which there are") {
  const auto refuses = [](const std::string& arguments, std::string_view part) {
    fails(try_compile(preamble + "__global__ void k() { fragment<" + arguments + "> x; }"), PK_ERROR_COMPILE, {part});
  };
  refuses("matrix_a, 16, 16, 16, float, row_major", "16x16x8 for precision::tf32");
  refuses("matrix_a, 8, 8, 32, experimental::precision::u4, row_major", "1 or 4 bits");
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::matrices

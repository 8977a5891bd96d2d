// Times square matrix products that are written with nvcuda::wmma. It builds with nvcc and with polykern-nvcc.
// Usage: matrix_product [SIZE], where SIZE is a multiple of 128, and 4096 by default.
#include <mma.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <vector>

using namespace nvcuda;

constexpr int tile = 128;
constexpr int threads = 256;

// How one type of input is multiplied.
template <class Kind, class Stored, class Summed, int side_length = 16, int depth_length = 16>
struct Format {
  using Element = Stored;
  using Sum = Summed;
  static constexpr int side = side_length;
  static constexpr int depth = depth_length;
  using Left = wmma::fragment<wmma::matrix_a, side, side, depth, Kind, wmma::row_major>;
  template <class Order>
  using Right = wmma::fragment<wmma::matrix_b, side, side, depth, Kind, Order>;
  using Sums = wmma::fragment<wmma::accumulator, side, side, depth, Sum>;
};

// A piece of a row-major matrix on its way into shared memory, whose rows are padded against bank conflicts.
template <class Element, int rows, int columns>
struct Stage {
  static constexpr int per_vector = sizeof(int4) / sizeof(Element);
  static constexpr int stride = columns + per_vector;
  static constexpr int size = rows * stride;
  static constexpr int row_vectors = columns / per_vector;
  int4 vectors[rows * row_vectors / threads];

  __device__ void fetch(const Element* from, int from_stride) {
    unsigned index = threadIdx.x;
    for (int4& vector : vectors) {
      vector = reinterpret_cast<const int4*>(from + index / row_vectors * from_stride)[index % row_vectors];
      index += threads;
    }
  }

  __device__ void put(Element* to) const {
    unsigned index = threadIdx.x;
    for (const int4& vector : vectors) {
      reinterpret_cast<int4*>(to + index / row_vectors * stride)[index % row_vectors] = vector;
      index += threads;
    }
  }
};

// A block computes 128 x 128 sums, and each of its warps 64 x 32. The next operands are fetched during the products.
template <class F, class Order>
__global__ void __launch_bounds__(threads)
    tiled(const typename F::Element* a, const typename F::Element* b, typename F::Sum* out, int size) {
  using Element = typename F::Element;
  constexpr bool by_rows = std::is_same_v<Order, wmma::row_major>;
  constexpr int step = 64 / sizeof(Element);
  using LeftStage = Stage<Element, tile, step>;
  using RightStage = Stage<Element, by_rows ? step : tile, by_rows ? tile : step>;
  __shared__ __align__(32) Element left[LeftStage::size], right[RightStage::size];
  const int top = threadIdx.x / 128 * 64;
  const int first = threadIdx.x / 32 % 4 * 32;
  typename F::Sums sums[64 / F::side][32 / F::side];
  for (auto& row : sums) {
    for (auto& sum : row) wmma::fill_fragment(sum, 0);
  }
  LeftStage next_left;
  RightStage next_right;
  const auto fetch = [&](int depth) {
    next_left.fetch(a + blockIdx.y * tile * size + depth, size);
    next_right.fetch(by_rows ? b + depth * size + blockIdx.x * tile : b + blockIdx.x * tile * size + depth, size);
  };
  fetch(0);
  for (int depth = 0; depth < size; depth += step) {
    next_left.put(left);
    next_right.put(right);
    __syncthreads();
    if (depth + step < size) fetch(depth + step);
#pragma unroll
    for (int k = 0; k < step; k += F::depth) {
      typename F::template Right<Order> columns[32 / F::side];
#pragma unroll
      for (int j = 0; j < 32 / F::side; ++j) {
        const int column = first + j * F::side;
        wmma::load_matrix_sync(columns[j],
                               right + (by_rows ? k * RightStage::stride + column : column * RightStage::stride + k),
                               RightStage::stride);
      }
#pragma unroll
      for (int i = 0; i < 64 / F::side; ++i) {
        typename F::Left rows;
        wmma::load_matrix_sync(rows, left + (top + i * F::side) * LeftStage::stride + k, LeftStage::stride);
#pragma unroll
        for (int j = 0; j < 32 / F::side; ++j) wmma::mma_sync(sums[i][j], rows, columns[j], sums[i][j]);
      }
    }
    __syncthreads();
  }
  out += (blockIdx.y * tile + top) * size + blockIdx.x * tile + first;
#pragma unroll
  for (int i = 0; i < 64 / F::side; ++i) {
#pragma unroll
    for (int j = 0; j < 32 / F::side; ++j)
      wmma::store_matrix_sync(out + i * F::side * size + j * F::side, sums[i][j], size, wmma::mem_row_major);
  }
}

// Each warp computes fragments by itself, straight from global memory.
template <class F, class Order>
__global__ void plain(const typename F::Element* a, const typename F::Element* b, typename F::Sum* out, int size) {
  const int row = blockIdx.y * tile + threadIdx.x / 32 * F::side;
  for (int column = blockIdx.x * tile; column < (blockIdx.x + 1) * tile; column += F::side) {
    typename F::Sums sums;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < size; k += F::depth) {
      typename F::Left left;
      typename F::template Right<Order> right;
      wmma::load_matrix_sync(left, a + row * size + k, size);
      wmma::load_matrix_sync(
          right, b + (std::is_same_v<Order, wmma::row_major> ? k * size + column : column * size + k), size);
      wmma::mma_sync(sums, left, right, sums);
    }
    wmma::store_matrix_sync(out + row * size + column, sums, size, wmma::mem_row_major);
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

// Small integers, so that every type sums them exactly.
int number_at(size_t index) { return static_cast<int>(index * 2654435761U >> 16 & 7) - 3; }

// Prints the median of 7 runs, after it has checked the diagonal of the result.
template <class F, class Order, bool is_tiled = true>
void measure(const char* name, int size) {
  using Element = typename F::Element;
  const size_t area = static_cast<size_t>(size) * size;
  Element values[8];
  for (int index = 0; index < 8; ++index) values[index] = static_cast<Element>(static_cast<float>(index - 3));
  std::vector<Element> numbers(2 * area);
  for (size_t index = 0; index < numbers.size(); ++index) numbers[index] = values[number_at(index) + 3];
  Element* operands = nullptr;
  typename F::Sum* out = nullptr;
  check(cudaMalloc(&operands, 2 * area * sizeof *operands));
  check(cudaMalloc(&out, area * sizeof *out));
  check(cudaMemcpy(operands, numbers.data(), 2 * area * sizeof *operands, cudaMemcpyHostToDevice));
  cudaEvent_t start = nullptr, end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  std::vector<float> times(8);
  for (float& time : times) {
    check(cudaEventRecord(start));
    const dim3 grid(size / tile, size / tile);
    if constexpr (is_tiled) {
      tiled<F, Order><<<grid, threads>>>(operands, operands + area, out, size);
    } else {
      plain<F, Order><<<grid, threads>>>(operands, operands + area, out, size);
    }
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&time, start, end));
  }
  std::vector<typename F::Sum> sums(area);
  check(cudaMemcpy(sums.data(), out, area * sizeof *out, cudaMemcpyDeviceToHost));
  for (size_t row = 0; row < size; row += 7) {
    int expected = 0;
    for (size_t k = 0; k < size; ++k)
      expected += number_at(row * size + k) *
                  number_at(area + (std::is_same_v<Order, wmma::row_major> ? k * size + row : row * size + k));
    if (sums[row * size + row] == expected) continue;
    std::fprintf(stderr, "%s: the result is wrong in row %zu\n", name, row);
    std::exit(EXIT_FAILURE);
  }
  // The first run also compiled the kernel.
  std::sort(times.begin() + 1, times.end());
  std::printf("%-36s %10.3f ms %10.3f TFLOP/s\n", name, times[4], 2e-9 * area * size / times[4]);
  check(cudaFree(operands));
  check(cudaFree(out));
}

int main(int count, char** words) {
  char* rest = nullptr;
  const long size = count > 1 ? std::strtol(words[1], &rest, 10) : 4096;
  if (count > 2 || (rest != nullptr && *rest != 0) || size < tile || size > 16384 || size % tile != 0) {
    std::fprintf(stderr, "usage: matrix_product [SIZE], where SIZE is a multiple of 128 up to 16384\n");
    return EXIT_FAILURE;
  }
  using Halves = Format<half, half, float>;
  measure<Halves, wmma::col_major>("float16, tiled, B by columns", size);
  measure<Halves, wmma::row_major>("float16, tiled, B by rows", size);
  measure<Halves, wmma::col_major, false>("float16, plain, B by columns", size);
  measure<Halves, wmma::row_major, false>("float16, plain, B by rows", size);
  measure<Format<__nv_bfloat16, __nv_bfloat16, float>, wmma::col_major>("bfloat16, tiled", size);
  measure<Format<signed char, signed char, int>, wmma::col_major>("int8, tiled", size);
  measure<Format<wmma::precision::tf32, float, float, 16, 8>, wmma::col_major>("tf32, tiled", size);
  measure<Format<double, double, double, 8, 4>, wmma::col_major>("float64, tiled", size);
}

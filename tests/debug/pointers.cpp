// The CPU's checks of raw pointers under POLYKERN_DEBUG.
#include "support/harness.hpp"

namespace pk::test {
namespace {

const char* const source = R"(
struct Ends { int* begin; int* end; };
__device__ int table[5];
__noinline__ __device__ void put(int* place, int at) { place[at] = 1; }
__device__ void descend(int* x, int at, int depth) { if (depth == 0) x[at] = 1; else { descend(x, at, depth - 1); x[0] += 1; } }
__global__ void write(int* x, int at) { x[at] = 1; }
__global__ void read(int* x, const int* from, int at) { x[0] = from[at]; }
__global__ void add(int* x, int at) { atomicAdd(x + at, 1); }
__global__ void copy(int* x, int at) { memcpy(x, table, at); }
__global__ void wide(int* x, int at) { reinterpret_cast<int4*>(x)[at] = {1, 2, 3, 4}; }
__global__ void called(int* x, int at) { put(x, at); }
__global__ void recursive(int* x, int at) { descend(x, at, 2); }
__global__ void walk(int* x, int at) { for (int* p = x; p <= x + at; ++p) *p = 1; }
__global__ void either(int* x, int* y, int at) { (at % 2 != 0 ? x : y)[at] = 1; }
__global__ void local(int* x, int at) { int own[5] = {}; put(own, at); x[0] = own[4]; }
__global__ void shared(int* x, int at) { __shared__ int tile[5]; tile[at] = 1; __syncthreads(); x[0] = tile[at]; }
__global__ void dynamic(int* x, int at) { extern __shared__ int rest[]; rest[at] = 1; __syncthreads(); x[0] = rest[at]; }
__global__ void global(int* x, int at) { table[at] = x[0]; }
__global__ void stored(Ends ends, int at) { ends.end[at] = 1; }
__global__ void unguarded(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
)";

const Module& module() {
  static const Module compiled(source, {.portable = false});
  return compiled;
}

TEST_CASE("the last element may be touched, and the next may not" * only_if(is_cpu_backend)) {
  struct Case {
    const char* kernel;
    int last;
    const char* message;
    const char* place;
  };
  for (const auto& [kernel, last, message, place] : std::vector<Case>{
           {"write", 9, "write: write outside `x`: 4 bytes at offset 40 of its 40", "kernel.cu:6,"},
           {"add", 9, "write outside `x`: 4 bytes at offset 40", "kernel.cu:8,"},
           {"copy", 20, "read outside `table`: 21 bytes at offset 0 of its 20", "kernel.cu:9,"},
           {"wide", 1, "of its 40", "kernel.cu:10,"},
           {"called", 9, "called: write outside `x`", "kernel.cu:4,"},
           {"recursive", 9, "4 bytes at offset 40 of its 40", "kernel.cu:5,"},
           {"walk", 9, "4 bytes at offset 40 of its 40", "kernel.cu:13,"},
           {"local", 4, "write outside a local variable: 4 bytes at offset 20 of its 20", "kernel.cu:4,"},
           {"shared", 4, "write outside `tile`: 4 bytes at offset 20 of its 20", "kernel.cu:16,"},
           {"dynamic", 2, "write outside dynamic shared memory: 4 bytes at offset 12 of its 12", "kernel.cu:17,"},
           {"global", 4, "write outside `table`: 4 bytes at offset 20 of its 20", "kernel.cu:18,"}}) {
    INFO(std::string(kernel));
    const Buffer<int> x(10);
    module().run(kernel, {1, 1, 12}, x, last);
    fails(module().try_run(kernel, {1, 1, 12}, x, last + 1), PK_ERROR_KERNEL_FAULT, {message, place});
  }
}

TEST_CASE("an overrun into another argument is caught, and writes nothing" * only_if(is_cpu_backend)) {
  const Buffer<int> both(8);
  const pk_arg low = pk_arg_buffer_range(both.get(), 0, 16);
  const pk_arg high = pk_arg_buffer_range(both.get(), 16, 16);
  fails(module().try_run("read", {1, 1}, low, high, -1), PK_ERROR_KERNEL_FAULT,
        {"read outside `from`: 4 bytes at offset -4 of its 16"});
  fails(module().try_run("either", {1, 1}, low, high, 5), PK_ERROR_KERNEL_FAULT, {"offset 20 of its 16"});
  CHECK(both.read() == std::vector<int>(8));
  module().run("either", {1, 1}, low, both, 6);
  module().run("write", {1, 1}, pk_arg_buffer_range(both.get(), 16, PK_WHOLE_SIZE), -4);
  CHECK(both.read() == std::vector{1, 0, 0, 0, 0, 0, 1, 0});
}

TEST_CASE("a missing guard names the thread" * only_if(is_cpu_backend)) {
  const Buffer<int> x(255);
  fails(module().try_run("unguarded", {4, 64}, x), PK_ERROR_KERNEL_FAULT, {"(kernel.cu:20, block 3, thread 63)"});
  CHECK(x.read() == std::vector(255, 1));
}

TEST_CASE("raw addresses are checked against their buffers" * only_if(is_cpu_backend)) {
  const Buffer<int> x(10);
  const std::array ends{x.address(), x.address() + 40};
  module().run("stored", {1, 1}, ends, -10);
  fails(module().try_run("stored", {1, 1}, ends, 0), PK_ERROR_KERNEL_FAULT, {"offset 40 of its 40", "kernel.cu:19,"});
  fails(module().try_run("write", {1, 1}, pk_arg_address(ends[0] + 8), 8), PK_ERROR_KERNEL_FAULT, {"offset 40"});
  fails(module().try_run("write", {1, 1}, pk_arg_address(0), 3), PK_ERROR_KERNEL_FAULT, {"`x`, which is null"});
  CHECK(x.read()[0] == 1);

  int unknown = 0;
  module().run("write", {1, 1}, pk_arg_address(reinterpret_cast<uintptr_t>(&unknown)), 0);
  CHECK(unknown == 1);
}

}  // namespace
}  // namespace pk::test

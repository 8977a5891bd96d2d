// Vector types, cache hints, the remaining atomics, and variables.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

TEST_CASE("vector types have CUDA's sizes and alignments") {
  const Module module = compile(R"(
    template <class... Vectors> __device__ void describe(int* out) { ((*out++ = 100 * sizeof(Vectors) + alignof(Vectors)), ...); }
    __global__ void layouts(int* out) {
      describe<char1, char2, uchar3, uchar4, short2, ushort3, short4, int1, int2, uint3, int4, float2, float3, float4, long2,
               ulonglong3, double2, double4, double4_32a, dim3>(out);
    }
    __global__ void make(float4* wide, uchar3* narrow, uint3* sizes) {
      const float i = threadIdx.x;
      wide[threadIdx.x] = make_float4(i, i + 0.25f, i + 0.5f, i + 0.75f);
      narrow[threadIdx.x] = make_uchar3(3 * threadIdx.x, 3 * threadIdx.x + 1, 3 * threadIdx.x + 2);
      const dim3 block = blockDim;
      sizes[0] = block;
      sizes[1] = dim3(7);
    })");
  const Buffer<int> layouts(20);
  module.run("layouts", {1, 1}, layouts);
  check_values(layouts, {101,  202, 301,  404,  404,  602,  808,  404,  808,  1204,
                         1616, 808, 1204, 1616, 1616, 2408, 1616, 3216, 3232, 1204});

  const Buffer<float> wide(40);
  const Buffer<u8> narrow(30);
  const Buffer<u32> sizes(6);
  module.run("make", {1, 10}, wide, narrow, sizes);
  check_each(wide, [](u32 i) { return i / 4.0; });
  check_each(narrow, [](u32 i) { return i; });
  check_values(sizes, {10, 1, 1, 7, 1, 1});
}

TEST_CASE("loads and stores with cache hints move any type") {
  const Module module = compile(R"(
    template <class T> __device__ void move(const u8* __restrict__ in, u8* __restrict__ out) {
      const T* from = (const T*)in;
      T* to = (T*)out;
      for (u32 i = 6 * threadIdx.x; i < 576 / sizeof(T); i += 6 * blockDim.x) {
        __stwb(to + i, __ldg(from + i));
        __stcs(to + i + 1, __ldca(from + i + 1));
        __stcg(to + i + 2, __ldcs(from + i + 2));
        __stwt(to + i + 3, __ldlu(from + i + 3));
        to[i + 4] = __ldcg(from + i + 4);
        to[i + 5] = __ldcv(from + i + 5);
      }
    }
    template <class... T> __device__ void move_each(const u8* in, u8* out) { ((move<T>(in, out), in += 576, out += 576), ...); }
    __global__ void copy(const u8* in, u8* out) { move_each<i8, i16, uchar3, int, i64, int3, int4, longlong4>(in, out); })");
  const std::vector<u64> words = random_words(576);
  const Buffer<u64> out(words.size());
  module.run("copy", {1, 8}, Buffer<u64>(words), out);
  check_values(out, words);
}

const Module& atomic_kernels() {
  static const Module module = compile(R"(
    template <class T> __device__ void update(T* slots, T value) {
      atomicAdd(slots, value);
      atomicAdd_block(slots + 1, 0.5);
      atomicAdd_system(slots + 2, value);
      atomicSub(slots + 3, value);
      atomicMin(slots + 4, 100 - value);
      atomicMax(slots + 5, value);
      atomicAdd(slots + 7, atomicExch(slots + 6, value));
    }
    template <class T> __global__ void reals(T* global, T* from_shared) {
      __shared__ T shared[8];
      if (threadIdx.x < 8) shared[threadIdx.x] = 0;
      __syncthreads();
      update<T>(global, threadIdx.x);
      update<T>(shared, threadIdx.x);
      __syncthreads();
      if (threadIdx.x < 8) from_shared[threadIdx.x] = shared[threadIdx.x];
    }
    __global__ void others(u32* counters, u16* halves, float4* vector) {
      __shared__ u32 shared[2];
      if (threadIdx.x == 0) shared[0] = shared[1] = 50;
      __syncthreads();
      atomicInc(counters, 6);
      atomicDec(counters + 1, 6);
      atomicSub(counters + 2, 3);
      atomicInc_block(shared, 6);
      atomicDec_block(shared + 1, 6);
      u16* half = halves + threadIdx.x % 3;
      for (u16 seen = 0, assumed; assumed = seen, (seen = atomicCAS(half, assumed, assumed + 2)) != assumed;) {}
      atomicAdd(vector, make_float4(1, 2, 3, 4));
      __syncthreads();
      if (threadIdx.x < 2) counters[3 + threadIdx.x] = shared[threadIdx.x];
    })",
                                       {.instantiations = {"reals<float>", "reals<double>"}});
  return module;
}

template <class T>
void check_real_atomics(const char* kernel) {
  const Buffer<T> global(8);
  const Buffer<T> shared(8);
  atomic_kernels().run(kernel, {1, 200}, global, shared);
  for (std::vector<T> slots : {global.read(), shared.read()}) {
    // Each value is either left in the slot or returned by an exchange.
    slots[6] += slots[7];
    slots.pop_back();
    check_equal(slots, {19900, 100, 19900, -19900, -99, 199, 19900});
  }
}

TEST_CASE("atomics on floats and doubles, in global and shared memory") {
  check_real_atomics<float>("reals<float>");
  check_real_atomics<double>("reals<double>");
}

TEST_CASE("atomics that wrap, and those on 16 bits and on vectors") {
  const Buffer<u32> counters(std::vector<u32>{0, 0, 1000, 0, 0});
  const Buffer<u16> halves(4);
  const Buffer<float> vector(4);
  atomic_kernels().run("others", {1, 100}, counters, halves, vector);
  // From above the limit, the first step goes to 0 or to the limit.
  check_values(counters, {100 % 7, 7 - 100 % 7, 700, 99 % 7, 6 - 99 % 7});
  check_values(halves, {68, 66, 66, 0});
  check_values(vector, {100, 200, 300, 400});
}

TEST_CASE("a source's own overloads of built-in functions take precedence") {
  const Module module = compile(R"(
    __device__ float atomicMax(float* address, float value) { return *address = 1; }
    __device__ long long atomicAdd(long long* address, long long value) { return *address = 2; }
    __device__ float3 __shfl_down_sync(unsigned, float3, unsigned) { return {3, 0, 0}; }
    struct __half { float value; };
    __device__ __half __float2half(float) { return {5}; }
    inline int max(int a, int b) { return 0; }
    __global__ void own(float* out, long long* wide) {
      atomicMax(out, 9);
      atomicAdd(wide, 9);
      out[1] = *wide;
      out[2] = __shfl_down_sync(1u, float3{}, 1).x;
      out[3] = max(4, 3);
      out[4] = __float2half(0).value;
    })");
  const Buffer<float> out(5);
  module.run("own", {1, 1}, out, Buffer<i64>(1));
  check_values(out, {1, 2, 3, 4, 5});
}

Owned<pk_buffer> variable(const Module& module, const char* name) {
  pk_buffer buffer = nullptr;
  ok(pk_module_get_variable(module.get(), name, &buffer));
  return {buffer, pk_buffer_release};
}

template <class T>
T read_variable(const Module& module, const char* name) {
  T value{};
  ok(pk_buffer_read(queue(), variable(module, name).get(), 0, &value, sizeof value));
  return value;
}

template <class T>
void write_variable(const Module& module, const char* name, const T& value) {
  ok(pk_buffer_write(queue(), variable(module, name).get(), 0, &value, sizeof value));
}

TEST_CASE("the host reads and writes __constant__ and __device__ variables") {
  const char* source = R"(
    struct Settings { char mode; double gain; };
    __constant__ float weights[3] = {1, 2, 3};
    __constant__ Settings settings;
    static __constant__ int bias;
    __device__ unsigned launches = 10;
    __device__ __managed__ int managed = 7;
    namespace table { __device__ int rows[4] = {5, 6, 7, 8}; }
    __device__ int* row = table::rows + 2;
    __global__ void apply(float* out) {
      out[threadIdx.x] = weights[threadIdx.x] * (settings.mode ? settings.gain : 1) + bias + *row;
      if (threadIdx.x == 0) launches += managed;
    })";
  const Module module = compile(source);
  const Buffer<float> out(3);
  module.run("apply", {1, 3}, out);
  check_values(out, {8, 9, 10});

  struct Settings {
    char mode;
    double gain;
  };
  write_variable(module, "weights", std::array{10.0f, 20.0f, 30.0f});
  write_variable(module, "settings", Settings{1, 0.5});
  write_variable(module, "bias", 100);
  write_variable(module, "managed", 1);
  write_variable(module, "table::rows", std::array{0, 0, 1000, 0});
  module.run("apply", {1, 3}, out);
  check_values(out, {1105, 1110, 1115});
  CHECK(read_variable<u32>(module, "launches") == 18);
  CHECK(read_variable<float>(module, "weights") == 10);
  CHECK(read_variable<u32>(compile(source), "launches") == 10);
}

TEST_CASE("__launch_bounds__ limits the block") {
  const Module module = compile(R"(
    template <int threads> __global__ void __launch_bounds__(threads, 2) count(int* total) { atomicAdd(total, 1); })",
                                {.instantiations = {"count<96>"}});
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(module.kernel("count<96>").get(), &info));
  CHECK(info.max_block_threads == 96);
  const Buffer<int> total(1);
  module.run("count<96>", {2, {32, 3}}, total);
  module.run("count<96>", {1, 5}, total);
  CHECK(module.try_run("count<96>", {1, 97}, total) != PK_OK);
  check_values(total, {197});
}

TEST_CASE("printf reads a string only for %s, and no further than its precision") {
  const Module module = compile(R"(
    __global__ void print(const char* unterminated) {
      const char* wild = (const char*)16;
      printf("%%s %*d %.2s %-4.*s|%s %p\n", 3, 1, unterminated, 3, unterminated, (char*)nullptr, wild);
    })");
  module.run("print", {1, 1}, Buffer<char>(std::vector{'a', 'b', 'c'}));
  CHECK(take_output() == "%s   1 ab abc |(null) 0x10\n");
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language

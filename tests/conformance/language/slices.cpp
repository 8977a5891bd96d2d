// pk::slice.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

const Module& slice_kernels() {
  static const Module module = compile(R"(
    #include <polykern/kernel.h>
    __device__ int sum(pk::slice<const int> values) {
      int total = 0;
      for (int value : values) total += value;
      return total;
    }
    __global__ void parts(pk::slice<int> values, pk::slice<int> out) {
      out[0] = values.subslice(2, 3)[0];
      out[1] = values.subslice(2, 4).size();
      out[2] = sum(values.subslice(2, 4));
      out[3] = values.subslice(5).empty() + 10 * values.subslice(1).subslice(2).unchecked(1);
      values.subslice(2, 3)[0] = 15;
    }
    __global__ void total(pk::slice<const int> values, int* out) { out[0] = values.size(); out[1] = sum(values); }
    __global__ void scatter(pk::slice<int> out, i64 index) { if (threadIdx.x == 3) out[index] = -1; }
    __global__ void cut(pk::slice<int> values, u64 first, u64 last) { for (int& value : values.subslice(first, last)) value = -1; }
    __global__ void wide(pk::slice<const int> in, pk::slice<int> out, u32 start) {
      const auto from = in.subslice(start).as<int4>();
      const pk::slice<int4> to = out.as<int4>();
      if (threadIdx.x < from.size()) to[threadIdx.x] = from[threadIdx.x];
    }
    __global__ void reverse(pk::slice<int> values, u32 last) {
      __shared__ int storage[5];
      const pk::slice<int> staged = storage;
      staged[last - threadIdx.x] = values[threadIdx.x];
      __syncthreads();
      values[threadIdx.x] = staged[threadIdx.x];
    })");
  return module;
}

Buffer<int> counting(size_t count) { return Buffer<int>(tabulate<int>(count, std::identity())); }

TEST_CASE("sub-slices are half-open views") {
  const Buffer<int> values = counting(5);
  const Buffer<int> out(4);
  slice_kernels().run("parts", {1, 1}, values, out);
  check_values(out, {2, 2, 5, 41});
  check_values(values, {0, 1, 15, 3, 4});
}

TEST_CASE("a slice gets its length from the buffer, or from a range of it") {
  const Buffer<int> values = counting(10);
  const Buffer<int> out(2);
  slice_kernels().run("total", {1, 1}, values, out);
  check_values(out, {10, 45});
  slice_kernels().run("total", {1, 1}, pk_arg_buffer_range(values.get(), 8, 12), out);
  check_values(out, {3, 9});
  slice_kernels().run("total", {1, 1}, Buffer<int>(0), out);
  check_values(out, {0, 0});
}

TEST_CASE("an index outside a slice touches nothing, and is reported once") {
  const Buffer<int> values = counting(30);
  const pk_arg middle = pk_arg_buffer_range(values.get(), 40, 40);
  fails(slice_kernels().try_run("scatter", {1, 8}, middle, i64{12}), PK_ERROR_KERNEL_FAULT,
        {"scatter", "index 12", "of 10", ":16", "thread 3"});
  for (const i64 index : {i64{10}, i64{-1}, i64{1} << 32, i64{1} << 62}) {
    fails(slice_kernels().try_run("scatter", {1, 8}, middle, index), PK_ERROR_KERNEL_FAULT, {"scatter"});
  }
  slice_kernels().run("scatter", {1, 8}, middle, i64{9});
  check_each(values, [](int i) { return i == 19 ? -1 : i; });
}

TEST_CASE("a sub-slice out of range is reported") {
  const Buffer<int> values = counting(10);
  fails(slice_kernels().try_run("cut", {1, 1}, values, u64{7}, u64{11}), PK_ERROR_KERNEL_FAULT,
        {"cut", "7", "11", "10"});
  fails(slice_kernels().try_run("cut", {1, 1}, values, u64{5}, u64{4}), PK_ERROR_KERNEL_FAULT, {"cut"});
  slice_kernels().run("cut", {1, 1}, values, u64{10}, u64{10});
  check_each(values, std::identity());
}

TEST_CASE("a slice viewed as vectors holds the whole ones, and must be aligned") {
  const Buffer<int> out(12);
  slice_kernels().run("wide", {1, 8}, counting(15), out, 4u);
  check_values(out, {4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 0});
  fails(slice_kernels().try_run("wide", {1, 8}, counting(15), out, 2u), PK_ERROR_KERNEL_FAULT, {"wide", "aligned"});
}

TEST_CASE("a slice of shared memory is checked too, and a fault before a barrier hangs nothing") {
  const Buffer<int> values = counting(5);
  slice_kernels().run("reverse", {1, 5}, values, 4u);
  check_values(values, {4, 3, 2, 1, 0});
  fails(slice_kernels().try_run("reverse", {1, 5}, values, 5u), PK_ERROR_KERNEL_FAULT, {"reverse", "index 5"});
}

TEST_CASE("a slice of constants can't be written") {
  for (const std::string statement : {"in[0] = 1;", "pk::slice<int> copy = in;", "in.as<int2>()[0].x = 1;"}) {
    fails(
        try_compile("#include <polykern/kernel.h>\n__global__ void write(pk::slice<const int> in) {" + statement + "}"),
        PK_ERROR_COMPILE, {"const"});
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language

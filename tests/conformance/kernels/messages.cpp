// printf, assert and traps.
#include "conformance/kernels/common.hpp"

#include <algorithm>
#include <sstream>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& message_kernels() {
  static const Module module = compile(R"(
    __global__ void positive(const int* values, int* out) {
      assert(values[global_id()] > 0);
      out[global_id()] = 1;
    }
    __global__ void fails_before_barrier(int* out) {
      for (int round = 0; round < 3; ++round) {
        assert(threadIdx.x != 37 || round != 1);
        __syncthreads();
        out[threadIdx.x] += __shfl_xor_sync(~0u, round, 1);
      }
    }
    __global__ void traps(int when) { if (threadIdx.x == when) __trap(); }
    __global__ void floods(int rounds) {
      for (int i = 0; i < rounds; ++i) printf("%s\n", "a string that is long enough to use up the buffer soon" + i % 2);
      assert(rounds == 0);
    }
    __global__ void formats(int i, u64 wide, float f, double d, const char* text) {
      printf("plain, 100%%\n");
      printf("%d %5u|%-4x|%c %hhd %lld %llu\n", i, 7u, 255, 'q', i8(i), -i64(wide >> 1), wide);
      printf("%f %.3e %g %+08.2f\n", f, d, 1e100, -d);
      printf("%s %s %.2s %*d\n", text, i < 0 ? "minus" : "plus", "cut", 4, 1);
    }
    __global__ void each_thread() {
      if (threadIdx.x % 3 == 0) printf("thread %03u of %u\n", global_id(), gridDim.x * blockDim.x);
    }
    __global__ void says(int number) { printf("%d,", number); })");
  return module;
}

TEST_CASE("printf formats as C does") {
  take_output();
  message_kernels().run("formats", {1, 1}, -42, ~0ull, 1.5f, 12345.678, Buffer<char>({'h', 'i', '\0'}));
  CHECK(take_output() ==
        "plain, 100%\n"
        "-42     7|ff  |q -42 -9223372036854775807 18446744073709551615\n"
        "1.500000 1.235e+04 1e+100 -12345.68\n"
        "hi minus cu    1\n");
}

TEST_CASE("each thread's printf comes out whole, and once") {
  take_output();
  message_kernels().run("each_thread", {4, 99});
  std::vector<std::string> lines;
  std::istringstream output(take_output());
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  std::sort(lines.begin(), lines.end());
  REQUIRE(lines.size() == 132);
  for (size_t i = 0; i < lines.size(); ++i)
    CHECK(lines[i] == "thread " + std::to_string(1000 + 3 * i).substr(1) + " of 396");
}

TEST_CASE("printf keeps the order of launches") {
  take_output();
  const auto kernel = message_kernels().kernel("says");
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  for (int number = 0; number < 5; ++number) {
    const pk_arg arg = pk_arg_i32(number);
    ok(pk_launch(queue(), kernel.get(), &config, &arg, 1));
  }
  ok(pk_queue_wait(queue()));
  CHECK(take_output() == "0,1,2,3,4,");
}

TEST_CASE("a failed assertion is reported once with its place, and the device stays usable") {
  std::vector<int> values(128, 1);
  values[64 + 12] = 0;
  const Buffer<int> out(128);
  fails(message_kernels().try_run("positive", {2, 64}, Buffer(values), out), PK_ERROR_KERNEL_FAULT,
        {"positive", "values[global_id()] > 0", ":3", "block 1", "thread 12"});
  CHECK(pk_queue_wait(queue()) == PK_OK);
  CHECK(out.read()[64 + 12] == 0);
  message_kernels().run("positive", {2, 64}, Buffer(std::vector<int>(128, 1)), out);
  check_each(out, [](u32) { return 1; });
}

TEST_CASE("an assertion that every thread fails is one error") {
  const Buffer<int> zeros(6400);
  fails(message_kernels().try_run("positive", {100, 64}, zeros, zeros), PK_ERROR_KERNEL_FAULT, {"positive"});
  check_each(zeros, [](u32) { return 0; });
}

TEST_CASE("a thread that fails leaves no other waiting at a barrier") {
  fails(message_kernels().try_run("fails_before_barrier", {1, 96}, Buffer<int>(96)), PK_ERROR_KERNEL_FAULT,
        {":8", "thread 37"});
}

TEST_CASE("a trap is a fault, not the end of the device") {
  fails(message_kernels().try_run("traps", {1, 8}, 5), PK_ERROR_KERNEL_FAULT, {"traps", ":13", "thread 5"});
  CHECK(message_kernels().try_run("traps", {1, 8}, -1) == PK_OK);
}

TEST_CASE("a full printf buffer does not hide a fault") {
  fails(message_kernels().try_run("floods", {64, 64}, 64), PK_ERROR_KERNEL_FAULT, {"rounds == 0"});
  take_output();
  message_kernels().run("says", {1, 1}, 7);
  CHECK(take_output() == "7,");
}

TEST_CASE("NDEBUG turns assertions off") {
  const Module module = compile("__global__ void k(int x) { assert(x > 0); }", {.defines = {"NDEBUG"}});
  CHECK(module.try_run("k", {1, 1}, 0) == PK_OK);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels

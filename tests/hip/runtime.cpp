// HIP's own rules, on the rig.
#include "runtime.hpp"

using namespace pk::test;

TEST_CASE("the caller's current device and last error are left alone") {
  REQUIRE(call("hipSetDevice", 1) == 0);
  const Buffer<int> value(1);
  Module("__global__ void answer(int* value) { *value = 42; }").run("answer", {1, 1}, value);
  CHECK(value.read()[0] == 42);
  pk_buffer buffer = nullptr;
  fails(pk_buffer_create(device(), PK_MEMORY_DEVICE, uint64_t{1} << 50, &buffer), PK_ERROR_OUT_OF_MEMORY);
  int host = 0;
  ok(pk_buffer_wrap(device(), &host, sizeof host, &buffer));
  ok(pk_buffer_release(buffer));

  CHECK(call("hipGetLastError") == 0);
  int current = 0;
  REQUIRE(call("hipGetDevice", &current) == 0);
  CHECK(current == 1);
  REQUIRE(call("hipSetDevice", 0) == 0);
}

TEST_CASE("a grid of 2^32 threads along x is refused, not cut short") {
  fails(Module("__global__ void nothing() {}").try_run("nothing", {1 << 22, 1024}), PK_ERROR_OUT_OF_RANGE, {"2^32"});
}

TEST_CASE("the suggested block keeps within launch bounds that are no whole number of waves") {
  const Module module("__global__ void __launch_bounds__(100) bounded() {}");
  uint32_t block_threads = 0;
  uint32_t blocks = 0;
  ok(pk_kernel_suggest_size(module.kernel("bounded").get(), 0, &block_threads, &blocks));
  CHECK(block_threads <= 100);
  module.run("bounded", {blocks, block_threads});
}

TEST_CASE("a graph can be updated for ever, and keeps each step's latest arguments") {
  const Module module("__global__ void advance(unsigned* word, unsigned term) { *word = *word * 3 + term; }");
  const auto kernel = module.kernel("advance");
  const Buffer<uint32_t> word(1);
  const Buffer<uint32_t> copy(1);
  pk_graph created = nullptr;
  ok(pk_graph_create(device(), &created));
  const Owned<pk_graph> graph(created, pk_graph_release);
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  std::array args{to_arg(word), to_arg(0U)};
  for (int step = 0; step < 2; ++step)
    ok(pk_graph_add_launch(created, kernel.get(), &config, args.data(), args.size(), nullptr));
  ok(pk_graph_add_copy(created, copy.get(), 0, word.get(), 0, 4));
  uint32_t expected = 0;
  for (uint32_t round = 1; round < 2000; ++round) {
    args[1] = to_arg(round);
    ok(pk_graph_set_args(created, 0, args.data(), args.size()));
    if (round == 5) ok(pk_graph_set_args(created, 1, args.data(), args.size()));
    ok(pk_graph_launch(queue(), created));
    expected = (expected * 3 + round) * 3 + (round < 5 ? 0 : 5);
  }
  CHECK(copy.read()[0] == expected);
}

// Linux's limit on a job's time, and the reset that follows it. Each case has a process of its own.
#include "linux_driver.hpp"
#include "shaders.hpp"

namespace pk::test {
namespace {

pk_device open_under_linux_driver() {
  linux_driver().is_on = true;
  ok(try_open_device());
  linux_driver().is_timing = true;
  return device();
}

struct Steps {
  void launch(uint32_t count, uint32_t microseconds) {
    for (uint32_t index = 0; index < count; ++index) {
      ok(step.launch(queue(), {1, 1}, words, microseconds));
      expected = expected * 3 + microseconds;
    }
  }

  void check() const {
    CHECK(words.read()[0] == expected);
    REQUIRE_FALSE(linux_driver().is_reset);
  }

  NativeKernel step{step_shader(), "main", open_under_linux_driver()};
  Buffer<uint32_t> words{1};
  uint32_t expected = 0;
};

TEST_CASE_FIXTURE(Steps, "long launches" * doctest::skip()) {
  // Each length comes first as a stranger, after short launches of the same kernel, and then as a known one.
  for (const uint32_t microseconds : {5, 1'500'000, 20'000, 300'000, 5, 1'500'000, 20'000, 300'000}) {
    launch(200, microseconds);
    check();
  }
}

TEST_CASE_FIXTURE(Steps, "long graph" * doctest::skip()) {
  pk_graph created = nullptr;
  ok(pk_graph_create(device(), &created));
  const Owned<pk_graph> graph(created, pk_graph_release);
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const Buffer<uint32_t> copy(2);
  const uint32_t pattern = 9;
  constexpr uint32_t count = 40;
  std::array args{to_arg(words), to_arg(0U)};
  for (uint32_t index = 0; index < count; ++index)
    ok(pk_graph_add_launch(created, step.get(), &config, args.data(), args.size(), nullptr));
  ok(pk_graph_add_fill(created, copy.get(), 0, 8, &pattern, 4));
  ok(pk_graph_add_copy(created, copy.get(), 0, words.get(), 0, 4));
  for (const uint32_t microseconds : {5, 5, 900'000, 900'000}) {
    args[1] = to_arg(microseconds);
    for (uint32_t index = 0; index < count; ++index) {
      ok(pk_graph_set_args(created, index, args.data(), args.size()));
      expected = expected * 3 + microseconds;
    }
    ok(pk_graph_launch(queue(), created));
    check();
    CHECK(copy.read() == std::vector{expected, pattern});
  }
}

TEST_CASE_FIXTURE(Steps, "short launches" * doctest::skip()) {
  launch(1, 5);
  check();
  linux_driver().submissions = 0;
  // Otherwise the queue's thread may submit each launch as it comes.
  linux_driver().holds_submissions = true;
  launch(1000, 5);
  linux_driver().holds_submissions = false;
  check();
  CHECK(linux_driver().submissions < 50);
}

TEST_CASE_FIXTURE(Steps, "reset" * doctest::skip()) {
  ok(pk_queue_wait(queue()));
  launch(1, 3'000'000);
  pk_status status = PK_OK;
  for (uint32_t done = 0; status == PK_OK && done == 0;) status = pk_queue_query(queue(), &done);
  fails(status, PK_ERROR_DEVICE_LOST, {"watchdog"});
}

TEST_CASE("launches that are each within the job limit never pass it together") { check_alone("long launches"); }
TEST_CASE("a graph's steps that are each within the job limit never pass it together") { check_alone("long graph"); }
TEST_CASE("short launches still share a job") { check_alone("short launches"); }
TEST_CASE("work that a reset ended is an error, though its semaphore has advanced") { check_alone("reset"); }

}  // namespace
}  // namespace pk::test

// The output and the faults of a program that ends without a wait.
#include <thread>

#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

// The kernel runs until `flag` is set.
void launch_last(pk_queue on, const std::atomic<uint32_t>& flag, bool passes) {
  const Module module(R"(
    #include <cassert>
    __global__ void last(volatile unsigned* flag, bool passes) {
      while (*flag == 0) {}
      printf("last words");
      assert(passes);
    })");
  enqueue(on, module.kernel("last").get(), {1, 1}, pk_arg_address(reinterpret_cast<uintptr_t>(&flag)), passes);
}

}  // namespace

TEST_CASE("a normal exit waits for a long kernel and prints its output") {
  if (is_child()) {
    static std::atomic<uint32_t> flag{0};
    launch_last(queue(), flag, true);
    std::thread([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(1300));
      flag = 1;
    }).detach();
    std::exit(0);
  }
  const ProcessResult result = run_child({});
  CHECK(result.status == 0);
  CHECK(contains(result.output, "last words"));
}

TEST_CASE("an exit fails for a fault that nobody was told of") {
  if (is_child()) {
    static const std::atomic<uint32_t> flag{1};
    const std::string how = std::getenv("HOW");
    launch_last(how == "released" ? make_queue().get() : queue(), flag, false);
    if (how == "told") fails(pk_queue_wait(queue()), PK_ERROR_KERNEL_FAULT);
    std::exit(how == "failing" ? 7 : 0);
  }
  for (const auto& [how, status] : {std::pair{"kept", 1}, {"released", 1}, {"failing", 7}, {"told", 0}}) {
    const ProcessResult result = run_child({std::string("HOW=") + how});
    CHECK(result.status == status);
    CHECK(contains(result.errors, "assertion `passes` failed") == (status != 0));
  }
}

TEST_CASE("an exit lets a release that is under way finish") {
  if (passed_with_plugins({{"gpu", "slow-release"}})) return;
  // It runs after the library's own handler.
  std::atexit([] {
    if (state_of("gpu")->kernels_destroyed != 2) _exit(3);
  });
  {
    const Module module("__global__ void first() {} __global__ void second() {}");
    module.kernel("first");
    module.kernel("second");
  }
  while (state_of("gpu")->kernels_destroyed == 0) std::this_thread::yield();
}

TEST_CASE("a released queue's output is not lost") {
  static std::string kept;
  const auto say_and_release = [](uint64_t flags, uint32_t number) {
    const pk_queue_options options{.struct_size = sizeof options,
                                   .flags = flags,
                                   .output = [](void*, const char* text, uint64_t) { kept += text; }};
    pk_queue own = nullptr;
    ok(pk_queue_create_with(device(), &options, &own));
    enqueue(own, "say", number);
    ok(pk_queue_release(own));
    ok(pk_device_wait(device()));
  };
  if (is_child()) {
    say_and_release(0, 1234);
    say_and_release(PK_QUEUE_LASTING_OUTPUT, 5678);
    CHECK(kept == "5678;");
    return;
  }
  const ProcessResult result = run_child({});
  CHECK(result.status == 0);
  CHECK(contains(result.output, "1234;"));
}

}  // namespace pk::test

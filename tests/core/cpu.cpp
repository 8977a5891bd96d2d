// The CPU plugin, and what takes a queue that is known to be busy.
#include <xmmintrin.h>

#include <cfenv>
#include <future>

#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

const Module& cpu_kernels() {
  static const Module module(R"(
    __global__ void count(unsigned* visits) { ++visits[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x]; }
    __global__ void chain(volatile unsigned* links) {
      unsigned before = 1;
      if (blockIdx.x > 0) while ((before = links[blockIdx.x - 1]) == 0) {}
      links[blockIdx.x] = before + 1;
    }
    __global__ void rounding(float* out, float one, float tiny, float least) { out[0] = one + tiny; out[1] = least / 4; }
    __noinline__ __device__ unsigned descend(unsigned depth) {
      volatile unsigned frame[1024];
      frame[depth % 1024] = 1;
      return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 1024];
    }
    __global__ void deep(unsigned* out, unsigned depth) { *out = descend(depth); })");
  return module;
}

void check_scheduling() {
  const auto kernel = cpu_kernels().kernel("count");
  for (const Dim grid : {Dim{1}, Dim{2}, Dim{7}, Dim{63}, Dim{65, 3}, Dim{1000}, Dim{11, 13, 170}}) {
    const Buffer<uint32_t> visits(size_t{grid.x} * grid.y * grid.z);
    for (int round = 0; round < 50; ++round) enqueue(queue(), kernel.get(), {grid, 1}, visits);
    CHECK(std::ranges::count(visits.read(), 50U) == grid.x * grid.y * grid.z);
  }
  // Without a wait, whose thread would take part.
  const Buffer<uint32_t> links(300);
  enqueue(queue(), cpu_kernels().kernel("chain").get(), {300, 1}, links);
  while (pk_queue_wait_for(queue(), 1'000'000) != PK_OK) {
  }
  CHECK(links.read().back() == 301);
}

}  // namespace

TEST_CASE("each block runs once and may wait for a lower one, on any number of threads") {
  if (is_child()) {
    CHECK(std::to_string(device_info().compute_units) == std::getenv("POLYKERN_CPU_THREADS"));
    return check_scheduling();
  }
  for (const std::string count : {"1", "2", "5"}) passed_in_child({"POLYKERN_CPU_THREADS=" + count});
}

TEST_CASE("a wrong number of threads is an error that names the variable") {
  if (passed_in_child({"POLYKERN_CPU_THREADS=many"})) return;
  fails(try_open_device(), PK_ERROR_UNAVAILABLE, {"POLYKERN_CPU_THREADS", "many"});
}

TEST_CASE("the x86-64 level can be lowered") {
  if (passed_in_child({"POLYKERN_CPU_LEVEL=2"})) return;
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  CHECK(std::string(target) == "cpu:x86-64-v2");
  check_scheduling();
}

TEST_CASE("a wrong x86-64 level is an error that names the variable") {
  if (passed_in_child({"POLYKERN_CPU_LEVEL=5"})) return;
  fails(try_open_device(), PK_ERROR_UNAVAILABLE, {"POLYKERN_CPU_LEVEL", "1 to 4"});
}

TEST_CASE("kernels ignore the floating-point mode of the host's thread") {
  if (passed_in_child({})) return;
  std::fesetround(FE_UPWARD);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  const unsigned mode = _mm_getcsr() & ~_MM_EXCEPT_MASK;
  for (const bool takes_part : {true, false}) {
    const Buffer<uint32_t> out(2);
    enqueue(queue(), cpu_kernels().kernel("rounding").get(), {1, 1}, out, 1.0F, 0x1p-30F, 0x1p-126F);
    while (!takes_part && pk_queue_wait_for(queue(), 1'000'000) != PK_OK) {
    }
    CHECK(out.read() == Words{0x3f800000, 0x00200000});
  }
  CHECK((_mm_getcsr() & ~_MM_EXCEPT_MASK) == mode);
}

TEST_CASE("kernels have a large stack, also when a thread with a small one waits") {
  const Buffer<uint32_t> out(1);
  auto body = [&] {
    for (int round = 0; round < 10; ++round) cpu_kernels().run("deep", {1, 1}, out, 2500U);
  };
  cpu_kernels();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread{};
  const auto start = [](void* argument) -> void* {
    (*static_cast<decltype(body)*>(argument))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &body) == 0);
  pthread_join(thread, nullptr);
  CHECK(out.read()[0] == 2500);
}

TEST_CASE("queries, timed waits, small writes and releases return while a kernel runs") {
  Gate gate;
  auto own = make_queue();
  auto held = make_buffer(8);
  std::promise<void> called;
  gate.close(own.get(), held.get());
  const auto event = record(own.get());
  ok(pk_queue_notify(
      own.get(), [](void* data, pk_status) { static_cast<std::promise<void>*>(data)->set_value(); }, &called));
  uint32_t done = 1;
  ok(pk_queue_query(own.get(), &done));
  CHECK(done == 0);
  ok(pk_event_query(event.get(), &done));
  CHECK(done == 0);
  fails(pk_queue_wait_for(own.get(), 3'000'000), PK_ERROR_TIMEOUT);
  ok(pk_buffer_write(own.get(), held.get(), 0, &done, sizeof done));
  enqueue(own.get(), Module(kernel_source).kernel("set").get(), {1, 1}, held.get(), 1U);
  held.reset();
  own.reset();
  std::future<void> call = called.get_future();
  CHECK(call.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  gate.open();
  call.wait();
}

TEST_CASE("readers, and unordered queues, don't wait for each other") {
  const Buffer<uint32_t> shared(Words{4});
  const Buffer<uint32_t> out(1);
  const auto busy = make_queue();
  const auto unordered = make_queue(PK_QUEUE_UNORDERED);
  ok(pk_device_wait(device()));
  Gate gate;
  gate.close(busy.get(), shared.get(), true);
  enqueue(queue(), "slow_copy", out, shared, 0U);
  CHECK(out.read()[0] == 4);
  enqueue(unordered.get(), "set", shared, 5U);
  CHECK(read_word(unordered.get(), shared.get()) == 5);
  enqueue(queue(), "set", shared, 6U);
  fails(pk_queue_wait_for(queue(), 3'000'000), PK_ERROR_TIMEOUT);
}

}  // namespace pk::test

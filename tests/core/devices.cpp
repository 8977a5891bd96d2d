// What the core asks of a driver, seen through the test plugin.
#include <malloc.h>

#include "child.hpp"

namespace pk::test {

using namespace runtime;

constexpr uint64_t mib = 1 << 20;

TEST_CASE("idle memory goes back before an allocation fails") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  enqueue(queue(), "slow_set", make_buffer(48 * mib).get(), 1U, slow);
  CHECK(pool_info().idle_size == 48 * mib);
  const auto kept = make_buffer(32 * mib);
  fill_words(queue(), kept.get(), 3);
  pk_buffer refused = nullptr;
  fails(pk_buffer_create(device(), PK_MEMORY_DEVICE, 40 * mib, &refused), PK_ERROR_OUT_OF_MEMORY, {"the card is full"});
  CHECK(read_word(queue(), kept.get()) == 3);
}

TEST_CASE("small buffers share allocations, and one queue needs no events or idle queries") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  std::vector<Owned<pk_buffer>> buffers;
  for (uint32_t index = 0; index < 500; ++index) {
    enqueue(queue(), "set", buffers.emplace_back(make_buffer(100)).get(), index);
  }
  const DisguisedState& state = *state_of("gpu");
  CHECK(state.allocations <= 4);
  CHECK(state.events_recorded == 0);
  ok(pk_queue_wait(queue()));
  const int queries = state.queries;
  ok(pk_queue_wait(queue()));
  ok(pk_device_wait(device()));
  CHECK(state.queries == queries);
}

TEST_CASE("every driver object is destroyed after its release") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  {
    const Module module(kernel_source);
    const auto own = make_queue();
    const auto buffer = make_buffer(mib);
    const auto graph = make_graph();
    const pk_launch_config config = pk_launch_config_1d(1, 1);
    ok(pk_graph_add_launch(graph.get(), module.kernel("pick").get(), &config,
                           arguments(buffer.get(), 0U, buffer.get()).data(), 3, nullptr));
    ok(pk_graph_launch(own.get(), graph.get()));
    read_bytes(buffer.get(), own.get());
    enqueue(own.get(), module.kernel("slow_set").get(), {1, 1}, buffer.get(), 1U, slow);
    record(own.get());
  }
  ok(pk_device_trim_pool(device()));
  CHECK(state_of("gpu")->live_objects == 0);
}

TEST_CASE("transfers and copies between devices go through pinned pieces intact") {
  if (passed_with_plugins({{"gpu", ""}, {"other", ""}})) return;
  const auto other = open_device("other");
  const auto cpu = open_device("cpu");
  const auto other_queue = make_queue(0, other.get());
  for (const size_t size : {size_t{5}, 21 * mib + 3}) {
    Bytes bytes = random_bytes(size, 1);
    const auto first = make_buffer(size);
    const auto second = make_buffer(size, PK_MEMORY_DEVICE, other.get());
    const auto third = make_buffer(size, PK_MEMORY_DEVICE, cpu.get());
    const auto last = make_buffer(size);
    ok(pk_buffer_write(queue(), first.get(), 0, bytes.data(), size));
    enqueue(queue(), "slow_set", first.get(), 0U, slow);
    std::fill_n(bytes.begin(), 4, 0);
    ok(pk_buffer_copy(other_queue.get(), second.get(), 0, first.get(), 0, size));
    ok(pk_buffer_copy(other_queue.get(), third.get(), 0, second.get(), 0, size));
    ok(pk_buffer_copy(queue(), last.get(), 0, third.get(), 0, size));
    CHECK((read_bytes(last.get()) == bytes));
  }
}

TEST_CASE("an object of another device is refused") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  const auto cpu = open_device("cpu");
  const auto cpu_queue = make_queue(0, cpu.get());
  const auto cpu_buffer = make_buffer(4, PK_MEMORY_DEVICE, cpu.get());
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  uint32_t word = 0;
  for (pk_status status : {kernels().try_run("set", {1, 1}, pk_arg_buffer(cpu_buffer.get()), 1U),
                           pk_launch(cpu_queue.get(), kernels().kernel("say").get(), &config, arguments(1U).data(), 1),
                           pk_buffer_read(queue(), cpu_buffer.get(), 0, &word, 4),
                           pk_buffer_copy(queue(), cpu_buffer.get(), 0, cpu_buffer.get(), 0, 4),
                           pk_queue_wait_event(queue(), record(cpu_queue.get()).get()),
                           pk_graph_launch(queue(), make_graph(cpu.get()).get())}) {
    fails(status, PK_ERROR_INVALID_ARGUMENT, {"cpu:0", "gpu:0"});
  }
}

TEST_CASE("a lost device gives errors, and its memory is still freed") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  auto buffer = make_buffer(mib);
  const auto set = kernels().kernel("set");
  DisguisedState& state = *state_of("gpu");
  const auto own = make_queue();
  state.lost = true;
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  fails(pk_launch(own.get(), set.get(), &config, arguments(buffer.get(), 1U).data(), 2), PK_ERROR_DEVICE_LOST,
        {"set: gpu: the card fell out"});
  fails(pk_queue_wait(own.get()), PK_ERROR_DEVICE_LOST);
  std::atomic<pk_status> told = PK_OK;
  ok(pk_queue_notify(
      own.get(), [](void* data, pk_status status) { *static_cast<decltype(told)*>(data) = status; }, &told));
  while (told == PK_OK) sched_yield();
  fails(told, PK_ERROR_DEVICE_LOST);
  const int live = state.live_objects;
  buffer.reset();
  ok(pk_device_trim_pool(device()));
  CHECK(state.live_objects == live - 1);
}

TEST_CASE("a million launches and allocations without a wait leave memory flat") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  const auto set = kernels().kernel("set");
  pk_queue own = queue();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const auto run = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      pk_buffer buffer = nullptr;
      ok(pk_buffer_create(device(), PK_MEMORY_DEVICE, 1000, &buffer));
      const pk_arg args[] = {round % 64 == 0 ? pk_arg_address(address_of(buffer)) : pk_arg_buffer(buffer),
                             pk_arg_u32(1)};
      ok(pk_launch(own, set.get(), &config, args, 2));
      if (round % 64 == 1) record(own);
      ok(pk_buffer_release(buffer));
    }
  };
  run(10'000);
  const size_t heap = mallinfo2().uordblks;
  run(1'000'000);
  CHECK(mallinfo2().uordblks < heap + mib / 4);
  CHECK(state_of("gpu")->allocations <= 2);
}

}  // namespace pk::test

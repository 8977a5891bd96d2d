// Ordering, events, waits, callbacks and lifetimes.
#include <algorithm>
#include <future>
#include <optional>
#include <random>
#include <utility>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

struct TwoQueues {
  Owned<pk_queue> owned_first = make_queue();
  Owned<pk_queue> owned_second = make_queue();
  pk_queue first = owned_first.get();
  pk_queue second = owned_second.get();
  Buffer<uint32_t> shared{Words{1, 1}};
  Buffer<uint32_t> out{1};
};

}  // namespace

TEST_CASE_FIXTURE(TwoQueues, "a read on a second queue follows a write on the first") {
  enqueue(first, "slow_set", shared, 2U, slow);
  enqueue(second, "slow_copy", out, shared, 0U);
  CHECK(read_word(second, out.get()) == 2);
  enqueue(first, "slow_set", shared, 3U, slow);
  CHECK(read_word(second, shared.get()) == 3);
}

TEST_CASE_FIXTURE(TwoQueues, "a write on a second queue follows a read on the first") {
  enqueue(first, "slow_copy", out, shared, slow);
  fill_words(second, shared.get(), 2);
  CHECK(read_word(first, out.get()) == 1);
}

TEST_CASE_FIXTURE(TwoQueues, "a write on a second queue follows a write to a subrange on the first") {
  enqueue(first, "slow_set", make_subrange(shared.get(), 4, 4).get(), 2U, slow);
  const Words values = {3, 4};
  ok(pk_buffer_write(second, shared.get(), 0, values.data(), 8));
  ok(pk_device_wait(device()));
  CHECK(shared.read() == values);
}

TEST_CASE_FIXTURE(TwoQueues, "a module's variables are ordered between queues") {
  enqueue(first, "slow_set_total", 77U, slow);
  enqueue(second, "get_total", out);
  CHECK(read_word(second, out.get()) == 77);
  pk_buffer total = nullptr;
  ok(pk_module_get_variable(kernels().get(), "total", &total));
  enqueue(first, "slow_set_total", 78U, slow);
  CHECK(read_word(second, total) == 78);
  ok(pk_buffer_release(total));
}

TEST_CASE_FIXTURE(TwoQueues, "a buffer's work is awaited even if its queue was released") {
  enqueue(first, "slow_set", shared, 2U, slow);
  owned_first.reset();
  CHECK(read_word(second, shared.get()) == 2);
}

TEST_CASE_FIXTURE(TwoQueues, "an event orders an unordered queue, and outlives its queue") {
  const auto unordered = make_queue(PK_QUEUE_UNORDERED);
  ok(pk_device_wait(device()));
  enqueue(first, "slow_set", shared, 2U, slow);
  const auto written = record(first);
  owned_first.reset();
  ok(pk_queue_wait_event(unordered.get(), written.get()));
  CHECK(read_word(unordered.get(), shared.get()) == 2);
  ok(pk_device_trim_pool(device()));
  uint32_t done = 0;
  ok(pk_event_query(written.get(), &done));
  CHECK(done == 1);
}

TEST_CASE_FIXTURE(TwoQueues, "events give the time between them") {
  const auto start = record(first);
  enqueue(first, "slow_set", shared, 2U, slow);
  const auto middle = record(first);
  enqueue(first, "slow_set", shared, 2U, slow);
  const auto end = record(first);
  double half = 0;
  double whole = 0;
  ok(pk_event_elapsed(start.get(), end.get(), &whole));
  ok(pk_event_elapsed(start.get(), middle.get(), &half));
  CHECK(half > 0);
  CHECK(whole > half);
}

TEST_CASE_FIXTURE(TwoQueues, "work starts without a wait, and queries and timed waits see it end") {
  enqueue(first, "slow_set", shared, 2U, slow);
  for (uint32_t done = 0; done == 0;) ok(pk_queue_query(first, &done));
  enqueue(first, "slow_set", shared, 3U, slow);
  while (pk_status status = pk_queue_wait_for(first, 100'000)) REQUIRE(pk_status_code(status) == PK_ERROR_TIMEOUT);
  CHECK(pk_queue_wait_for(first, 0) == PK_OK);
  enqueue(first, "slow_set", shared, 4U, slow);
  const auto event = record(first);
  for (uint32_t done = 0; done == 0;) ok(pk_event_query(event.get(), &done));
  CHECK(pk_queue_wait_for(first, UINT64_MAX) == PK_OK);
  CHECK(shared.read()[0] == 4);
}

TEST_CASE_FIXTURE(TwoQueues, "callbacks run in order after their work, and may call the library") {
  struct State {
    pk_queue reader;
    pk_buffer buffer;
    Words seen;
    std::promise<void> finished;
  };
  const auto unordered = make_queue(PK_QUEUE_UNORDERED);
  State state{unordered.get(), shared.get()};
  const pk_host_callback read = [](void* data, pk_status status) {
    auto& own = *static_cast<State*>(data);
    own.seen.push_back(status == PK_OK ? read_word(own.reader, own.buffer) : 0);
  };
  enqueue(first, "slow_set", shared, 2U, slow);
  ok(pk_queue_notify(first, read, &state));
  ok(pk_queue_notify(first, [](void* data, pk_status) { static_cast<State*>(data)->seen.push_back(9); }, &state));
  ok(pk_queue_notify(first, [](void* data, pk_status) { static_cast<State*>(data)->finished.set_value(); }, &state));
  owned_first.reset();
  state.finished.get_future().wait();
  CHECK(state.seen == Words{2, 9});
}

TEST_CASE_FIXTURE(TwoQueues, "a fault is reported once, by its own queue, even after its module is gone") {
  {
    const Module module(kernel_source);
    enqueue(first, module.kernel("pick").get(), {1, 1}, shared, 12U, out);
    enqueue(first, module.kernel("pick").get(), {1, 1}, shared, 13U, out);
  }
  ok(pk_device_trim_pool(device()));
  enqueue(second, "pick", shared, 1U, out);
  CHECK(read_word(second, out.get()) == 1);
  uint32_t word = 0;
  fails(pk_buffer_read(first, shared.get(), 0, &word, 4), PK_ERROR_KERNEL_FAULT,
        {"pick: index 12 is outside a slice of 2 (kernel.cu:", ", block 0, thread 0)"});
  CHECK(pk_queue_wait(first) == PK_OK);
  enqueue(first, "pick", shared, 14U, out);
  fails(pk_device_wait(device()), PK_ERROR_KERNEL_FAULT, {"index 14"});
  CHECK(pk_device_wait(device()) == PK_OK);
}

TEST_CASE_FIXTURE(TwoQueues, "the device's wait reports the fault of a queue that was released") {
  enqueue(first, "pick", shared, 7U, out);
  owned_first.reset();
  ok(pk_device_trim_pool(device()));
  CHECK(pk_queue_wait(make_queue().get()) == PK_OK);
  fails(pk_device_wait(device()), PK_ERROR_KERNEL_FAULT, {"index 7"});
  CHECK(pk_device_wait(device()) == PK_OK);
}

TEST_CASE("handles may be released in any order while their work is in flight") {
  std::array order = {0, 1, 2, 3};
  const Buffer<uint32_t> out(1);
  uint32_t value = 0;
  do {
    std::optional<Module> module(kernel_source);
    auto kernel = module->kernel("slow_copy");
    auto own_queue = make_queue();
    auto in = make_buffer(4);
    fill_words(own_queue.get(), in.get(), ++value);
    enqueue(own_queue.get(), kernel.get(), {1, 1}, out, in.get(), slow / 10);
    const std::array<std::function<void()>, 4> releases = {[&] { module.reset(); }, [&] { kernel.reset(); },
                                                           [&] { own_queue.reset(); }, [&] { in.reset(); }};
    for (const int index : order) releases.at(index)();
    CHECK(out.read()[0] == value);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a new thread's first call works, though the pool serves its buffer") {
  Words expected(1024);
  std::iota(expected.begin(), expected.end(), 0);
  const auto build = [&](uint32_t) {
    const auto buffer = make_buffer(4096);
    kernels().run("iota", {8, 128}, pk_arg_buffer(buffer.get()));
    CHECK(std::memcmp(read_bytes(buffer.get()).data(), expected.data(), 4096) == 0);
  };
  build(0);
  on_threads(1, build);
}

TEST_CASE("threads on their own queues take turns on shared buffers") {
  const Buffer<uint32_t> left(1);
  const Buffer<uint32_t> right(1);
  const auto kernel = kernels().kernel("add_both");
  on_threads(4, [&](uint32_t thread) {
    const auto own = make_queue();
    for (int round = 0; round < 50; ++round) {
      enqueue(own.get(), kernel.get(), {1, 1}, thread % 2 == 0 ? left : right, thread % 2 == 0 ? right : left);
    }
  });
  CHECK(left.read()[0] == 200);
  CHECK(right.read()[0] == 200);
}

TEST_CASE("many threads create, launch and release at once, also what others made") {
  constexpr uint32_t threads = 16;
  constexpr uint32_t rounds = 40;
  const auto add = kernels().kernel("add");
  const Buffer<uint32_t> total(1);
  std::mutex mutex;
  std::shared_ptr<void> passed_on;
  // What one thread leaves here, with its work in flight, the next one releases.
  const auto pass_on = [&](std::shared_ptr<void> object) {
    const std::lock_guard lock(mutex);
    std::swap(passed_on, object);
    return object;
  };
  on_threads(threads, [&](uint32_t thread) {
    std::mt19937 random(thread);
    auto own = make_queue();
    for (uint32_t round = 0; round < rounds; ++round) {
      auto buffer = make_buffer(4 << random() % 18, random() % 4 == 0 ? PK_MEMORY_PINNED : PK_MEMORY_DEVICE);
      const uint32_t value = thread * 1000 + round;
      ok(pk_buffer_write(own.get(), buffer.get(), 0, &value, sizeof value));
      pk_queue on = random() % 4 == 0 ? queue() : own.get();
      if (round == thread) {
        auto kernel = Module(kernel_source).kernel("add");
        enqueue(on, kernel.get(), {1, 1}, buffer.get(), 1U);
        pass_on(std::move(kernel));
      } else if (random() % 4 == 0) {
        auto graph = make_graph();
        const pk_launch_config config = pk_launch_config_1d(1, 1);
        ok(pk_graph_add_launch(graph.get(), add.get(), &config, arguments(buffer.get(), 1U).data(), 2, nullptr));
        ok(pk_graph_launch(on, graph.get()));
        pass_on(std::move(graph));
      } else {
        enqueue(on, add.get(), {1, 1}, buffer.get(), 1U);
      }
      enqueue(on, add.get(), {1, 1}, total, 1U);
      if (random() % 3 == 0) CHECK(read_word(own.get(), buffer.get()) == value + 1);
      pass_on(std::move(buffer));
      if (random() % 4 == 0) pass_on(record(on));
      if (random() % 8 == 0) ok(pk_queue_notify(on, [](void*, pk_status) {}, nullptr));
      if (random() % 8 == 0) pass_on(std::exchange(own, make_queue()));
      if (random() % 64 == 0) ok(pk_device_trim_pool(device()));
    }
  });
  CHECK(total.read()[0] == threads * rounds);
}

TEST_CASE("threads that share a queue lose no printf output") {
  static std::atomic<size_t> calls;
  calls = 0;
  const pk_queue_options options{.struct_size = sizeof options, .output = [](void*, const char* text, uint64_t size) {
                                   calls += std::count(text, text + size, ';');
                                 }};
  pk_queue shared = nullptr;
  ok(pk_queue_create_with(device(), &options, &shared));
  const auto say = kernels().kernel("say");
  on_threads(3, [&](uint32_t) {
    for (uint32_t round = 0; round < 30; ++round) {
      enqueue(shared, say.get(), {2, 8}, round);
      ok(pk_queue_wait(shared));
    }
  });
  CHECK(calls == 3 * 30 * 16);
  ok(pk_queue_release(shared));
}

TEST_CASE("a handle that another thread releases meanwhile either works or is an error") {
  const auto kernel = kernels().kernel("set");
  std::atomic<pk_buffer> current = nullptr;
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  on_threads(2, [&](uint32_t thread) {
    for (int round = 0; round < 500; ++round) {
      if (thread == 0) {
        ok(pk_buffer_release(current.exchange(make_buffer(4).release())));
      } else if (pk_status status =
                     pk_launch(queue(), kernel.get(), &config, arguments(current.load(), 1U).data(), 2)) {
        CHECK(pk_status_code(status) == PK_ERROR_INVALID_HANDLE);
      }
    }
  });
  CHECK(pk_buffer_release(current) == PK_OK);
  CHECK(pk_queue_wait(queue()) == PK_OK);
}

}  // namespace pk::test::runtime

// Host functions, and the other things that runtime.h adds to queues.
#include <polykern/interop.h>
#include <polykern/runtime.h>

#include <thread>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

uint32_t* host_word(pk_buffer buffer) {
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer, &info));
  return static_cast<uint32_t*>(info.host);
}

void triple(void* word) { *static_cast<uint32_t*>(word) *= 3; }

// It gives up in the end, so that a test fails and does not hang.
void wait_a_while_for(const std::atomic<bool>& flag) {
  for (int nap = 0; nap < 30'000 && !flag; ++nap) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool is_reached(pk_event event) {
  uint32_t done = 0;
  ok(pk_event_query(event, &done));
  return done != 0;
}

Owned<pk_event> record_untimed(pk_queue on) {
  pk_event event = nullptr;
  ok(pk_event_record_untimed(on, &event));
  return {event, pk_event_release};
}

TEST_CASE("a host function runs between the work before it and the work after it") {
  const auto buffer = make_buffer(4, PK_MEMORY_PINNED);
  uint32_t expected = 7;
  enqueue(queue(), "slow_set", buffer.get(), expected, slow);
  for (uint32_t round = 0; round < 20; ++round) {
    for (uint32_t call = 0; call <= round % 2; ++call, expected *= 3) {
      ok(pk_queue_call(queue(), triple, host_word(buffer.get())));
    }
    enqueue(queue(), "add", buffer.get(), round);
    expected += round;
  }
  ok(pk_queue_call(queue(), triple, host_word(buffer.get())));
  ok(pk_queue_wait(queue()));
  CHECK(*host_word(buffer.get()) == expected * 3);
  fails(pk_queue_call(queue(), nullptr, nullptr), PK_ERROR_INVALID_ARGUMENT, {"`function` is null"});
}

TEST_CASE("a host function holds up its queue and those that wait for it, and no other") {
  struct Gate {
    std::thread::id caller = std::this_thread::get_id();
    std::atomic<bool> ran_in_call{false};
    std::atomic<bool> is_open{false};
  } gate;
  const auto pass = [](void* argument) {
    auto& own = *static_cast<Gate*>(argument);
    own.ran_in_call = std::this_thread::get_id() == own.caller;
    if (!own.ran_in_call) wait_a_while_for(own.is_open);
  };
  const auto held = make_queue();
  const auto follower = make_queue();
  const auto word = make_buffer(4);
  const auto unrelated = make_buffer(4);
  // Loading a kernel, and taking or freeing memory, may wait for the whole device.
  ok(pk_device_trim_pool(device()));
  enqueue(held.get(), "set", word.get(), 1U);
  enqueue(held.get(), "step", word.get(), 0U);
  CHECK(read_word(held.get(), word.get()) == 31);

  ok(pk_queue_call(held.get(), pass, &gate));
  enqueue(held.get(), "step", word.get(), 2U);
  enqueue(follower.get(), "step", word.get(), 3U);
  const auto followed = record_untimed(follower.get());
  enqueue(queue(), "set", unrelated.get(), 4U);
  CHECK(read_word(queue(), unrelated.get()) == 4);
  // Only a plugin without host functions leaves them to the caller.
  if (!gate.ran_in_call) {
    fails(pk_queue_wait_for(held.get(), 5'000'000), PK_ERROR_TIMEOUT);
    CHECK(!is_reached(followed.get()));
  }
  const std::string_view backend = device_info().backend;
  const std::array<std::string_view, 5> own_backends{"cpu", "cuda", "hip", "level_zero", "vulkan"};
  if (std::ranges::count(own_backends, backend) != 0) CHECK(!gate.ran_in_call);
  gate.is_open = true;
  CHECK(read_word(follower.get(), word.get()) == (31 * 31 + 2) * 31 + 3);
}

TEST_CASE("a host function runs although its queue is released and nobody waits") {
  std::atomic<bool> has_run{false};
  ok(pk_queue_call(make_queue().get(), [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &has_run));
  wait_a_while_for(has_run);
  CHECK(has_run);
}

TEST_CASE("a graph runs its host functions in order at each replay") {
  const auto buffer = make_buffer(4, PK_MEMORY_PINNED);
  *host_word(buffer.get()) = 1;
  const auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  ok(pk_graph_add_call(graph.get(), triple, host_word(buffer.get())));
  ok(pk_graph_add_launch(graph.get(), kernels().kernel("add").get(), &config, arguments(buffer.get(), 2U).data(), 2,
                         nullptr));
  ok(pk_graph_add_call(graph.get(), triple, host_word(buffer.get())));
  ok(pk_graph_launch(queue(), graph.get()));
  ok(pk_graph_launch(queue(), graph.get()));
  ok(pk_queue_wait(queue()));
  CHECK(*host_word(buffer.get()) == ((1 * 3 + 2) * 9 + 2) * 3);
}

TEST_CASE("an untimed event orders queues, and has no time") {
  const auto first = make_queue(PK_QUEUE_UNORDERED | PK_QUEUE_HIGH_PRIORITY);
  const auto second = make_queue(PK_QUEUE_UNORDERED | PK_QUEUE_BLOCKING_STREAM);
  const auto word = make_buffer(4);
  enqueue(first.get(), "slow_set", word.get(), 7U, slow);
  const auto event = record_untimed(first.get());
  ok(pk_queue_wait_event(second.get(), event.get()));
  CHECK(read_word(second.get(), word.get()) == 7);
  ok(pk_event_wait(event.get()));
  CHECK(is_reached(event.get()));
  double seconds = 1;
  fails(pk_event_elapsed(record(first.get()).get(), event.get(), &seconds), PK_ERROR_INVALID_ARGUMENT,
        {"`end` is untimed"});
}

TEST_CASE("a blocking stream and the default stream wait for each other") {
  const pk_queue_options options{.struct_size = sizeof options, .flags = PK_QUEUE_UNORDERED};
  pk_queue imported = nullptr;
  pk_status status = pk_queue_import(device(), PK_STREAM_DEFAULT, &options, &imported);
  if (pk_status_code(status) == PK_ERROR_UNSUPPORTED) return;
  ok(status);
  const Owned<pk_queue> legacy(imported, pk_queue_release);
  const auto blocking = make_queue(PK_QUEUE_UNORDERED | PK_QUEUE_BLOCKING_STREAM);
  const auto word = make_buffer(4);
  enqueue(legacy.get(), "slow_set", word.get(), 7U, slow);
  CHECK(read_word(blocking.get(), word.get()) == 7);
  enqueue(blocking.get(), "slow_set", word.get(), 8U, slow);
  CHECK(read_word(legacy.get(), word.get()) == 8);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime

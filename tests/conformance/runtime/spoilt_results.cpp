// Whoever reads what a faulted kernel wrote, or what was computed from it, gets the fault.
#include <polykern/array.h>
#include <polykern/runtime.h>

#include <future>
#include <thread>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

const Module& checked_kernels() {
  static const Module module(R"(
    #include <cassert>
    __global__ void set(unsigned* out, unsigned value) { assert(value != 0); *out = value; }
    __global__ void other_set(unsigned* out, unsigned value) { assert(value > 1); *out = value; }
    __global__ void next(unsigned* out, const unsigned* in) { *out = *in + 1; })");
  return module;
}

template <class... Args>
void launch(pk_queue on, const char* name, const Args&... args) {
  enqueue(on, checked_kernels().kernel(name).get(), {1, 1}, args...);
}

pk_status try_read(pk_queue on, const Owned<pk_buffer>& buffer) {
  uint32_t word = 0;
  return pk_buffer_read(on, buffer.get(), 0, &word, sizeof word);
}

void gives_fault(pk_status status, const char* condition = "value != 0") {
  fails(status, PK_ERROR_KERNEL_FAULT, {condition});
}

void on_another_thread(const std::function<void()>& body) {
  std::thread([&] { CHECK_NOTHROW(body()); }).join();
}

Owned<pk_event> record_on(pk_queue on) {
  pk_event event = nullptr;
  ok(pk_event_record(on, &event));
  return {event, pk_event_release};
}

TEST_CASE("a wait for an event gets the faults of the work before it") {
  const auto out = make_buffer(4);
  for (const std::string_view how : {"wait", "query", "elapsed", "released"}) {
    INFO(how);
    auto own = make_queue();
    launch(own.get(), "set", out.get(), 1U);
    const auto before = record_on(own.get());
    launch(own.get(), "set", out.get(), 0U);
    const auto after = record_on(own.get());
    uint32_t flag = 0;
    ok(pk_event_wait_quietly(after.get(), UINT64_MAX, &flag));
    ok(pk_device_has_fault(device(), &flag));
    CHECK(flag == 1);
    if (how == "released") {
      own.reset();
      ok(pk_device_trim_pool(device()));
    }
    ok(pk_event_wait(before.get()));
    double seconds = 0;
    gives_fault(how == "query"     ? pk_event_query(after.get(), &flag)
                : how == "elapsed" ? pk_event_elapsed(before.get(), after.get(), &seconds)
                                   : pk_event_wait(after.get()));
    ok(pk_event_wait(after.get()));
    ok(pk_device_has_fault(device(), &flag));
    CHECK(flag == 0);
    ok(pk_device_wait(device()));
  }
}

TEST_CASE("a callback learns of a fault, and leaves it to the next wait") {
  const auto own = make_queue();
  const auto out = make_buffer(4);
  launch(own.get(), "set", out.get(), 0U);
  static std::promise<pk_code> code;
  ok(pk_queue_notify(own.get(), [](void*, pk_status status) { code.set_value(pk_status_code(status)); }, nullptr));
  CHECK(code.get_future().get() == PK_ERROR_KERNEL_FAULT);
  on_another_thread([&] { gives_fault(pk_queue_wait(own.get())); });
  gives_fault(pk_queue_wait(own.get()));
}

TEST_CASE("a read on another queue gets the fault of the kernel that wrote the buffer") {
  const auto reader = make_queue();
  const auto spoilt = make_buffer(4);
  const auto derived = make_buffer(4);
  const auto copied = make_buffer(4);
  const auto sound = make_buffer(4);
  {
    const auto writer = make_queue();
    launch(writer.get(), "set", sound.get(), 1U);
    launch(writer.get(), "set", spoilt.get(), 0U);
    launch(writer.get(), "set", sound.get(), 2U);
    const auto middle = make_queue();
    launch(middle.get(), "next", derived.get(), spoilt.get());
    ok(pk_buffer_copy(make_queue().get(), copied.get(), 0, derived.get(), 0, 4));
  }
  CHECK(read_word(reader.get(), sound.get()) == 2);
  gives_fault(try_read(reader.get(), copied));
  gives_fault(try_read(reader.get(), derived));
  gives_fault(try_read(reader.get(), spoilt));
  CHECK(read_word(reader.get(), sound.get()) == 2);
  ok(pk_device_wait(device()));
}

TEST_CASE("each buffer gives the fault of its own kernel") {
  const auto on = make_queue();
  const auto first = make_buffer(4);
  const auto second = make_buffer(4);
  launch(on.get(), "set", first.get(), 0U);
  launch(on.get(), "other_set", second.get(), 0U);
  gives_fault(try_read(on.get(), second), "value > 1");
  gives_fault(try_read(on.get(), first));
}

TEST_CASE("another thread's read or wait does not take a fault away") {
  const auto on = make_queue();
  const auto spoilt = make_buffer(4);
  const auto sound = make_buffer(4);
  launch(on.get(), "set", spoilt.get(), 0U);
  on_another_thread([&] {
    launch(on.get(), "set", sound.get(), 5U);
    CHECK(read_word(on.get(), sound.get()) == 5);
    gives_fault(pk_queue_wait(on.get()));
  });
  on_another_thread([&] {
    ok(pk_queue_wait(on.get()));
    gives_fault(try_read(on.get(), spoilt));
  });
  gives_fault(pk_queue_wait(on.get()));
  ok(pk_queue_wait(on.get()));
}

TEST_CASE("a wait gets the fault of another queue's kernel whose results its work used") {
  const auto writer = make_queue();
  const auto user = make_queue();
  const auto spoilt = make_buffer(4);
  const auto seen_by_host = make_buffer(4, PK_MEMORY_PINNED);
  launch(writer.get(), "set", spoilt.get(), 0U);
  ok(pk_buffer_copy(user.get(), seen_by_host.get(), 0, spoilt.get(), 0, 4));
  gives_fault(pk_queue_wait(user.get()));
  ok(pk_queue_wait(user.get()));
}

TEST_CASE("a spoilt buffer can be read after a failed read, a wait, a second try or new contents") {
  const auto on = make_queue();
  const auto out = make_buffer(4);
  const auto derived = make_buffer(4);
  fill_words(on.get(), out.get(), 3);
  launch(on.get(), "set", out.get(), 0U);
  launch(on.get(), "next", derived.get(), out.get());
  gives_fault(try_read(on.get(), derived));
  SUBCASE("a failed read") {
    gives_fault(try_read(on.get(), out));
    CHECK(read_word(on.get(), out.get()) == 3);
    launch(on.get(), "next", derived.get(), out.get());
    CHECK(read_word(on.get(), derived.get()) == 4);
    on_another_thread([&] { gives_fault(try_read(on.get(), derived)); });
  }
  SUBCASE("a wait") {
    ok(pk_queue_wait(on.get()));
    CHECK(read_word(on.get(), out.get()) == 3);
    on_another_thread([&] { gives_fault(try_read(on.get(), out)); });
  }
  SUBCASE("a second try") {
    launch(on.get(), "set", out.get(), 4U);
    CHECK(read_word(on.get(), out.get()) == 4);
  }
  SUBCASE("new contents") {
    on_another_thread([&] {
      fill_words(on.get(), out.get(), 6);
      CHECK(read_word(on.get(), out.get()) == 6);
    });
  }
  SUBCASE("a discard") {
    ok(pk_buffer_discard(out.get()));
    ok(try_read(on.get(), out));
  }
}

TEST_CASE("a fault is not lost behind thousands of launches on two queues") {
  const std::array queues = {make_queue(), make_queue()};
  const std::array buffers = {make_buffer(4), make_buffer(4)};
  const auto sound = make_buffer(4);
  launch(queues[0].get(), "set", buffers[0].get(), 0U);
  for (uint32_t round = 1; round <= 1200; ++round) {
    pk_queue on = queues.at(round / 100 % 2).get();
    launch(on, "next", buffers.at(round % 2).get(), buffers.at(1 - round % 2).get());
    launch(on, "set", sound.get(), round);
  }
  on_another_thread([&] {
    const auto reader = make_queue();
    CHECK(read_word(reader.get(), sound.get()) == 1200);
    gives_fault(try_read(reader.get(), buffers[0]));
  });
  gives_fault(pk_queue_wait(queues[0].get()));
}

TEST_CASE("a graph's fault reaches another queue's read, and its next replay starts afresh") {
  const auto writer = make_queue();
  const auto reader = make_queue();
  const auto out = make_buffer(4);
  const auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  ok(pk_graph_add_launch(graph.get(), checked_kernels().kernel("set").get(), &config, arguments(out.get(), 0U).data(),
                         2, nullptr));
  ok(pk_graph_launch(writer.get(), graph.get()));
  gives_fault(try_read(reader.get(), out));
  ok(pk_graph_set_args(graph.get(), 0, arguments(out.get(), 8U).data(), 2));
  ok(pk_graph_launch(writer.get(), graph.get()));
  CHECK(read_word(reader.get(), out.get()) == 8);
}

TEST_CASE("a copy to another device carries the fault along") {
  pk_device other = nullptr;
  ok(pk_device_open("cpu", &other));
  const Owned<pk_device> owner(other, pk_device_release);
  const auto reader = make_queue(0, other);
  const auto spoilt = make_buffer(4);
  const auto copy = make_buffer(4, PK_MEMORY_DEVICE, other);
  launch(make_queue().get(), "set", spoilt.get(), 0U);
  ok(pk_buffer_copy(reader.get(), copy.get(), 0, spoilt.get(), 0, 4));
  gives_fault(try_read(reader.get(), copy));
}

TEST_CASE("a reduction gets the faults of its own array, and leaves none in the queue's scratch memory") {
  const int64_t length = 100'000;
  const auto on = make_queue();
  const auto total_of = [&](const Owned<pk_buffer>& buffer, pk_value* total) {
    pk_array array = nullptr;
    ok(pk_array_wrap(buffer.get(), 0, PK_DTYPE_UINT32, &length, nullptr, 1, &array));
    const Owned<pk_array> owner(array, pk_array_release);
    return pk_array_reduce_to_host(on.get(), PK_REDUCE_SUM, array, nullptr, total, nullptr);
  };
  const auto spoilt = make_buffer(4 * length);
  const auto sound = make_buffer(4 * length);
  fill_words(on.get(), sound.get(), 2);
  launch(make_queue().get(), "set", spoilt.get(), 0U);
  pk_value total{};
  gives_fault(total_of(spoilt, &total));
  on_another_thread([&] { ok(total_of(sound, &total)); });
  CHECK(total.integer == 2 * length);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime

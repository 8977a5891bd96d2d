// Queues on whose streams another library works too.
#include <thread>

#include "other_library.hpp"

namespace pk::test::interop {
namespace {

Owned<pk_queue> import_queue(pk_stream stream) {
  pk_queue imported = nullptr;
  ok(pk_queue_import(device(), stream, nullptr, &imported));
  return {imported, pk_queue_release};
}

// Runs `body` with a queue and its stream: an exported one, an imported one, and the default one.
void on_shared_queues(const std::function<void(pk_queue, pk_stream)>& body) {
  const auto own = make_queue();
  body(own.get(), stream_of(own.get()));
  const Stream stream;
  body(import_queue(stream.get()).get(), stream.get());
  body(import_queue(PK_STREAM_DEFAULT).get(), PK_STREAM_DEFAULT);
}

bool is_done(pk_queue queue) {
  uint32_t done = 0;
  ok(pk_queue_query(queue, &done));
  return done != 0;
}

}  // namespace

TEST_CASE("waits, events and callbacks cover others' work on a queue that has none of its own" * only_if(has_streams)) {
  on_shared_queues([](pk_queue shared, pk_stream stream) {
    const auto buffer = make_buffer(4);
    std::atomic<bool> notified = false;
    Gate gate;
    ok(pk_queue_wait(shared));
    gate.set_on(stream, address_of(buffer.get()), 5);
    // Far more queries than a stream has room for events.
    for (int round = 0; round < 5000; ++round) REQUIRE(!is_done(shared));
    fails(pk_queue_wait_for(shared, 1'000'000), PK_ERROR_TIMEOUT);
    ok(pk_queue_notify(
        shared, [](void* flag, pk_status) { *static_cast<std::atomic<bool>*>(flag) = true; }, &notified));
    const auto event = record(shared);
    ok(pk_queue_wait_event(queue(), event.get()));
    linger();
    CHECK(!notified);
    gate.open_soon();
    CHECK(read_word(queue(), buffer.get()) == 5);
    while (!notified) std::this_thread::yield();
    ok(pk_queue_wait(shared));
  });
}

TEST_CASE("a wait for the queue or the device returns after others' work" * only_if(has_streams)) {
  on_shared_queues([](pk_queue shared, pk_stream stream) {
    for (const uint32_t whole_device : {0, 1}) {
      const auto buffer = make_buffer(4);
      Gate gate;
      gate.set_on(stream, address_of(buffer.get()), 31 + whole_device);
      gate.open_soon();
      ok(whole_device != 0 ? pk_device_wait(device()) : pk_queue_wait(shared));
      CHECK(read_word(queue(), buffer.get()) == 31 + whole_device);
    }
  });
}

TEST_CASE("memory is neither reused nor returned while others' work on a shared stream uses it" *
          only_if(has_streams)) {
  on_shared_queues([](pk_queue shared, pk_stream stream) {
    constexpr uint64_t size = 5 << 20;
    Returns returns;
    const Memory memory(4);
    auto borrowed = borrow(memory.address(), 4, 0, returns);
    auto buffer = make_buffer(size);
    const uint64_t address = address_of(buffer.get());
    ok(pk_device_wait(device()));
    const Gate gate;
    gate.set_on(stream, address, 1);
    gate.set_on(stream, address_of(borrowed.get()), 1);
    buffer.reset();
    borrowed.reset();
    for (int round = 0; round < 3; ++round) CHECK(address_of(make_buffer(size).get()) != address);
    linger();
    CHECK(returns.calls == 0);
    gate.open();
    ok(pk_queue_wait(shared));
    ok(pk_device_trim_pool(device()));
    ok(pk_device_wait(device()));
    CHECK(returns.calls == 1);
  });
}

TEST_CASE("others' work on a shared stream follows that of a block's last owner" * only_if(has_streams)) {
  on_shared_queues([](pk_queue shared, pk_stream stream) {
    constexpr uint64_t size = 6 << 20;
    const Buffer<uint32_t> two(Words{2});
    ok(pk_device_trim_pool(device()));
    ok(pk_queue_wait(queue()));
    Gate gate;
    gate.set_on(queue(), make_buffer(size).get(), 1);
    const auto reused = make_buffer(size);
    launch_on(stream, "copy_word", 1, {address_of(reused.get()), two.address()});
    gate.open_soon();
    CHECK(read_word(shared, reused.get()) == 2);
  });
}

TEST_CASE("our kernels and others' keep their order in one stream" * only_if(has_streams)) {
  on_shared_queues([](pk_queue shared, pk_stream stream) {
    const uint32_t blocks = backend_is("cuda") ? 20'000 : 8;
    const auto mirror = shared_kernels().kernel("mirror");
    const std::array buffers{make_buffer(blocks * sizeof(uint32_t)), make_buffer(blocks * sizeof(uint32_t))};
    uint32_t expected = 7;
    fill_words(shared, buffers[0].get(), expected);
    for (uint32_t step = 0; step < 200; ++step, expected = expected * 3 + 1) {
      pk_buffer in = buffers.at(step % 2).get();
      pk_buffer out = buffers.at(1 - step % 2).get();
      if (step % 5 < 3) {
        enqueue(shared, mirror.get(), {blocks, 1}, out, in);
      } else {
        launch_on(stream, "mirror", blocks, {address_of(out), address_of(in)});
      }
    }
    Words result(blocks);
    ok(pk_buffer_read(shared, buffers[0].get(), 0, result.data(), blocks * sizeof(uint32_t)));
    CHECK((result == Words(blocks, expected)));
  });
}

TEST_CASE("a shared queue's release does not wait, and the work on its stream still counts" * only_if(has_streams)) {
  const Stream stream;
  for (const uint32_t is_imported : {0, 1}) {
    const auto buffer = make_buffer(4);
    auto shared = is_imported != 0 ? import_queue(stream.get()) : make_queue();
    Gate gate;
    gate.set_on(stream_of(shared.get()), address_of(buffer.get()), 37 + is_imported);
    shared.reset();
    gate.open_soon();
    ok(pk_device_wait(device()));
    CHECK(read_word(queue(), buffer.get()) == 37 + is_imported);
  }
}

TEST_CASE("an imported stream may be destroyed as soon as its queue is released" * only_if(has_streams)) {
  const auto buffer = make_buffer(4);
  for (uint32_t round = 0; round < 20; ++round) {
    {
      const Stream stream;
      fill_words(import_queue(stream.get()).get(), buffer.get(), round);
    }
    address_of(make_buffer(4).get());
    CHECK(read_word(queue(), buffer.get()) == round);
  }
  ok(pk_device_trim_pool(device()));
}

TEST_CASE("what is no stream, or can't be shared, is refused") {
  pk_queue imported = nullptr;
  pk_stream stream = 0;
  ok(pk_queue_wait_stream(queue(), PK_STREAM_NONE));
  ok(pk_queue_wait_stream(queue(), PK_STREAM_DEFAULT));
  fails(pk_queue_wait_stream(queue(), -2), PK_ERROR_INVALID_ARGUMENT, {"-2"});
  if (has_streams()) {
    fails(pk_queue_import(device(), PK_STREAM_NONE, nullptr, &imported), PK_ERROR_INVALID_ARGUMENT);
    fails(pk_queue_import(device(), 2, nullptr, &imported), PK_ERROR_INVALID_ARGUMENT, {"per-thread"});
    if (backend_is("cuda")) CHECK(stream_of(import_queue(PK_STREAM_DEFAULT).get()) == 1);
    return;
  }
  for (pk_status status : {pk_queue_get_stream(queue(), &stream), pk_queue_wait_stream(queue(), 1),
                           pk_queue_import(device(), PK_STREAM_DEFAULT, nullptr, &imported)}) {
    fails(status, PK_ERROR_UNSUPPORTED, {device_info().backend, "no streams"});
  }
}

}  // namespace pk::test::interop

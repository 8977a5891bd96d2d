// Borrowed and lent memory, and contexts.
#include <thread>

#include "other_library.hpp"

namespace pk::test::interop {
namespace {

uint64_t number(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct Loan {
  Loan(pk_buffer buffer, pk_stream stream, uint64_t flags = 0) {
    pk_buffer lent = nullptr;
    ok(pk_buffer_export(queue(), buffer, stream, flags, &address, &lent));
    handle.reset(lent);
  }

  uint64_t address = 0;
  Owned<pk_buffer> handle{nullptr, pk_buffer_release};
};

Owned<pk_device> import_device(const pk_native_device& native) {
  pk_device imported = nullptr;
  ok(pk_device_import(device_info().backend, &native, &imported));
  return {imported, pk_device_release};
}

uint32_t index_of(pk_device of) {
  pk_device_info info{.struct_size = sizeof info};
  ok(pk_device_get_info(of, &info));
  return info.index;
}

bool borrows_memory() { return wraps_host_memory() || has_streams(); }
bool has_contexts() { return backend_is("cuda") || backend_is("level_zero"); }

void check_returned_after_last_use(uint64_t address, uint64_t flags) {
  Returns returns;
  const auto result = make_buffer(4);
  Gate gate;
  auto whole = borrow(address, 8, flags, returns);
  auto part = make_subrange(whole.get(), 4, 4);
  whole.reset();
  ok(pk_device_wait(device()));
  CHECK(returns.calls == 0);
  gate.set_on(queue(), part.get(), 7);
  ok(pk_buffer_copy(queue(), result.get(), 0, part.get(), 0, 4));
  part.reset();
  linger();
  CHECK(returns.calls == 0);
  gate.open();
  while (returns.calls == 0) std::this_thread::yield();
  CHECK(read_word(queue(), result.get()) == 7);
  ok(pk_device_wait(device()));
  CHECK(returns.calls == 1);
}

}  // namespace

TEST_CASE("borrowed memory goes back once, after its last use, and its release does not wait" *
          only_if(borrows_memory)) {
  if (wraps_host_memory()) {
    Words host(2);
    check_returned_after_last_use(number(host.data()), PK_SHARE_HOST);
    CHECK(host == Words{0, 7});
  }
  if (has_streams() || is_host()) check_returned_after_last_use(Memory(8).address(), 0);
}

TEST_CASE("a graph keeps borrowed memory, and a device's wait ends after the callback" * only_if(wraps_host_memory)) {
  Returns returns;
  uint32_t host = 0;
  const uint32_t pattern = 9;
  auto graph = make_graph();
  ok(pk_graph_add_fill(graph.get(), borrow(number(&host), 4, PK_SHARE_HOST, returns).get(), 0, 4, &pattern, 4));
  ok(pk_graph_launch(queue(), graph.get()));
  ok(pk_device_wait(device()));
  CHECK(returns.calls == 0);
  graph.reset();
  ok(pk_device_wait(device()));
  CHECK(returns.calls == 1);
  CHECK(host == 9);
}

// As Python's deleters do, which take the interpreter's lock.
TEST_CASE("a callback that waits for its owner's lock holds up nothing, and may call the library" *
          only_if(wraps_host_memory)) {
  static std::atomic<int> stage;
  const auto release = [](void* other) {
    for (stage = 1; stage == 1;) std::this_thread::yield();
    pk_buffer_release(static_cast<pk_buffer>(other));
    pk_device_wait(device());
    stage = 3;
  };
  Words host(3);
  Returns other;
  Returns meanwhile;
  const pk_borrowed_memory memory{sizeof memory,
                                  PK_SHARE_HOST,
                                  number(host.data()),
                                  4,
                                  release,
                                  borrow(number(&host[1]), 4, PK_SHARE_HOST, other).release()};
  pk_buffer buffer = nullptr;
  ok(pk_buffer_import(queue(), &memory, &buffer));
  {
    const Gate gate;
    gate.set_on(queue(), buffer, 1);
    ok(pk_buffer_release(buffer));
    gate.open();
    while (stage == 0) std::this_thread::yield();
    fill_words(queue(), borrow(number(&host[2]), 4, PK_SHARE_HOST, meanwhile).get(), 5);
    ok(pk_queue_wait(queue()));
    stage = 2;
  }
  ok(pk_device_wait(device()));
  CHECK(stage == 3);
  CHECK((other.calls == 1 && meanwhile.calls == 1));
  CHECK(host == Words{1, 0, 5});
}

TEST_CASE("memory that can't be borrowed is refused, and stays the caller's") {
  Returns returns;
  uint32_t host = 0;
  const auto attempt = [&](uint64_t flags, uint64_t address, uint64_t size) {
    const pk_borrowed_memory memory{sizeof memory, flags, address, size, Returns::count, &returns};
    pk_buffer buffer = nullptr;
    return pk_buffer_import(queue(), &memory, &buffer);
  };
  fails(attempt(PK_SHARE_COPY, number(&host), 4), PK_ERROR_INVALID_ARGUMENT, {"flags"});
  if (backend_is("vulkan")) {
    fails(attempt(0, address_of(make_buffer(4).get()), 4), PK_ERROR_UNSUPPORTED, {"vulkan", "copy through the host"});
  } else {
    fails(attempt(0, 0, 4), PK_ERROR_INVALID_ARGUMENT);
    fails(attempt(0, number(&host), UINT64_MAX), PK_ERROR_OUT_OF_RANGE);
    if (!is_host()) fails(attempt(0, number(&host), 4), PK_ERROR_INVALID_ARGUMENT, {"does not know"});
  }
  ok(pk_device_wait(device()));
  CHECK(returns.calls == 0);
}

TEST_CASE("borrowed memory is ready on every queue once its producer's work is done" * only_if(has_streams)) {
  Returns returns;
  const Memory memory(4);
  const Stream stream;
  const auto second = make_queue();
  Gate gate;
  gate.set_on(stream.get(), memory.address(), 11);
  ok(pk_queue_wait_stream(queue(), stream.get()));
  const auto buffer = borrow(memory.address(), 4, 0, returns);
  gate.open_soon();
  CHECK(read_word(second.get(), buffer.get()) == 11);
}

TEST_CASE("lent memory holds all our earlier work when the borrower gets to it") {
  const auto buffer = make_buffer(4, has_streams() ? PK_MEMORY_DEVICE : PK_MEMORY_PINNED);
  const auto seen = make_buffer(4);
  const auto writer = make_queue();
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer.get(), &info));
  fill_words(writer.get(), buffer.get(), 0);
  Gate gate;
  gate.set_on(writer.get(), buffer.get(), 13);
  if (!has_streams()) {
    gate.open_soon();
    const Loan loan(buffer.get(), PK_STREAM_DEFAULT);
    CHECK(*static_cast<uint32_t*>(info.host) == 13);
    return;
  }
  const Stream stream;
  const Loan loan(buffer.get(), stream.get());
  launch_on(stream.get(), "copy_word", 1, {address_of(seen.get()), loan.address});
  gate.open_soon();
  ok(pk_device_wait(device()));
  CHECK(read_word(queue(), seen.get()) == 13);
}

TEST_CASE("our work on lent memory follows the borrower's, on any stream, during the loan and after it" *
          only_if(has_streams)) {
  const Stream unnamed;
  for (const uint32_t has_ended : {0, 1}) {
    const auto buffer = make_buffer(4);
    Loan loan(buffer.get(), PK_STREAM_DEFAULT);
    ok(pk_queue_wait(queue()));
    Gate gate;
    gate.set_on(unnamed.get(), loan.address, 17 + has_ended);
    if (has_ended != 0) loan.handle.reset();
    gate.open_soon();
    CHECK(read_word(queue(), buffer.get()) == 17 + has_ended);
  }
}

TEST_CASE("our reads don't wait for a borrower that only reads" * only_if(has_streams)) {
  const Buffer<uint32_t> lent(Words{3});
  const auto elsewhere = make_buffer(4);
  const Stream stream;
  const Loan loan(lent.get(), stream.get(), PK_SHARE_READ_ONLY);
  // A driver may wait for the device when it allocates, so a first read does that now.
  REQUIRE(read_word(queue(), lent.get()) == 3);
  const Gate gate;
  gate.set_on(stream.get(), address_of(elsewhere.get()), 1);
  auto read = std::async(std::launch::async, read_word, queue(), lent.get(), 0);
  CHECK(read.wait_for(std::chrono::seconds(20)) == std::future_status::ready);
  gate.open();
  CHECK(read.get() == 3);
}

TEST_CASE("the pool does not reuse lent memory that the borrower's work still writes" * only_if(has_streams)) {
  constexpr uint64_t size = 3 << 20;
  const Stream stream;
  Gate gate;
  {
    const Loan loan(make_buffer(size).get(), stream.get());
    gate.set_on(stream.get(), loan.address, 123);
  }
  gate.open_soon();
  const auto next = make_buffer(size);
  fill_words(queue(), next.get(), 7);
  ok(pk_device_wait(device()));
  CHECK(read_word(queue(), next.get()) == 7);
}

TEST_CASE("a borrower's stream may be gone before its loan ends" * only_if(has_streams)) {
  const Buffer<uint32_t> buffer(Words{19});
  Loan loan(buffer.get(), Stream().get());
  CHECK(buffer.read() == Words{19});
  loan.handle.reset();
  CHECK(buffer.read() == Words{19});
  ok(pk_device_trim_pool(device()));
}

TEST_CASE("a device's own context gives that device") {
  pk_native_device native{.struct_size = sizeof native};
  pk_device imported = nullptr;
  fails(pk_device_import("absent", &native, &imported), PK_ERROR_NOT_FOUND, {"absent"});
  if (is_host()) return fails(pk_device_get_native(device(), &native), PK_ERROR_UNSUPPORTED, {"cpu:0"});
  if (backend_is("vulkan")) {
    native = native_of(device());
    CHECK((native.driver != 0 && native.device != 0 && native.context != 0));
    return fails(pk_device_import("vulkan", &native, &imported), PK_ERROR_UNSUPPORTED, {"pk_device_open"});
  }
  const auto same = import_device(native_of(device()));
  const Buffer<uint32_t> buffer(Words{23});
  CHECK(read_word(make_queue(0, same.get()).get(), buffer.get()) == 23);
  native.device = 999;
  fails(pk_device_import(device_info().backend, &native, &imported), PK_ERROR_INVALID_ARGUMENT);
}

TEST_CASE("the caller's own context is a device apart, which works on that context's memory" * only_if(has_contexts)) {
  pk_native_device native = native_of(device());
  uint64_t address = 0;
  if (backend_is("cuda")) {
    uint64_t popped = 0;
    call("cuCtxCreate_v2", &native.context, 0U, native.device);
    call("cuMemAlloc_v2", &address, size_t{4});
    call("cuCtxPopCurrent_v2", &popped);
  } else {
    // A description starts with its type, and the rest of these two may be zero.
    const std::array<uint64_t, 3> context_desc{0xd};
    const std::array<uint64_t, 3> memory_desc{0x15};
    call("zeContextCreate", native.driver, &context_desc, &native.context);
    call("zeMemAllocDevice", native.context, &memory_desc, size_t{4}, size_t{4}, native.device, &address);
  }
  const auto own = import_device(native);
  CHECK(native_of(own.get()).context == native.context);
  CHECK(index_of(own.get()) != device_info().index);
  CHECK(index_of(import_device(native).get()) == index_of(own.get()));

  Returns returns;
  const auto own_queue = make_queue(0, own.get());
  pk_module module = nullptr;
  ok(pk_module_from_source(own.get(), "__global__ void set(unsigned* out) { *out = 29; }", nullptr, &module));
  auto buffer = borrow(address, 4, 0, returns, own_queue.get());
  enqueue(own_queue.get(), Module(module).kernel("set").get(), {1, 1}, buffer.get());
  CHECK(read_word(own_queue.get(), buffer.get()) == 29);
  uint32_t word = 0;
  fails(pk_buffer_read(queue(), buffer.get(), 0, &word, 4), PK_ERROR_INVALID_ARGUMENT, {"can't be used on"});
  if (backend_is("cuda")) fails(pk_queue_wait_stream(queue(), stream_of(own_queue.get())), PK_ERROR_INVALID_ARGUMENT);
  buffer.reset();
  ok(pk_device_wait(own.get()));
  CHECK(returns.calls == 1);
}

}  // namespace pk::test::interop

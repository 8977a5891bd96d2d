// The memory pool.
#include <map>
#include <random>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

constexpr uint64_t mib = 1 << 20;

// Afterwards the pool has one block of 1 MiB, on which a slow kernel is about to write 123.
void release_in_flight(pk_queue on, pk_memory_kind kind = PK_MEMORY_DEVICE) {
  ok(pk_device_trim_pool(device()));
  enqueue(on, "slow_set", make_buffer(mib, kind).get(), 123U, slow);
}

}  // namespace

TEST_CASE("the pool reports its use, reuses memory and can be trimmed") {
  ok(pk_device_trim_pool(device()));
  const uint64_t used = pool_info().used_size;
  CHECK(pool_info().idle_size == 0);
  auto buffer = make_buffer(4 * mib);
  CHECK(pool_info().used_size == used + 4 * mib);
  buffer.reset();
  CHECK(pool_info().used_size == used);
  CHECK(pool_info().idle_size == 4 * mib);
  buffer = make_buffer(4 * mib - 100);
  CHECK(pool_info().idle_size == 0);
  buffer.reset();
  ok(pk_device_trim_pool(device()));
  CHECK(pool_info().idle_size == 0);
}

TEST_CASE("the pool keeps no more idle than its limit, and frees nothing that is in use") {
  const uint64_t limit = pool_info().idle_limit;
  ok(pk_device_set_pool_limit(device(), 3 * mib));
  const auto out = make_buffer(4);
  for (uint32_t size = 1; size <= 5; ++size) {
    const auto in = make_buffer(size * mib);
    fill_words(queue(), in.get(), size);
    enqueue(queue(), "slow_copy", out.get(), in.get(), slow);
    CHECK(pool_info().idle_size <= 3 * mib);
  }
  CHECK(read_word(queue(), out.get()) == 5);
  ok(pk_device_set_pool_limit(device(), limit));
}

TEST_CASE("live buffers of any size never overlap") {
  std::mt19937 random(1);
  std::map<uint64_t, std::pair<uint64_t, Owned<pk_buffer>>> live;
  for (int round = 0; round < 600; ++round) {
    const uint64_t size = random() % (uint64_t{1} << random() % 21);
    auto buffer = make_buffer(size);
    const uint64_t address = address_of(buffer.get());
    REQUIRE(address % 256 == 0);
    const auto [place, is_new] = live.try_emplace(address, size, std::move(buffer));
    REQUIRE(is_new);
    if (std::next(place) != live.end()) REQUIRE(address + size <= std::next(place)->first);
    if (place != live.begin()) REQUIRE(std::prev(place)->first + std::prev(place)->second.first <= address);
    if (round % 2 == 0) live.erase(std::next(live.begin(), static_cast<ptrdiff_t>(random() % live.size())));
  }
}

TEST_CASE("a buffer larger than memory is an error, and leaves the others intact") {
  const Buffer<uint32_t> kept(Words{6});
  for (const uint64_t size : {device_info().memory_size * 2, UINT64_MAX - 1, UINT64_MAX}) {
    pk_buffer huge = nullptr;
    fails(pk_buffer_create(device(), PK_MEMORY_DEVICE, size, &huge), PK_ERROR_OUT_OF_MEMORY, {std::to_string(size)});
  }
  CHECK(kept.read()[0] == 6);
}

TEST_CASE("a block that a kernel is still writing is not overtaken by its next owner") {
  const auto first = make_queue();
  for (const uint64_t flags : {0, +PK_QUEUE_UNORDERED}) {
    const auto second = make_queue(flags);
    on_threads(1, [&](uint32_t) { release_in_flight(first.get()); });
    const auto buffer = make_buffer(mib);
    fill_words(second.get(), buffer.get(), 7);
    ok(pk_device_wait(device()));
    CHECK(read_word(second.get(), buffer.get()) == 7);
  }
}

TEST_CASE("a reused block's raw address is not overtaken either") {
  const auto first = make_queue();
  const auto second = make_queue();
  const auto set = kernels().kernel("set");
  release_in_flight(first.get());
  const auto buffer = make_buffer(mib);
  enqueue(second.get(), set.get(), {1, 1}, pk_arg_address(address_of(buffer.get())), 7U);
  ok(pk_device_wait(device()));
  CHECK(read_word(second.get(), buffer.get()) == 7);
}

TEST_CASE("memory whose address was taken is reused only after every queue's work") {
  const auto first = make_queue();
  const auto second = make_queue();
  ok(pk_device_trim_pool(device()));
  auto buffer = make_buffer(mib);
  enqueue(first.get(), "slow_set", pk_arg_address(address_of(buffer.get())), 123U, slow);
  buffer.reset();
  buffer = make_buffer(mib);
  fill_words(second.get(), buffer.get(), 7);
  ok(pk_device_wait(device()));
  CHECK(read_word(second.get(), buffer.get()) == 7);
}

TEST_CASE("the host may write a new pinned buffer at once") {
  release_in_flight(queue(), PK_MEMORY_PINNED);
  const auto buffer = make_buffer(mib, PK_MEMORY_PINNED);
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer.get(), &info));
  *static_cast<uint32_t*>(info.host) = 7;
  CHECK(read_word(queue(), buffer.get()) == 7);
}

TEST_CASE("allocating and launching without a wait reuses one block") {
  ok(pk_device_trim_pool(device()));
  const auto set = kernels().kernel("set");
  for (int round = 0; round < 300; ++round) enqueue(queue(), set.get(), {1, 1}, make_buffer(mib).get(), 1U);
  CHECK(pool_info().idle_size == mib);
  ok(pk_queue_wait(queue()));
}

}  // namespace pk::test::runtime

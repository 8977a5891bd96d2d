// Wrapped ranges that meet or overlap, which the drivers can't pin one by one.
#include <atomic>
#include <numeric>
#include <random>

#include "support/harness.hpp"

using namespace pk::test;

namespace {

using Bytes = std::vector<uint8_t>;

struct Wrapped {
  Wrapped(uint8_t* host, size_t offset, size_t size) : offset(offset), size(size) {
    pk_buffer created = nullptr;
    ok(pk_buffer_wrap(device(), host + offset, size, &created));
    buffer.reset(created);
  }
  size_t offset;
  size_t size;
  Owned<pk_buffer> buffer{nullptr, pk_buffer_release};
};

const Module& increment() {
  static const Module module(R"(
    __global__ void increment(unsigned char* bytes, int size) {
      for (int at = threadIdx.x; at < size; at += blockDim.x) ++bytes[at];
    })");
  return module;
}

void fill_words(const Wrapped& range, Bytes& expected, bool as_graph) {
  const std::array<uint8_t, 4> pattern{1, 2, 3, static_cast<uint8_t>(range.size)};
  const size_t skip = -range.offset % pattern.size();
  const size_t size = (range.size - skip) / pattern.size() * pattern.size();
  for (size_t at = 0; at < size; ++at) expected[range.offset + skip + at] = pattern[at % pattern.size()];
  if (!as_graph) return ok(pk_buffer_fill(queue(), range.buffer.get(), skip, size, pattern.data(), pattern.size()));
  pk_graph graph = nullptr;
  ok(pk_graph_create(device(), &graph));
  const Owned<pk_graph> owner(graph, pk_graph_release);
  ok(pk_graph_add_fill(graph, range.buffer.get(), skip, size, pattern.data(), pattern.size()));
  ok(pk_graph_launch(queue(), graph));
}

}  // namespace

TEST_CASE("wrapped ranges may overlap in any way, and be released in any order") {
  constexpr size_t total = 5 * 4096;
  Bytes host(total);
  Bytes expected(total);
  std::mt19937 random(1);
  std::vector<Wrapped> ranges;
  for (int step = 0; step < 60; ++step) {
    CAPTURE(step);
    if (ranges.size() == 5) ranges.erase(ranges.begin() + random() % ranges.size());
    const size_t size = 8 + random() % (step % 2 == 0 ? 100 : total / 2);
    ranges.emplace_back(host.data(), random() % (total - size), size);

    const Wrapped& range = ranges[random() % ranges.size()];
    Bytes values(range.size);
    std::iota(values.begin(), values.end(), step);
    const Buffer<uint8_t> on_device(values);
    ok(pk_buffer_copy(queue(), range.buffer.get(), 0, on_device.get(), 0, range.size));
    increment().run("increment", {1, 64}, pk_arg_buffer(range.buffer.get()), static_cast<int>(range.size));
    ok(pk_buffer_copy(queue(), on_device.get(), 0, range.buffer.get(), 0, range.size));
    for (size_t at = 0; at < range.size; ++at) expected[range.offset + at] = ++values[at];
    REQUIRE(on_device.read() == values);

    fill_words(ranges.back(), expected, step % 3 == 0);
    ok(pk_queue_wait(queue()));
    REQUIRE(host == expected);
  }
}

TEST_CASE("memory that is pinned already can be wrapped") {
  pk_buffer pinned = nullptr;
  ok(pk_buffer_create(device(), PK_MEMORY_PINNED, 1000, &pinned));
  const Owned<pk_buffer> owner(pinned, pk_buffer_release);
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(pinned, &info));
  auto* const host = static_cast<uint8_t*>(info.host);
  std::fill_n(host, 1000, 7);
  increment().run("increment", {1, 64}, pk_arg_buffer(Wrapped(host, 3, 10).buffer.get()), 10);
  CHECK(Bytes(host + 2, host + 14) == Bytes{7, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 7});
}

TEST_CASE("a write has read its source on return, also where that is pinned") {
  // The kernel holds the queue until the source has changed. It ends by itself too, since a write may block.
  const Module module(R"(
    __global__ void delay(volatile char* gate, int rounds) { while (rounds-- > 0 && *gate == 0) {} })");
  uint8_t is_open = 0;
  const Wrapped gate(&is_open, 0, 1);
  const Buffer<uint8_t> destination(8192);
  Bytes source(8192, 1);
  const Wrapped pinned(source.data(), 0, source.size());
  const std::array arguments{pk_arg_buffer(gate.buffer.get()), to_arg(backend_is("cuda") ? 1 << 20 : 1 << 28)};
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  ok(pk_launch(queue(), module.kernel("delay").get(), &config, arguments.data(), arguments.size()));
  ok(pk_buffer_write(queue(), destination.get(), 0, source.data(), 16));
  ok(pk_buffer_write(queue(), destination.get(), 16, source.data(), source.size() - 16));
  std::ranges::fill(source, 2);
  std::atomic_ref(is_open).store(1);
  CHECK(destination.read() == Bytes(8192, 1));
}

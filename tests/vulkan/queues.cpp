// What batching, shared VkQueues and word-wide fills could get wrong.
#include <algorithm>
#include <thread>

#include "shaders.hpp"

namespace pk::test {
namespace {

TEST_CASE("work starts unasked, whether the queue's thread naps or sleeps") {
  const NativeKernel step(step_shader(), "main");
  pk_buffer created = nullptr;
  ok(pk_buffer_create(device(), PK_MEMORY_PINNED, 4, &created));
  const Owned<pk_buffer> buffer(created, pk_buffer_release);
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(created, &info));
  const std::atomic_ref word(*static_cast<uint32_t*>(info.host));
  for (const int pause : {0, 0, 1, 3, 100}) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    word = 1;
    ok(step.launch(queue(), {1, 1}, pk_arg_buffer(created), 2U));
    for (int look = 0; look < 600'000 && word == 1; ++look) std::this_thread::sleep_for(std::chrono::microseconds(100));
    REQUIRE(word == 5);
  }
}

TEST_CASE("more queues than the device has wait for each other in any order") {
  const NativeKernel step(step_shader(), "main");
  const Buffer<uint32_t> words(1);
  std::vector<Owned<pk_queue>> queues;
  while (queues.size() < 20) queues.push_back(new_queue());
  std::mt19937 random(1);
  uint32_t expected = 0;
  for (uint32_t term = 0; term < 300; ++term) {
    Owned<pk_queue>& chosen = queues[random() % queues.size()];
    ok(step.launch(chosen.get(), {1, 1}, words, term));
    if (term % 16 == 0) chosen = new_queue();
    expected = expected * 3 + term;
  }
  CHECK(words.read()[0] == expected);
}

TEST_CASE("a caller far ahead of the device loses no launch") {
  const NativeKernel step(step_shader(), "main");
  const Buffer<uint32_t> words(1);
  uint32_t expected = 0;
  for (uint32_t term = 0; term < 35'000; ++term) {
    ok(step.launch(queue(), {1, 1}, words, term));
    expected = expected * 3 + term;
  }
  CHECK(words.read()[0] == expected);
}

TEST_CASE("a fill at any alignment changes only its own bytes") {
  const std::array<uint8_t, 2> pattern{0xAB, 0xCD};
  for (const uint32_t width : {1, 2}) {
    for (uint32_t offset = 0; offset < 5; offset += width) {
      for (uint32_t size = width; size < 12; size += width) {
        std::vector<uint8_t> expected(16, 1);
        const Buffer<uint8_t> bytes(expected);
        ok(pk_buffer_fill(queue(), bytes.get(), offset, size, pattern.data(), width));
        for (uint32_t index = 0; index < size; ++index) expected[offset + index] = pattern.at(index % width);
        CHECK(bytes.read() == expected);
      }
    }
  }
}

TEST_CASE("a copy by the plugin's shader changes only its own bytes, at any alignment") {
  std::vector<uint8_t> source(5000);
  std::ranges::generate(source, std::mt19937(1));
  const Buffer<uint8_t> from(source);
  for (const uint32_t to_offset : {0, 1, 4, 15}) {
    for (const uint32_t from_offset : {0, 1, 2, 3, 4, 8, 16}) {
      const uint32_t size = source.size() - from_offset;
      std::vector<uint8_t> expected(source.size() + 32, 7);
      const Buffer<uint8_t> to(expected);
      ok(pk_buffer_copy(queue(), to.get(), to_offset, from.get(), from_offset, size));
      std::copy_n(&source[from_offset], size, &expected[to_offset]);
      CHECK(to.read() == expected);
    }
  }
}

TEST_CASE("a graph's replays in flight keep the arguments that they were launched with") {
  const NativeKernel step(step_shader(), "main");
  const Buffer<uint32_t> words(1);
  pk_graph created = nullptr;
  ok(pk_graph_create(device(), &created));
  const Owned<pk_graph> graph(created, pk_graph_release);
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  std::array args{to_arg(words), to_arg(0U)};
  ok(pk_graph_add_launch(created, step.get(), &config, args.data(), args.size(), nullptr));
  uint32_t expected = 0;
  for (uint32_t round = 0; round < 200; ++round) {
    args[1] = to_arg(round / 2);
    if (round % 2 == 0) ok(pk_graph_set_args(created, 0, args.data(), args.size()));
    ok(pk_graph_launch(queue(), created));
    expected = expected * 3 + round / 2;
  }
  CHECK(words.read()[0] == expected);
}

TEST_CASE("large arguments outlast their launch") { check_argument_ring(); }

}  // namespace
}  // namespace pk::test

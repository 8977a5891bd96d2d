// An address in an argument counts as its buffer.
#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

struct Targets {
  uint32_t value;
  std::array<uint64_t, 2> places;
};

const Module& address_kernels() {
  static const Module module(R"(
    struct Place { unsigned* word; };
    struct Targets { unsigned value; Place places[2]; };
    __global__ void set(Targets targets, unsigned rounds) {
      unsigned noise = rounds;
      for (unsigned round = 0; round < rounds; ++round) noise = noise * noise + round;
      *targets.places[1].word = targets.value + (noise == 12345);
    })");
  return module;
}

TEST_CASE("another queue's read waits for a kernel that got the buffer by its address") {
  const auto writer = make_queue();
  const auto reader = make_queue();
  const auto buffer = make_buffer(1024);
  fill_words(writer.get(), buffer.get(), 1);
  const uint64_t address = address_of(make_subrange(buffer.get(), 512, 8).get()) + 4;
  const auto kernel = address_kernels().kernel("set");
  SUBCASE("in a struct") { enqueue(writer.get(), kernel.get(), {1, 1}, Targets{7, {0, address}}, slow); }
  SUBCASE("as a pointer") { enqueue(writer.get(), "slow_set", pk_arg_address(address), 7U, slow); }
  SUBCASE("in a graph") {
    const auto graph = make_graph();
    const pk_launch_config config = pk_launch_config_1d(1, 1);
    const Targets targets{7, {0, address}};
    ok(pk_graph_add_launch(graph.get(), kernel.get(), &config, arguments(targets, slow).data(), 2, nullptr));
    ok(pk_graph_launch(writer.get(), graph.get()));
  }
  CHECK(read_word(reader.get(), buffer.get(), 129) == 7);
}

TEST_CASE("a graph keeps alive a buffer that it got inside a struct") {
  auto buffer = make_buffer(4096);
  auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const Targets targets{7, {0, address_of(buffer.get())}};
  ok(pk_graph_add_launch(graph.get(), address_kernels().kernel("set").get(), &config, arguments(targets, 0U).data(), 2,
                         nullptr));
  const uint64_t used = pool_info().used_size;
  buffer.reset();
  CHECK(pool_info().used_size == used);
  ok(pk_graph_launch(queue(), graph.get()));
  graph.reset();
  CHECK(pool_info().used_size == used - 4096);
  ok(pk_queue_wait(queue()));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime

// Graphs. `step` computes x * 31 + value, so its results show the order of the steps.
#include <set>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

struct Recorded {
  template <class... Args>
  uint32_t add(const char* name, const Shape& shape, const Args&... args) {
    const pk_launch_config config = shape.config();
    uint32_t step = 0;
    ok(pk_graph_add_launch(graph, kernels().kernel(name).get(), &config, arguments(args...).data(), sizeof...(args),
                           &step));
    return step;
  }

  template <class... Args>
  pk_status set_args(uint32_t step, const Args&... args) {
    return pk_graph_set_args(graph, step, arguments(args...).data(), sizeof...(args));
  }

  void replay(pk_queue on = queue()) const { ok(pk_graph_launch(on, graph)); }

  Owned<pk_graph> owned = make_graph();
  pk_graph graph = owned.get();
  Buffer<uint32_t> out{1};
};

}  // namespace

TEST_CASE_FIXTURE(Recorded, "a graph replays its steps in order, and can grow") {
  replay();
  uint32_t expected = 0;
  for (uint32_t value = 0; value < 100; ++value) CHECK(add("step", {1, 1}, out, value) == value);
  CHECK(out.read()[0] == 0);
  for (const uint32_t count : {100, 100, 101}) {
    if (count == 101) add("step", {1, 1}, out, 100U);
    replay();
    for (uint32_t value = 0; value < count; ++value) expected = expected * 31 + value;
  }
  CHECK(out.read()[0] == expected);
}

TEST_CASE_FIXTURE(Recorded, "a graph holds fills and copies, and keeps their buffers alive") {
  const Buffer<uint32_t> result(6);
  uint32_t step = 0;
  {
    const auto inner = make_buffer(24);
    const uint32_t pattern[] = {1, 2};
    ok(pk_graph_add_fill(graph, inner.get(), 0, 24, pattern, sizeof pattern));
    add("set", {0, 1}, inner.get(), 99U);
    step = add("add", {1, 1}, inner.get(), 10U);
    ok(pk_graph_add_copy(graph, inner.get(), 4, inner.get(), 0, 16));
    ok(pk_graph_add_copy(graph, result.get(), 0, inner.get(), 0, 24));
  }
  const Buffer<uint32_t> bystander(Words(6, 5));
  replay();
  CHECK(result.read() == Words{11, 11, 2, 1, 2, 2});
  ok(set_args(step, out, 3U));
  replay();
  CHECK(result.read() == Words{1, 1, 2, 1, 2, 2});
  CHECK(out.read()[0] == 3);
  CHECK(bystander.read() == Words(6, 5));
}

TEST_CASE_FIXTURE(Recorded, "new arguments apply to later replays only") {
  const Buffer<uint32_t> unread(1);
  add("slow_set", {1, 1}, unread, 0U, slow / 4);
  const uint32_t step = add("step", {1, 1}, out, 0U);
  uint32_t expected = 0;
  for (uint32_t value = 1; value <= 6; ++value) {
    ok(set_args(step, out, value));
    replay();
    expected = expected * 31 + value;
  }
  owned.reset();
  CHECK(out.read()[0] == expected);
}

TEST_CASE_FIXTURE(Recorded, "replays are ordered between queues") {
  const auto other = make_queue();
  const uint32_t step = add("step", {1, 1}, out, 2U);
  enqueue(queue(), "slow_set", out, 1U, slow);
  replay(other.get());
  replay();
  ok(set_args(step, out, 3U));
  replay(other.get());
  CHECK(out.read()[0] == ((1 * 31 + 2) * 31 + 2) * 31 + 3);
}

TEST_CASE_FIXTURE(Recorded, "each launch and each replay has a seed of its own") {
  const Buffer<uint64_t> drawn(2);
  add("draw", {1, 1}, drawn);
  add("draw", {1, 1}, pk_arg_buffer_range(drawn.get(), 8, 8));
  std::set<uint64_t> seeds;
  for (int round = 0; round < 5; ++round) {
    replay();
    for (const uint64_t seed : drawn.read()) seeds.insert(seed);
    enqueue(make_queue().get(), "draw", drawn);
    seeds.insert(drawn.read()[0]);
  }
  CHECK(seeds.size() == 15);
}

TEST_CASE_FIXTURE(Recorded, "a replay's output and faults go to its own queue") {
  const Buffer<uint32_t> in(2);
  const uint32_t step = add("pick", {1, 1}, in, 1U, out);
  const auto other = make_queue();
  replay();
  ok(set_args(step, in, 5U, out));
  replay(other.get());
  CHECK(pk_queue_wait(queue()) == PK_OK);
  fails(pk_queue_wait(other.get()), PK_ERROR_KERNEL_FAULT, {"pick", "index 5"});

  take_output();
  add("say", {1, 1}, 4U);
  replay();
  replay();
  fails(pk_queue_wait(queue()), PK_ERROR_KERNEL_FAULT, {"index 5"});
  CHECK(take_output() == "4;4;");
}

TEST_CASE_FIXTURE(Recorded, "a wrong step or argument leaves a graph as it was") {
  const uint32_t step = add("add", {1, 1}, out, 2U);
  const uint8_t zero = 0;
  ok(pk_graph_add_fill(graph, out.get(), 3, 1, &zero, 1));
  fails(set_args(step, out, 1.0F), PK_ERROR_INVALID_ARGUMENT, {"`value`"});
  fails(set_args(step + 1, out, 1U), PK_ERROR_INVALID_ARGUMENT, {"not a launch"});
  fails(set_args(step + 2, out, 1U), PK_ERROR_OUT_OF_RANGE, {"step 2"});
  fails(pk_graph_add_copy(graph, out.get(), 0, out.get(), 1, 4), PK_ERROR_OUT_OF_RANGE);
  replay();
  CHECK(out.read()[0] == 2);
}

}  // namespace pk::test::runtime

// A thread's wait callback can end each kind of wait.
#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

pk_status giving_up(const std::function<pk_status()>& call) {
  ok(pk_thread_set_wait_callback([](void*) { return 1U; }, nullptr));
  pk_status status = call();
  ok(pk_thread_set_wait_callback(nullptr, nullptr));
  return status;
}

}  // namespace

TEST_CASE("a wait callback gives up a wait for the device, and nothing is half written") {
  const Bytes old_bytes = random_bytes(1 << 20, 1);
  Bytes bytes = random_bytes(old_bytes.size(), 2);
  const auto on = make_queue();
  const auto held = make_buffer(bytes.size());
  ok(pk_buffer_write(on.get(), held.get(), 0, old_bytes.data(), bytes.size()));
  Gate gate;
  gate.close(on.get(), held.get());
  const auto event = record(on.get());
  const std::function<pk_status()> waits[] = {
      [&] { return pk_queue_wait(on.get()); }, [&] { return pk_device_wait(device()); },
      [&] { return pk_event_wait(event.get()); },
      [&] { return pk_buffer_read(queue(), held.get(), 0, bytes.data(), bytes.size()); },
      [&] { return pk_buffer_write(on.get(), held.get(), 0, bytes.data(), bytes.size()); }};
  for (const auto& wait : waits) fails(giving_up(wait), PK_ERROR_TIMEOUT, {"given up"});
  gate.open();
  CHECK(read_bytes(held.get(), on.get()) == old_bytes);
}

TEST_CASE("a wait callback gives up a wait for room in a queue") {
  const auto on = make_queue();
  const auto count = make_buffer(4);
  const auto add = kernels().kernel("add");
  const auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const std::vector<pk_arg> args = arguments(count.get(), 1U);
  std::function<pk_status()> submit;
  uint32_t steps = 1;
  SUBCASE("launches") {
    submit = [&] { return pk_launch(on.get(), add.get(), &config, args.data(), 2); };
  }
  SUBCASE("graphs") {
    for (steps = 0; steps < 50; ++steps)
      ok(pk_graph_add_launch(graph.get(), add.get(), &config, args.data(), 2, nullptr));
    submit = [&] { return pk_graph_launch(on.get(), graph.get()); };
  }
  fill_words(on.get(), count.get(), 0);
  Gate gate;
  gate.close(on.get(), count.get());
  uint32_t submitted = 0;
  pk_status status = PK_OK;
  while ((status = giving_up(submit)) == PK_OK) ++submitted;
  fails(status, PK_ERROR_TIMEOUT);
  gate.open();
  CHECK(read_word(on.get(), count.get()) == submitted * steps);
}

}  // namespace pk::test

// What the core asks of a driver grows no faster than the job.
#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

std::vector<Owned<pk_queue>> make_queues(int count) {
  std::vector<Owned<pk_queue>> queues;
  while (std::ssize(queues) < count) queues.push_back(make_queue());
  return queues;
}

}  // namespace

TEST_CASE("each of many queues that write one buffer waits for one other") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  constexpr int count = 200;
  const auto queues = make_queues(count);
  const auto buffer = make_buffer(4);
  fill_words(queue(), buffer.get(), 0);
  Gate gate;
  gate.close(queue(), buffer.get());
  for (const auto& each : queues) enqueue(each.get(), "add", buffer.get(), 1U);
  CHECK(state_of("gpu")->waits_between_queues == count);
  gate.open();
  CHECK(read_word(queue(), buffer.get()) == count);
}

TEST_CASE("memory that passes from queue to queue brings only its last uses along") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  constexpr int rounds = 400;
  const auto queues = make_queues(100);
  Gate gate;
  gate.close(queue(), make_buffer(4).get());
  for (int round = 0; round < rounds; ++round) {
    enqueue(queues.at(round % queues.size()).get(), "add", make_buffer(4).get(), 1U);
  }
  CHECK(state_of("gpu")->waits_between_queues <= rounds);
}

TEST_CASE("buffers whose addresses were taken do not pile up behind a busy queue") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  const auto held = make_buffer(4);
  Gate gate;
  gate.close(queue(), held.get());
  const int before = state_of("gpu")->allocations;
  for (int round = 0; round < 25; ++round) {
    const auto buffer = make_buffer(2 << 20);
    enqueue(queue(), "add", buffer.get(), 1U);
    address_of(buffer.get());
  }
  CHECK(state_of("gpu")->allocations - before <= 10);
}

}  // namespace pk::test

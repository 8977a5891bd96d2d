// Calls that repeat earlier ones, which take a short cut onto the queue's deferred work.
#include <polykern/deferral.h>

#include <thread>

#include "arrays.hpp"

using namespace pk::test;

namespace {

Array plus(pk_queue queue, const Array& x, double number) {
  const std::array operands = {pk_value_array(x), pk_value_float(number)};
  pk_array sum = nullptr;
  pk_array_apply(queue, PK_FUNCTION_ADD, operands.data(), 2, nullptr, &sum);
  return Array(sum);
}

}  // namespace

TEST_CASE("array: a call can be tried once the queue has had its like") {
  const Trial trial("", 1, false);
  const Array x = trial.upload({PK_DTYPE_FLOAT32, {1, 2, 3}});
  const Array y = trial.upload({PK_DTYPE_FLOAT32, {10, 20, 30}});
  const std::array operands = {pk_value_array(y), pk_value_float(0.25)};
  const auto attempt = [&] {
    return made(pk_array_try_apply, trial.queue(), PK_FUNCTION_ADD, operands.data(), 2, nullptr);
  };
  CHECK(attempt() == nullptr);
  const Array first = plus(trial.queue(), x, 0.5);
  const Array second = attempt();
  REQUIRE(second != nullptr);
  trial.expect(first, {PK_DTYPE_FLOAT32, {1.5, 2.5, 3.5}});
  trial.expect(second, {PK_DTYPE_FLOAT32, {10.25, 20.25, 30.25}});

  // Work on memory that others can reach must be launched.
  pk_buffer buffer = nullptr;
  uint64_t offset = 0;
  ok(pk_array_get_buffer(y, &buffer, &offset));
  ok(pk_buffer_release(buffer));
  CHECK(attempt() == nullptr);
}

TEST_CASE("array: threads defer work on shared arrays, on one queue and on several") {
  constexpr int rounds = 200;
  const std::array<Trial, 2> trials = {Trial("", 1, false), Trial("", 2, false)};
  const Array start = plus(trials[0].queue(), trials[0].upload({PK_DTYPE_FLOAT32, {0, 1}}), 1);
  std::array<Array, 4> ends;
  std::vector<std::jthread> threads;
  for (size_t number = 0; number < ends.size(); ++number) {
    threads.emplace_back([&, number] {
      pk_queue queue = trials.at(number % 2).queue();
      for (int round = 0; round < rounds; ++round) {
        ends.at(number) = plus(queue, round == 0 ? start : ends.at(number), static_cast<double>(number));
        plus(queue, start, 1);
        pk_queue_flush(queue);
      }
    });
  }
  threads.clear();
  for (size_t number = 0; number < ends.size(); ++number) {
    const auto added = static_cast<long double>(rounds * number);
    trials[0].expect(ends.at(number), {PK_DTYPE_FLOAT32, {added + 1, added + 2}});
  }
}

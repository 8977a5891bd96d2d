// Waits that have nothing to wait for, in the three manners of CUDA.jl's benchmark suite.
#include <atomic>
#include <thread>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

using Wait = void (Runtime::*)();

void blocking(Runtime& side, Wait wait) { (side.*wait)(); }

void poll_first(Runtime& side, Wait wait) {
  if (!side.is_idle()) throw std::runtime_error(side.name() + " says that an idle queue is busy");
  (side.*wait)();
}

void through_another_thread(Runtime& side, Wait wait) {
  static std::atomic<bool> called;
  static Action action = [] { called = true; };
  called = false;
  side.notify(action);
  while (!called) std::this_thread::yield();
  (side.*wait)();
}

Outcome run(Session& session, void (*manner)(Runtime&, Wait), Wait wait) {
  constexpr int count = 20;
  return session.race({Peer::cuda_driver}, [&](Runtime& side) {
    // A queue that has never worked might take a short cut.
    Prepared(side, saxpy_job(256)).time(1);
    return [=, &side] {
      const auto work = [&] {
        for (int index = 0; index < count; ++index) manner(side, wait);
      };
      return seconds_of(work) / count;
    };
  });
}

}  // namespace

void add_wait_rows(std::vector<Row>& rows) {
  for (const auto& scope : {std::pair{"stream", &Runtime::wait}, std::pair{"context", &Runtime::wait_for_device}}) {
    for (const auto& manner : {std::pair{"auto", &poll_first}, std::pair{"blocking", &blocking},
                               std::pair{"nonblocking", &through_another_thread}}) {
      rows.push_back({std::string("cuda/synchronization/") + scope.first + "/" + manner.first,
                      [=](Session& session) { return run(session, manner.second, scope.second); }});
    }
  }
}

}  // namespace pk::bench

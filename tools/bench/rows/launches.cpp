// What a launch costs the host.
#include <barrier>
#include <future>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

const Job empty_job{"launches", "empty"};

// Each launch adds 1 to a counter, so it depends on the one before.
Job counter_job() {
  return {"launches", "count", {}, {zeros<uint32_t>(1)}, {{0, [](uint64_t) { return 1; }, 0}}};
}

class Counter {
 public:
  explicit Counter(Runtime& runtime) : runtime_(runtime), prepared_(runtime, counter_job()) {}

  Launch& launch() { return prepared_.launch(); }

  // Waits, and throws unless `launches` have run since the last call.
  void expect(uint32_t launches) {
    uint32_t count = 0;
    runtime_.read(prepared_.memory(0), 0, &count, sizeof count);
    expected_ += launches;
    if (count != expected_) throw std::runtime_error(runtime_.name() + " lost or repeated a launch");
  }

 private:
  Runtime& runtime_;
  Prepared prepared_;
  uint32_t expected_ = 1;
};

void enqueue(Launch& launch, int count) {
  for (int index = 0; index < count; ++index) launch.enqueue();
}

Outcome host_cost(Session& session, const Job& job) {
  // Few enough that a driver's queue does not fill.
  constexpr int count = 250;
  return session.race(
      {Peer::cuda_driver},
      [&](Runtime& side) {
        return [&side, prepared = std::make_shared<Prepared>(side, job)] {
          const double seconds = seconds_of([&] { enqueue(prepared->launch(), count); });
          side.wait();
          return seconds / count;
        };
      },
      15);
}

Outcome occupancy(Session& session) {
  constexpr int count = 100;
  return session.race({Peer::cuda_driver}, [&](Runtime& side) {
    return [prepared = std::make_shared<Prepared>(side, empty_job)] {
      const auto work = [&] {
        for (int index = 0; index < count; ++index) {
          if (prepared->launch().suggest_block_size() == 0) throw std::runtime_error("the suggested block is empty");
        }
      };
      return seconds_of(work) / count;
    };
  });
}

Outcome launch_and_read(Session& session) {
  return session.race({Peer::cuda_driver}, [&](Runtime& side) {
    return [counter = std::make_shared<Counter>(side)] {
      return seconds_of([&] {
        counter->launch().enqueue();
        counter->expect(1);
      });
    };
  });
}

double time_chain(Runtime& side, const Action& start) {
  return seconds_of([&] {
    start();
    side.wait();
  });
}

Contender chain(Runtime& side, const std::string& name, bool as_graph) {
  constexpr int count = 1000;
  const auto counter = std::make_shared<Counter>(side);
  const Action start = as_graph ? counter->launch().record(count) : [counter] { enqueue(counter->launch(), count); };
  return {name, [=, &side] {
            const double seconds = time_chain(side, start);
            counter->expect(count);
            return seconds / count;
          }};
}

Outcome replay(Session& session) {
  std::vector<Contender> contenders;
  for (Runtime* side : session.sides({Peer::cuda_driver})) {
    contenders.push_back(chain(*side, side->name(), true));
    contenders.push_back(chain(*side, side->name() + ", no graph", false));
  }
  return session.race(contenders);
}

// The same for an everyday kernel, beside a graph of NVIDIA's own code.
Outcome replay_saxpy(Session& session) {
  static constexpr int count = 1000;
  const Job job = saxpy_job(16384);
  return session.race({Peer::nvrtc}, [&](Runtime& side) {
    const auto prepared = std::make_shared<Prepared>(side, job);
    return [prepared, start = prepared->launch().record(count), &side] { return time_chain(side, start) / count; };
  });
}

struct Lane {
  explicit Lane(Runtime& side) : queue(side.with_another_queue()), counter(*queue) {}
  std::unique_ptr<Runtime> queue;
  Counter counter;
};

double time_lanes(const std::vector<std::shared_ptr<Lane>>& lanes, int count) {
  std::barrier start(std::ssize(lanes) + 1);
  std::vector<std::future<void>> threads;
  for (const auto& lane : lanes) {
    threads.push_back(std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      lane->queue->enter_thread();
      enqueue(lane->counter.launch(), count);
      lane->queue->wait();
    }));
  }
  const double seconds = seconds_of([&] {
    start.arrive_and_wait();
    for (auto& thread : threads) thread.get();
  });
  for (const auto& lane : lanes) lane->counter.expect(count);
  return seconds / count / static_cast<double>(lanes.size());
}

Outcome eight_threads(Session& session) {
  const int count = session.quick() ? 10 : 1000;
  return session.race(
      {Peer::cuda_driver},
      [&](Runtime& side) {
        std::vector<std::shared_ptr<Lane>> lanes(8);
        for (auto& lane : lanes) lane = std::make_shared<Lane>(side);
        return [lanes, count] { return time_lanes(lanes, count); };
      },
      9);
}

}  // namespace

void add_launch_rows(std::vector<Row>& rows) {
  rows.push_back({"kernel/launch", [](Session& session) { return host_cost(session, empty_job); }});
  rows.push_back({"kernel/occupancy", occupancy});
  rows.push_back({"launch/four_arguments", [](Session& session) { return host_cost(session, saxpy_job(256)); }});
  rows.push_back({"launch/and_wait", [](Session& session) {
                    return race(session, {Peer::cuda_driver, Peer::vulkan_driver}, empty_job, 1);
                  }});
  rows.push_back({"launch/and_read", launch_and_read});
  rows.push_back({"launch/graph_of_1000", replay});
  rows.push_back({"launch/graph_of_1000_saxpy", replay_saxpy});
  rows.push_back({"launch/eight_threads", eight_threads});
}

}  // namespace pk::bench

#include "backends/cpu/queue.hpp"

#include "backends/common/host_calls.hpp"
#include "backends/cpu/module.hpp"
#include "backends/cpu/scheduler.hpp"

namespace pk::cpu {
namespace {

struct Event final : plugin::Event {
  explicit Event(bool timed) : timed(timed) {}

  bool reached() override { return Scheduler::instance().poll(point); }
  void wait() override { Scheduler::instance().wait(point); }
  double seconds_since(plugin::Event& start) override {
    return std::chrono::duration<double>(time - static_cast<Event&>(start).time).count();
  }

  bool timed;
  Point point;
  support::Clock::time_point time;
};

class Queue final : public plugin::Queue {
 public:
  ~Queue() override {
    scheduler_.close_stream(stream_);
    if (gate_ != nullptr) scheduler_.close_stream(*gate_);
  }

  void launch(const pk_plugin_launch& launch) override {
    const auto& [x, y, z] = launch.grid;
    const Kernel& kernel = plugin::kernel_of<Kernel>(launch);
    const Launch action{
        kernel.code(), {{x, y, z}, {launch.block[0], launch.block[1], launch.block[2]}}, kernel.waits()};
    scheduler_.submit(stream_, action, uint64_t{x} * y * z, {}, launch.arguments, launch.argument_size);
  }

  void copy(const pk_plugin_copy& copy) override { in_pieces(copy, copy_pieces); }
  void fill(const pk_plugin_fill& fill) override { in_pieces(fill, fill_pieces); }
  bool idle() override { return scheduler_.poll(end()); }

  void copy_rows(const pk_plugin_rows& rows) override {
    const auto& [destination, source, width] = rows.first;
    in_pieces(Rows{static_cast<std::byte*>(destination.host), static_cast<const std::byte*>(source.host),
                   rows.destination_pitch, rows.source_pitch, width, width * rows.count},
              row_pieces);
  }

  // A worker must not run it, since it may block while other queues need every worker.
  void call(pk_host_function function, void* user_data) override {
    if (gate_ == nullptr) gate_ = &scheduler_.open_stream();
    const Point before = end();
    gate_->push({}, 0, {}, nullptr, 0);
    const auto open_gate = [gate = gate_] { Scheduler::instance().open_gate(*gate); };
    try {
      scheduler_.submit(stream_, std::monostate{}, 1, {gate_, gate_->submitted()});
      calls_.add({[before] { Scheduler::instance().wait(before); }, function, user_data, open_gate});
    } catch (...) {
      open_gate();
      throw;
    }
  }

  void record(plugin::Event& base) override {
    auto& event = static_cast<Event&>(base);
    if (event.timed && scheduler_.reached(end())) {
      event.time = support::Clock::now();
    } else if (event.timed) {
      scheduler_.submit(stream_, Timestamp{&event.time}, 1);
    }
    event.point = end();
  }

  void wait_for(plugin::Event& event) override {
    const Point point = static_cast<Event&>(event).point;
    if (!scheduler_.reached(point)) scheduler_.submit(stream_, std::monostate{}, 1, point);
  }

 private:
  Point end() const { return {&stream_, stream_.submitted()}; }

  template <class Job>
  void in_pieces(const Job& job, void (*run)(const Job&, uint64_t, uint64_t)) {
    const uint64_t pieces = (job.size + piece_size - 1) / piece_size;
    // Handing one piece to another thread takes longer than doing it.
    if (pieces == 1 && scheduler_.reached(end())) {
      run(job, 0, 1);
    } else {
      scheduler_.submit(stream_, job, pieces);
    }
  }

  Scheduler& scheduler_ = Scheduler::instance();
  Stream& stream_ = scheduler_.open_stream();
  Stream* gate_ = nullptr;  // has a command for each host function, which ends when that returns
  plugin::HostCalls calls_;
};

}  // namespace

std::unique_ptr<plugin::Queue> make_queue() { return std::make_unique<Queue>(); }
std::unique_ptr<plugin::Event> make_event(bool timed) { return std::make_unique<Event>(timed); }

}  // namespace pk::cpu

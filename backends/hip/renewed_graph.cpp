// Each update of a graph takes new argument memory, which AMD's runtime frees only with the graph.
// So a graph that has had many updates is built anew.
#include <deque>
#include <set>
#include <utility>

#include "common/stored_step.hpp"
#include "stream_driver/graph.hpp"
#include "stream_driver/queue.hpp"

namespace pk::stream_driver {
namespace {

class RenewedGraph final : public plugin::Graph {
 public:
  RenewedGraph(const Context& context, std::span<const pk_plugin_step> steps)
      : context_(context), steps_(steps.begin(), steps.end()), current_(build()) {}

  // Only a launch knows the queue on which earlier replays may still run.
  void update(uint32_t step, const pk_plugin_launch& launch) override {
    steps_[step].set(launch);
    changed_steps_.insert(step);
  }

  void launch(plugin::Queue& queue) override {
    while (!retired_.empty() && retired_.front().unused->reached()) retired_.pop_front();
    if (updates_ + changed_steps_.size() > most_updates()) renew(queue);
    for (const uint32_t step : changed_steps_) {
      ++updates_;
      current_->update(step, *steps_[step].get().launch);
    }
    changed_steps_.clear();
    current_->launch(queue);
  }

 private:
  // A replay reads its arguments from its graph's memory.
  struct Retired {
    std::unique_ptr<plugin::Graph> graph;
    std::unique_ptr<Event> unused;
  };

  // An update costs about 6 KiB. The limit grows with the steps, so that building stays a small share of the time.
  size_t most_updates() const { return 256 + 4 * steps_.size(); }

  std::unique_ptr<plugin::Graph> build() {
    std::vector<pk_plugin_step> steps(steps_.size());
    std::ranges::transform(steps_, steps.begin(), &plugin::StoredStep::get);
    return std::make_unique<stream_driver::Graph>(context_, steps);
  }

  void renew(plugin::Queue& queue) {
    // A caller that is far ahead of the device would otherwise pile up old graphs.
    constexpr size_t most_retired = 4;
    if (retired_.size() == most_retired) {
      retired_.front().unused->wait();
      retired_.pop_front();
    }
    auto unused = std::make_unique<Event>(context_, false);
    queue.record(*unused);
    retired_.push_back({std::exchange(current_, build()), std::move(unused)});
    updates_ = 0;
    changed_steps_.clear();
  }

  const Context& context_;
  std::vector<plugin::StoredStep> steps_;
  std::set<uint32_t> changed_steps_;
  size_t updates_ = 0;
  std::unique_ptr<plugin::Graph> current_;
  std::deque<Retired> retired_;
};

}  // namespace

std::unique_ptr<plugin::Graph> make_graph(const Context& context, std::span<const pk_plugin_step> steps) {
  return std::make_unique<RenewedGraph>(context, steps);
}

}  // namespace pk::stream_driver

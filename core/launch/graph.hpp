// Work that is recorded once and replayed: by the plugin where it can, else step by step.
//
// A plugin's graph holds no host functions, row copies or cooperative launches. Those are enqueued directly, between
// the segments that they cut the graph into.
#pragma once

#include <list>

#include "core/launch/launch.hpp"
#include "core/queue/box_steps.hpp"

namespace pk::core {

class Graph {
 public:
  using Handle = pk_graph;
  static constexpr Kind handle_kind = Kind::graph;

  explicit Graph(PooledDevice& device) : device_(device) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  Device& device() const { return device_; }

  uint32_t add_launch(std::shared_ptr<Kernel> kernel, const pk_launch_config* config, std::span<const pk_arg> args);
  void add_call(HostCall call) { append({.call = call}); }

  // A copy or fill, which uses `buffers`.
  template <class Plan>
  void add(Plan plan, std::initializer_list<std::shared_ptr<void>> buffers) {
    Step step{.buffers = buffers, .accesses = {plan.accesses().begin(), plan.accesses().end()}};
    plan.emit([&](const MemoryStep& part) { step.memory_steps.push_back(part); });
    if constexpr (requires { plan.scratch; }) step.scratch = std::move(plan.scratch);
    append(std::move(step));
  }

  void set_args(uint32_t position, std::span<const pk_arg> args);
  void launch(Queue& queue);

 private:
  // One call of the user's: a launch, a host function, or the plugin's steps for a copy or fill.
  struct Step {
    bool launches() const { return kernel != nullptr && !is_empty(launch); }
    bool is_direct() const;
    uint32_t command_count() const { return launches() || call ? 1 : static_cast<uint32_t>(memory_steps.size()); }
    void enqueue_on(Submission& submission);
    void take(PackedArguments& packed, std::span<const pk_arg> args);

    std::shared_ptr<Kernel> kernel;
    pk_plugin_launch launch{};
    std::vector<std::byte> arguments;
    std::vector<pk_plugin_parameter> layout;
    std::vector<MemoryStep> memory_steps;
    std::optional<HostCall> call;
    Pool::Lease scratch;
    std::vector<std::shared_ptr<void>> buffers;
    std::vector<Access> accesses;
    std::vector<detail::Extent> extents;  // only of a kernel that is debugged
    uint32_t segment = 0;
    uint32_t native_position = 0;  // in the segment
  };

  // The plugin's graph for one queue, whose own printf buffer it names.
  struct Instance {
    Point last_replay;
    std::vector<pk_plugin_graph> natives;        // of each segment; null for an empty one
    std::shared_ptr<FaultRecords> fault_record;  // which all replays share, until one has faulted
    MessageAddresses messages;
    std::vector<bool> is_stale;
    std::vector<uint32_t> stale;  // the steps whose arguments it must be given
    void mark_stale(uint32_t position);
  };

  uint32_t append(Step step);
  void summarize();
  void retire_instances();
  void replay_and_wait(Queue& queue);
  void replay_by_steps(Queue& queue);
  void replay_natively(Queue& queue);
  void instantiate(Instance& instance, Submission& submission);

  PooledDevice& device_;
  std::mutex mutex_;
  std::deque<Step> steps_;
  std::vector<uint32_t> direct_steps_;  // each ends a segment
  uint32_t last_segment_size_ = 0;
  uint64_t command_count_ = 0;
  std::list<Instance> instances_;

  // Of all the steps together.
  bool is_summarized_ = true;
  bool needs_waits_ = false;  // for a kernel that is debugged, or a host function that the plugin can't run
  std::vector<Access> accesses_;
  MessageNeeds needs_;
  std::vector<SharedImage> images_;
  std::vector<uint32_t> seeded_;
  std::vector<uint32_t> reporting_;
};

}  // namespace pk::core

// A graph is one command buffer that is submitted again and again. New arguments need a new
// recording, since push constants are part of it and earlier replays may still be running.
#pragma once

#include "common/stored_step.hpp"
#include "queue.hpp"

namespace pk::vulkan {

// Under a job limit the steps go through the queue, which cuts them into jobs.
class ReplayedGraph : public plugin::Graph {
 public:
  explicit ReplayedGraph(std::span<const pk_plugin_step> steps) : steps_(steps.begin(), steps.end()) {}

  void update(uint32_t step, const pk_plugin_launch& launch) override { steps_.at(step).set(launch); }
  void launch(plugin::Queue& queue) override;

 private:
  std::vector<plugin::StoredStep> steps_;
};

class Graph : public plugin::Graph {
 public:
  Graph(const Context& context, Transfers& transfers, std::span<const pk_plugin_step> steps);

  void update(uint32_t step, const pk_plugin_launch& launch) override;
  void launch(plugin::Queue& queue) override;

 private:
  struct Recording {
    Owned<VkCommandPool> pool;
    VkCommandBuffer buffer = nullptr;
    std::optional<Memory> arguments;
  };

  std::shared_ptr<Recording> record();

  const Context& context_;
  std::vector<Command> commands_;
  std::vector<size_t> first_commands_;         // of each step
  std::map<size_t, size_t> argument_offsets_;  // of the commands that take theirs indirectly
  std::vector<std::byte> arguments_;
  std::vector<std::shared_ptr<Recording>> recordings_;  // streams share them while they run
  std::shared_ptr<Recording> current_;
};

}  // namespace pk::vulkan

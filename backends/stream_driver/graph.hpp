// A graph of the driver's in which each node follows the one before.
#pragma once

#include <vector>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

// Nodes are added one by one. Capturing a stream would be shorter, but a wait for the whole device
// by any other thread of the process fails while a capture is open.
class Graph final : public plugin::Graph {
 public:
  Graph(const Context& context, std::span<const pk_plugin_step> steps);

  void update(uint32_t step, const pk_plugin_launch& launch) override;
  void launch(plugin::Queue& queue) override;

 private:
  Owned<GraphHandle, &Table::graph_destroy> graph_;
  Owned<GraphInstance, &Table::instance_destroy> instance_;
  std::vector<Node> last_nodes_;  // of each step
};

}  // namespace pk::stream_driver

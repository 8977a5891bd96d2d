#include "stream_driver/graph.hpp"

#include "stream_driver/module.hpp"
#include "stream_driver/queue.hpp"
#include "stream_driver/wrapping.hpp"

namespace pk::stream_driver {
namespace {

// Copy and fill nodes describe rows, and a row's pitch is limited to 31 bits.
constexpr uint64_t longest_row = uint64_t{1} << 30;

}  // namespace

Graph::Graph(const Context& context, std::span<const pk_plugin_step> steps) : graph_(context), instance_(context) {
  const Current current(context);
  driver->graph_create(graph_.output(), 0);
  Node last = nullptr;
  const auto after = [&] { return last == nullptr ? std::span<const Node>() : std::span<const Node>(&last, 1); };
  for (const pk_plugin_step& step : steps) {
    if (step.launch != nullptr) {
      last = add_kernel_node(graph_.get(), after(), DriverLaunch(*step.launch).call());
    } else if (step.copy != nullptr) {
      for_each_piece(*step.copy, longest_row,
                     [&](const pk_plugin_copy& piece) { last = add_copy_node(context, graph_.get(), after(), piece); });
    } else {
      for_each_piece(*step.fill, longest_row,
                     [&](const pk_plugin_fill& piece) { last = add_fill_node(context, graph_.get(), after(), piece); });
    }
    last_nodes_.push_back(last);
  }
  driver->graph_instantiate(instance_.output(), graph_.get(), 0);
}

void Graph::update(uint32_t step, const pk_plugin_launch& launch) {
  DriverLaunch prepared(launch);
  const KernelNode description = describe_kernel_node(prepared.call());
  const Current current(graph_.context());
  driver->instance_set_kernel(instance_.get(), last_nodes_[step], &description);
}

void Graph::launch(plugin::Queue& queue) {
  const Current current(graph_.context());
  driver->instance_launch(instance_.get(), static_cast<Queue&>(queue).handle());
}

}  // namespace pk::stream_driver

// Graphs, which are replayed node by node.
#include <algorithm>
#include <deque>
#include <vector>

#include "rig.hpp"

using namespace pk::hip_rig;

namespace {

struct Node : Object {
  Command command;
  void* function = nullptr;  // of a kernel node
};

struct Graph : Object {
  std::deque<Node> nodes;
};

struct Instance : Object {
  std::vector<std::pair<const Node*, Command>> steps;
  size_t updates = 0;
};

Node& add_node(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, Command command) {
  auto& nodes = use<Graph>(graph).nodes;
  require(nodes.empty() ? count == 0 : count == 1 && &use<Node>(*after) == &nodes.back(),
          "a node must follow the one before, or they run in any order");
  nodes.emplace_back().command = std::move(command);
  *node = handle_of<hipGraphNode_t>(&nodes.back());
  return nodes.back();
}

}  // namespace

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    *graph = handle_of<hipGraph_t>(new Graph);
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return call([&] { delete &use<Graph>(graph); });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* launch) {
  return call([&] { add_node(node, graph, after, count, launch_command(*launch)).function = launch->func; });
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                   void* destination, const void* source, size_t size, hipMemcpyKind kind) {
  return call([&] { add_node(node, graph, after, count, copy_command(destination, source, size, kind)); });
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipMemsetParams* fill) {
  return call([&] {
    require(fill->height == 1, "the stand-in knows only fills of one row");
    add_node(node, graph, after, count, fill_command(fill->dst, fill->value, fill->elementSize, fill->width));
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    auto created = std::make_unique<Instance>();
    for (const Node& node : use<Graph>(graph).nodes) created->steps.emplace_back(&node, node.command);
    *instance = handle_of<hipGraphExec_t>(created.release());
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
  return call([&] { delete &use<Instance>(instance); });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                           const hipKernelNodeParams* launch) {
  return call([&] {
    auto& steps = use<Instance>(instance).steps;
    const auto step = std::ranges::find(steps, &use<Node>(node), &std::pair<const Node*, Command>::first);
    require(step != steps.end() && step->first->function == launch->func, "the node must be the same kernel's");
    // One was seen to exhaust a nearly full GPU after about 4,000.
    require(++use<Instance>(instance).updates <= 1000 + 4 * steps.size(),
            "an instance must not be updated for ever, since each update takes memory until it is destroyed");
    step->second = launch_command(*launch);
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  return call([&] {
    for (const auto& step : use<Instance>(instance).steps) enqueue(stream, step.second);
  });
}

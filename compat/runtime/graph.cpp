#include "compat/runtime/graph.hpp"

#include <algorithm>
#include <cstring>

namespace pk::cudart {
namespace {

using Graphs = Registry<cudaGraph_t, Graph, cudaErrorInvalidValue>;
using Nodes = Registry<cudaGraphNode_t, Node, cudaErrorInvalidValue>;

void destroy_node(const Node& node) {
  if (const auto* child = std::get_if<Child>(&node.operation)) child->graph->destroy();
  if (const auto* conditional = std::get_if<Conditional>(&node.operation)) {
    for (cudaGraph_t body : conditional->bodies) find_graph(body)->destroy();
  }
  the<Nodes>().remove(node.handle);
}

}  // namespace

std::shared_ptr<Graph> Graph::create() {
  auto graph = std::make_shared<Graph>();
  graph->handle = the<Graphs>().add(graph);
  return graph;
}

std::shared_ptr<Graph> Graph::clone() const {
  const auto is_conditional = [](const Node* node) { return std::holds_alternative<Conditional>(node->operation); };
  require(conditions.empty() && std::ranges::none_of(nodes, is_conditional), "a graph with conditions can't be copied",
          cudaErrorNotSupported);
  std::shared_ptr<Graph> copy = create();
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : nodes) {
    twins[node] = &copy->add(node->operation, {});
    twins[node]->original = node->handle;
  }
  for (const Node* node : nodes) {
    for (const Node* dependency : node->dependencies) twins[node]->dependencies.push_back(twins[dependency]);
  }
  return copy;
}

void Graph::destroy() {
  for (const Node* node : nodes) destroy_node(*node);
  nodes.clear();
  the<Graphs>().remove(handle);
}

Node& Graph::add(Operation operation, std::span<const cudaGraphNode_t> dependencies) {
  std::vector<Node*> earlier;
  for (cudaGraphNode_t dependency : dependencies) {
    Node* node = &own_node(dependency);
    require(std::ranges::count(earlier, node) == 0, "a dependency is given twice");
    earlier.push_back(node);
  }
  if (auto* child = std::get_if<Child>(&operation)) {
    child->graph = child->graph->clone();
    child->graph->is_owned = true;
  }
  if (auto* conditional = std::get_if<Conditional>(&operation)) {
    for (cudaGraph_t& handle : conditional->bodies) {
      const std::shared_ptr<Graph> body = create();
      body->is_owned = true;
      handle = body->handle;
    }
  }
  const auto node =
      std::make_shared<Node>(Node{*this, new_handle<cudaGraphNode_t>(), std::move(operation), std::move(earlier)});
  the<Nodes>().add(node, node->handle);
  return *nodes.emplace_back(node.get());
}

void Graph::remove(Node& node) {
  std::erase(nodes, &node);
  for (Node* other : nodes) std::erase(other->dependencies, &node);
  destroy_node(node);
}

Node& Graph::own_node(cudaGraphNode_t node) const {
  Node& found = find_node(node);
  require(&found.graph == this, "the node is of another graph");
  return found;
}

// Depth first with a stack of its own, since a captured chain may be a million nodes long.
std::vector<const Node*> Graph::sorted() const {
  enum class State { unseen, open, placed };
  std::unordered_map<const Node*, State> states;
  std::vector<const Node*> order;
  std::vector<const Node*> stack(nodes.rbegin(), nodes.rend());
  while (!stack.empty()) {
    const Node* node = stack.back();
    State& state = states[node];
    if (state == State::unseen) {
      state = State::open;
      for (const Node* dependency : node->dependencies) {
        require(states[dependency] != State::open, "the graph has a cycle");
        stack.push_back(dependency);
      }
      continue;
    }
    if (state == State::open) order.push_back(node);
    state = State::placed;
    stack.pop_back();
  }
  return order;
}

std::shared_ptr<Graph> find_graph(cudaGraph_t handle) { return the<Graphs>().get(handle); }
Node& find_node(cudaGraphNode_t handle) { return *the<Nodes>().get(handle); }

void require_plain_edges(const cudaGraphEdgeData* edges, size_t count) {
  constexpr cudaGraphEdgeData plain{};
  for (size_t index = 0; edges != nullptr && index < count; ++index) {
    require(std::memcmp(&edges[index], &plain, sizeof plain) == 0, "edges with data are not supported",
            cudaErrorNotSupported);
  }
}

}  // namespace pk::cudart

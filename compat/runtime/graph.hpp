// Graphs as programs build them. As in CUDA, only one thread at a time may use a graph.
#pragma once

#include <span>

#include "compat/runtime/operation.hpp"

namespace pk::cudart {

struct Node {
  Graph& graph;
  cudaGraphNode_t handle;
  Operation operation;
  std::vector<Node*> dependencies;
  cudaGraphNode_t original = nullptr;  // of which it is a clone
};

struct Graph {
  // It lives, with its nodes and its child graphs, until `destroy`.
  static std::shared_ptr<Graph> create();
  std::shared_ptr<Graph> clone() const;
  void destroy();

  // The node gets graphs of its own: a copy of a child, or empty bodies.
  Node& add(Operation operation, std::span<const cudaGraphNode_t> dependencies);
  void remove(Node& node);

  // Fails for another graph's node.
  Node& own_node(cudaGraphNode_t node) const;

  // Each node comes after its dependencies, and otherwise in the order of creation. Fails for a cycle.
  std::vector<const Node*> sorted() const;

  cudaGraph_t handle = nullptr;
  std::vector<Node*> nodes;
  std::vector<AllocationRef> conditions;
  std::vector<Fill> defaults;  // of conditions, for the start of each launch

  // Either keeps the program from destroying it.
  bool is_owned = false;  // by a node
  int capture_count = 0;
};

std::shared_ptr<Graph> find_graph(cudaGraph_t handle);
Node& find_node(cudaGraphNode_t handle);

void require_plain_edges(const cudaGraphEdgeData* edges, size_t count);

template <class Kind>
Kind& operation_as(Operation& operation) {
  require(std::holds_alternative<Kind>(operation), "the node is of another type");
  return std::get<Kind>(operation);
}

}  // namespace pk::cudart

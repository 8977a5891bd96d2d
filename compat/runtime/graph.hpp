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

  Node& add(Operation operation, std::span<const cudaGraphNode_t> dependencies);
  void remove(Node& node);

  // Fails for another graph's node.
  Node& own_node(cudaGraphNode_t node) const;

  // Each node comes after its dependencies, and otherwise in the order of creation. Fails for a cycle.
  std::vector<const Node*> sorted() const;

  cudaGraph_t handle = nullptr;
  std::vector<Node*> nodes;

  // By a parent graph or by a capture, so that the program may not destroy it.
  bool is_owned = false;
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

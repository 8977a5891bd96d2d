// The calls that build and inspect graphs.
#include <algorithm>

#include "compat/runtime/graph.hpp"
#include "compat/runtime/memory_pool.hpp"

using namespace pk::cudart;

namespace {

// `make` gives the operation.
template <class Make>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies, size_t count,
                     Make make) {
  return api([&] {
    cudaGraphNode_t& result = required(node);
    result = find_graph(graph)->add(make(), required_array(dependencies, count)).handle;
  });
}

template <class Kind>
Kind& operation_of(cudaGraphNode_t node) {
  return operation_as<Kind>(find_node(node).operation);
}

// Without `output`, this only counts. Entries that are left over become null.
void list(const std::vector<Node*>& nodes, cudaGraphNode_t* output, cudaGraphEdgeData* edges, size_t* count) {
  const size_t capacity = output != nullptr ? required(count) : 0;
  for (size_t index = 0; index < capacity; ++index) {
    output[index] = index < nodes.size() ? nodes[index]->handle : nullptr;
    if (edges != nullptr) edges[index] = {};
  }
  required(count) = output != nullptr ? std::min(capacity, nodes.size()) : nodes.size();
}

template <class Predicate>
std::vector<Node*> nodes_where(const Graph& graph, Predicate predicate) {
  std::vector<Node*> nodes;
  std::ranges::copy_if(graph.nodes, std::back_inserter(nodes), predicate);
  return nodes;
}

Conditional conditional_for(const cudaConditionalNodeParams& given) {
  const Located found = locate(as_pointer(given.handle), Side::device, current_device());
  require(found.is_start() && found.allocation->origin == Allocation::Origin::graph &&
              found.allocation->size == sizeof(unsigned),
          "the handle is not a condition's");
  const bool fits = (given.type == cudaGraphCondTypeIf && given.size <= 2) ||
                    (given.type == cudaGraphCondTypeWhile && given.size == 1) || given.type == cudaGraphCondTypeSwitch;
  require(given.size != 0 && fits, "the node can't have that many bodies");
  return {found.allocation, given.type, std::vector<cudaGraph_t>(given.size)};
}

cudaError_t set_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                      const cudaGraphEdgeData* edges, size_t count, bool are_wanted) {
  return api([&] {
    const std::shared_ptr<Graph> found = find_graph(graph);
    require_plain_edges(edges, count);
    for (size_t index = 0; index < count; ++index) {
      Node* earlier = &found->own_node(required_array(from, count)[index]);
      Node* later = &found->own_node(required_array(to, count)[index]);
      const bool exists = std::ranges::count(later->dependencies, earlier) != 0;
      require(earlier != later, "a node can't depend on itself");
      require(exists != are_wanted, exists ? "the edge exists already" : "there is no such edge");
      if (are_wanted) {
        later->dependencies.push_back(earlier);
      } else {
        std::erase(later->dependencies, earlier);
      }
    }
  });
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api([&] {
    cudaGraph_t& result = required(graph);
    require(flags == 0, "the flags must be 0");
    result = Graph::create()->handle;
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api([&] {
    cudaGraph_t& result = required(clone);
    result = find_graph(graph)->clone()->handle;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&] {
    const std::shared_ptr<Graph> found = find_graph(graph);
    require(!found->is_owned && found->capture_count == 0, "the graph belongs to a node or to a capture");
    found->destroy();
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaKernelNodeParams* launch) {
  return add_node(node, graph, dependencies, count, [&] { return Launch(required(launch), current_device()); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemcpy3DParms* copy) {
  return add_node(node, graph, dependencies, count, [&] { return Copy(required(copy), current_device()); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, void* destination, const void* source, size_t size,
                                     cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = linear_copy(destination, source, size, kind);
  return cudaGraphAddMemcpyNode(node, graph, dependencies, count, &copy);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemsetParams* fill) {
  return add_node(node, graph, dependencies, count, [&] { return Fill(required(fill), current_device()); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                 size_t count, const cudaHostNodeParams* call) {
  return add_node(node, graph, dependencies, count, [&] { return Call(required(call)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                       size_t count, cudaGraph_t child) {
  return add_node(node, graph, dependencies, count, [&] { return Child{find_graph(child)}; });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  return add_node(node, graph, dependencies, count, [] { return Nothing{}; });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, cudaEvent_t event) {
  return add_node(node, graph, dependencies, count, [&] { return RecordEvent{the<Events>().get(event)}; });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                      size_t count, cudaEvent_t event) {
  return add_node(node, graph, dependencies, count, [&] { return WaitForEvent{the<Events>().get(event)}; });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, cudaMemAllocNodeParams* allocation) {
  return add_node(node, graph, dependencies, count, [&] {
    const cudaMemLocation location = required(allocation).poolProps.location;
    require(location.type == cudaMemLocationTypeDevice && allocation->bytesize != 0,
            "a node needs a device and a size");
    require(allocation->accessDescCount == 0, "other devices can't be given access", cudaErrorNotSupported);
    const AllocationRef memory = allocate_for_graph(device_at(location.id), allocation->bytesize);
    allocation->dptr = as_pointer(memory->address);
    return Allocate{memory};
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, void* pointer) {
  return add_node(node, graph, dependencies, count, [&] {
    const Located found = locate(pointer, Side::device, current_device());
    require(found.is_start() && found.allocation->origin == Allocation::Origin::graph,
            "the pointer is not the start of a graph's allocation");
    return Free{found.allocation};
  });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
  return api([&] {
    require_plain_edges(edges, count);
    cudaGraphNodeParams& given = required(parameters);
    const auto add = [&](auto function, auto... details) {
      return function(node, graph, dependencies, count, details...);
    };
    switch (given.type) {
      case cudaGraphNodeTypeKernel:
        return add(cudaGraphAddKernelNode, &given.kernel);
      case cudaGraphNodeTypeMemcpy:
        return add(cudaGraphAddMemcpyNode, &given.memcpy.copyParams);
      case cudaGraphNodeTypeMemset:
        return add(cudaGraphAddMemsetNode, &given.memset);
      case cudaGraphNodeTypeHost:
        return add(cudaGraphAddHostNode, &given.host);
      case cudaGraphNodeTypeGraph:
        return add(cudaGraphAddChildGraphNode, given.graph.graph);
      case cudaGraphNodeTypeEmpty:
        return add(cudaGraphAddEmptyNode);
      case cudaGraphNodeTypeWaitEvent:
        return add(cudaGraphAddEventWaitNode, given.eventWait.event);
      case cudaGraphNodeTypeEventRecord:
        return add(cudaGraphAddEventRecordNode, given.eventRecord.event);
      case cudaGraphNodeTypeMemAlloc:
        return add(cudaGraphAddMemAllocNode, &given.alloc);
      case cudaGraphNodeTypeMemFree:
        return add(cudaGraphAddMemFreeNode, given.free.dptr);
      case cudaGraphNodeTypeConditional: {
        const cudaError_t error =
            add_node(node, graph, dependencies, count, [&] { return conditional_for(given.conditional); });
        if (error == cudaSuccess) given.conditional.phGraph_out = operation_of<Conditional>(*node).bodies.data();
        return error;
      }
    }
    fail(cudaErrorInvalidValue, "there is no such type of node");
  });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* condition, cudaGraph_t graph,
                                             unsigned default_value, unsigned flags) {
  return api([&] {
    cudaGraphConditionalHandle& result = required(condition);
    require(flags <= cudaGraphCondAssignDefault, "there is no such flag");
    const std::shared_ptr<Graph> found = find_graph(graph);
    Device& device = current_device();
    result = found->conditions.emplace_back(allocate_for_graph(device, sizeof(unsigned)))->address;
    const cudaMemsetParams fill{as_pointer(result), sizeof(unsigned), default_value, sizeof(unsigned), 1, 1};
    if (flags != 0) found->defaults.emplace_back(fill, device);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api([&] {
    Node& found = find_node(node);
    found.graph.remove(found);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return set_edges(graph, from, to, edges, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edges, size_t count) {
  return set_edges(graph, from, to, edges, count, false);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api([&] { list(find_graph(graph)->nodes, nodes, nullptr, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api([&] {
    list(nodes_where(*find_graph(graph), [](const Node* node) { return node->dependencies.empty(); }), nodes, nullptr,
         count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return api([&] {
    require((from == nullptr) == (to == nullptr), "only one of `from` and `to` is null");
    std::vector<Node*> earlier;
    std::vector<Node*> later;
    for (Node* node : find_graph(graph)->nodes) {
      earlier.insert(earlier.end(), node->dependencies.begin(), node->dependencies.end());
      later.resize(earlier.size(), node);
    }
    size_t capacity = required(count);
    list(earlier, from, edges, &capacity);
    list(later, to, nullptr, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return api([&] { list(find_node(node).dependencies, nodes, edges, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return api([&] {
    Node& found = find_node(node);
    const auto depends = [&](const Node* other) { return std::ranges::count(other->dependencies, &found) != 0; };
    list(nodes_where(found.graph, depends), nodes, edges, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api([&] { required(type) = type_of(find_node(node).operation); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  return api([&] {
    const auto twins = nodes_where(*find_graph(clone), [&](const Node* each) { return each->original == original; });
    require(original != nullptr && !twins.empty(), "the graph has no clone of that node");
    required(node) = twins.front()->handle;
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return api([&] { required(child) = operation_of<Child>(node).graph->handle; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return api([&] { required(launch) = operation_of<Launch>(node).describe(); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return api([&] {
    Launch changed(required(launch), current_device());
    changed.keep_attributes_of(operation_of<Launch>(node));
    operation_of<Launch>(node) = std::move(changed);
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue* value) {
  return api([&] {
    require(id == cudaLaunchAttributeCooperative, "the node attribute is not supported", cudaErrorNotSupported);
    required(value).cooperative = is_cooperative(operation_of<Launch>(node).config);
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue* value) {
  return api([&] {
    require(id == cudaLaunchAttributeCooperative, "the node attribute is not supported", cudaErrorNotSupported);
    Launch& work = operation_of<Launch>(node);
    set_cooperative(*work.kernel, work.config, required(value).cooperative != 0);
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return api([&] { required(copy) = operation_of<Copy>(node).given; });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return api([&] { operation_of<Copy>(node) = Copy(required(copy), current_device()); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* destination, const void* source, size_t size,
                                           cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = linear_copy(destination, source, size, kind);
  return cudaGraphMemcpyNodeSetParams(node, &copy);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return api([&] { required(fill) = operation_of<Fill>(node).given; });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return api([&] { operation_of<Fill>(node) = Fill(required(fill), current_device()); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call) {
  return api([&] { required(call) = operation_of<Call>(node).given; });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return api([&] { operation_of<Call>(node) = Call(required(call)); });
}

// Instantiated graphs. Their nodes run one after another, and each run of nodes that the core's graphs can hold is one.
#include <algorithm>
#include <cstring>
#include <optional>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/graph.hpp"

namespace pk::cudart {
namespace {

class Executable;

struct Step {
  cudaGraphNode_t node;
  Operation operation;
  std::vector<size_t> dependencies;  // the positions of steps
  bool is_enabled = true;
  std::vector<std::shared_ptr<Executable>> bodies;  // of a conditional node

  bool has_work() const {
    return is_enabled && !std::holds_alternative<Nothing>(operation) && !std::holds_alternative<Child>(operation);
  }
};

void flatten(const Graph& graph, std::vector<Step>& steps) {
  std::unordered_map<const Node*, size_t> positions;
  for (const Node* node : graph.sorted()) {
    positions[node] = steps.size();
    Step& step = steps.emplace_back(Step{node->handle, node->operation});
    for (const Node* dependency : node->dependencies) step.dependencies.push_back(positions[dependency]);
    if (const auto* child = std::get_if<Child>(&node->operation)) flatten(*child->graph, steps);
  }
}

void add_defaults(const Graph& graph, std::vector<Step>& steps) {
  for (const Fill& fill : graph.defaults) steps.push_back({new_handle<cudaGraphNode_t>(), fill});
  for (const Node* node : graph.nodes) {
    if (const auto* conditional = std::get_if<Conditional>(&node->operation)) {
      for (cudaGraph_t body : conditional->bodies) add_defaults(*find_graph(body), steps);
    }
  }
}

std::vector<Step> steps_of(cudaGraph_t graph) {
  std::vector<Step> steps;
  add_defaults(*find_graph(graph), steps);
  flatten(*find_graph(graph), steps);
  return steps;
}

class Executable {
 public:
  explicit Executable(std::vector<Step> steps) : steps_(std::move(steps)) {
    for (size_t position = 0; position < steps_.size(); ++position) positions_[steps_[position].node] = position;
    for (Step& step : steps_) {
      const auto* conditional = std::get_if<Conditional>(&step.operation);
      if (conditional == nullptr) continue;
      for (cudaGraph_t body : conditional->bodies) {
        std::vector<Step> inner;
        flatten(*find_graph(body), inner);
        step.bodies.push_back(std::make_shared<Executable>(std::move(inner)));
      }
    }
  }

  void prepare(Device& device) {
    const std::lock_guard lock(mutex_);
    plan(device);
  }

  void launch(const StreamRef& stream) {
    const std::lock_guard lock(mutex_);
    plan(stream->device);
    // A launch comes after the one before, on whichever stream that was.
    if (last_stream_ != nullptr && last_stream_ != stream) {
      stream->wait_for(last_stream_->mark(false), last_stream_->device);
    }
    last_stream_ = stream;
    for (const Batch& batch : batches_) {
      if (batch.graph != nullptr) {
        stream->enqueue([&](pk_queue queue) { return pk_graph_launch(queue, batch.graph.get()); });
        continue;
      }
      const Operation& operation = steps_[batch.first].operation;
      // A stream's copy reads pageable memory at the call, but a node's reads it in its turn.
      const auto* copy = std::get_if<Copy>(&operation);
      if (copy != nullptr && copy->source.is_pageable()) stream->synchronize();
      run(stream, operation);
      if (std::holds_alternative<Conditional>(operation)) branch(stream, steps_[batch.first]);
    }
  }

  template <class Kind>
  void set(cudaGraphNode_t node, Kind operation) {
    const std::lock_guard lock(mutex_);
    const size_t position = position_of(node);
    [[maybe_unused]] const Kind& before = operation_as<Kind>(steps_[position].operation);
    if constexpr (std::is_same_v<Kind, Launch>) operation.keep_attributes_of(before);
    replace(position, std::move(operation));
  }

  cudaGraphExecUpdateResultInfo update(std::vector<Step> steps) {
    const std::lock_guard lock(mutex_);
    if (steps.size() != steps_.size()) return {cudaGraphExecUpdateErrorTopologyChanged};
    for (size_t position = 0; position < steps.size(); ++position) {
      const Step& step = steps[position];
      if (step.dependencies != steps_[position].dependencies)
        return {cudaGraphExecUpdateErrorTopologyChanged, step.node};
      if (type_of(step.operation) != type_of(steps_[position].operation)) {
        return {cudaGraphExecUpdateErrorNodeTypeChanged, step.node};
      }
      if (!steps_[position].bodies.empty()) return {cudaGraphExecUpdateErrorNotSupported, step.node};
    }
    for (size_t position = 0; position < steps.size(); ++position)
      replace(position, std::move(steps[position].operation));
    return {cudaGraphExecUpdateSuccess};
  }

  // Gives the state before.
  bool enable(cudaGraphNode_t node, std::optional<bool> is_enabled) {
    const std::lock_guard lock(mutex_);
    Step& step = steps_[position_of(node)];
    const cudaGraphNodeType type = type_of(step.operation);
    require(type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy || type == cudaGraphNodeTypeMemset,
            "only kernels, copies and fills can be disabled");
    const bool before = step.is_enabled;
    step.is_enabled = is_enabled.value_or(before);
    if (step.is_enabled != before) planned_for_ = nullptr;
    return before;
  }

 private:
  struct Batch {
    Owned<pk_graph> graph;  // or null, for the one step `first`
    size_t first;
    uint32_t size = 0;
  };

  struct Slot {
    pk_graph graph = nullptr;
    uint32_t index = 0;
  };

  // The host reads the condition, and so waits for the work before it.
  static void branch(const StreamRef& stream, const Step& step) {
    const auto& conditional = std::get<Conditional>(step.operation);
    const auto read = [&] {
      unsigned value = 0;
      stream->enqueue([&](pk_queue queue) {
        return pk_buffer_read(queue, conditional.condition->buffer.get(), 0, &value, sizeof value);
      });
      return value;
    };
    if (conditional.type == cudaGraphCondTypeWhile) {
      while (read() != 0) step.bodies.front()->launch(stream);
      return;
    }
    size_t choice = read();
    if (conditional.type == cudaGraphCondTypeIf) choice = choice != 0 ? 0 : 1;
    if (choice < step.bodies.size()) step.bodies[choice]->launch(stream);
  }

  size_t position_of(cudaGraphNode_t node) const {
    const auto found = positions_.find(node);
    require(found != positions_.end(), "the node was not in the graph when that was instantiated");
    return found->second;
  }

  void plan(Device& device) {
    if (planned_for_ == &device) return;
    planned_for_ = nullptr;
    batches_.clear();
    slots_.assign(steps_.size(), {});
    for (size_t position = 0; position < steps_.size(); ++position) {
      const Step& step = steps_[position];
      if (!step.has_work()) continue;
      if (!is_recordable(step.operation, device)) {
        batches_.push_back({nullptr, position});
        continue;
      }
      if (batches_.empty() || batches_.back().graph == nullptr) {
        pk_graph created = nullptr;
        device.check(pk_graph_create(device.handle, &created));
        batches_.push_back({Owned<pk_graph>(created), position});
      }
      Batch& batch = batches_.back();
      record(batch.graph.get(), step.operation, device);
      slots_[position] = {batch.graph.get(), batch.size++};
    }
    planned_for_ = &device;
  }

  // The core's graph takes new arguments in place. For any other change it is recorded again.
  void replace(size_t position, Operation operation) {
    const auto* before = std::get_if<Launch>(&steps_[position].operation);
    const auto* after = std::get_if<Launch>(&operation);
    if (planned_for_ != nullptr && slots_[position].graph != nullptr && after != nullptr &&
        after->kernel == before->kernel && std::memcmp(&after->config, &before->config, sizeof after->config) == 0) {
      const std::vector<pk_arg> args = after->as_args();
      planned_for_->check(pk_graph_set_args(slots_[position].graph, slots_[position].index, args.data(), args.size()));
    } else if (steps_[position].has_work()) {
      planned_for_ = nullptr;
    }
    steps_[position].operation = std::move(operation);
  }

  std::mutex mutex_;
  std::vector<Step> steps_;
  std::unordered_map<cudaGraphNode_t, size_t> positions_;
  StreamRef last_stream_;

  Device* planned_for_ = nullptr;
  std::vector<Batch> batches_;
  std::vector<Slot> slots_;  // by position
};

using Executables = Registry<cudaGraphExec_t, Executable, cudaErrorInvalidValue>;

std::shared_ptr<Executable> find(cudaGraphExec_t handle) { return the<Executables>().get(handle); }

}  // namespace
}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return api([&] {
    required(executable) = nullptr;
    require((flags & ~(cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority)) == 0,
            "there is no such flag");
    const auto made = std::make_shared<Executable>(steps_of(graph));
    made->prepare(current_device());
    *executable = the<Executables>().add(made);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api([&] { find(executable)->prepare(find_stream(stream)->device); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    forbid_capture(*found);
    find(executable)->launch(found);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api([&] { the<Executables>().remove(executable); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  return api([&] {
    required(result) = {cudaGraphExecUpdateError};
    *result = find(executable)->update(steps_of(graph));
    require(result->result == cudaGraphExecUpdateSuccess, "the graph has other nodes or edges, or conditions",
            cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return api([&] { find(executable)->set(node, Launch(required(launch), current_device())); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
  return api([&] { find(executable)->set(node, Copy(required(copy), current_device())); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* destination,
                                               const void* source, size_t size, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = linear_copy(destination, source, size, kind);
  return cudaGraphExecMemcpyNodeSetParams(executable, node, &copy);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return api([&] { find(executable)->set(node, Fill(required(fill), current_device())); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
  return api([&] { find(executable)->set(node, Call(required(call))); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
  return api([&] { find(executable)->enable(node, is_enabled != 0); });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* is_enabled) {
  return api([&] { required(is_enabled) = find(executable)->enable(node, std::nullopt) ? 1 : 0; });
}

#include "compat/runtime/capture.hpp"

#include <pthread.h>

#include <algorithm>
#include <unordered_set>

#include "compat/runtime/graph.hpp"
#include "compat/runtime/nvidia.hpp"

namespace pk::cudart {

struct Capture {
  std::shared_ptr<Graph> graph;
  bool has_made_graph;
  unsigned long long id;
  cudaStreamCaptureMode mode;
  pthread_t thread;
  std::vector<StreamRef> streams;  // the first began it; none are left when it has ended
  bool is_invalid = false;
  std::vector<cudaGraphEdgeData> edges;  // all zeros, for cudaStreamGetCaptureInfo to point to
};

namespace {

struct Captures {
  std::mutex mutex;
  std::vector<std::shared_ptr<Capture>> active;
  unsigned long long last_id = 0;
};

// Spares other calls the lock.
constinit std::atomic<bool> is_any_active{false};
constinit std::atomic<bool> was_any_active{false};

constinit thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

auto lock_captures() { return std::unique_lock(the<Captures>().mutex); }

[[noreturn]] void invalidate(Capture& capture, cudaError_t code) {
  capture.is_invalid = true;
  fail(code, cudaGetErrorString(code));
}

template <class Predicate>
void invalidate_if(cudaError_t code, Predicate is_affected) {
  bool is_any = false;
  for (const std::shared_ptr<Capture>& capture : the<Captures>().active) {
    if (is_affected(*capture)) is_any = capture->is_invalid = true;
  }
  if (is_any) fail(code, cudaGetErrorString(code));
}

bool holds_up(const Capture& capture, const Stream& stream) {
  return stream.kind == Stream::Kind::legacy && std::ranges::any_of(capture.streams, [&](const StreamRef& other) {
           return &other->device == &stream.device && other->kind == Stream::Kind::blocking;
         });
}

// Null if the stream's work is to run.
Capture* capture_of(Stream& stream) {
  invalidate_if(cudaErrorStreamCaptureImplicit, [&](const Capture& capture) { return holds_up(capture, stream); });
  Capture* capture = stream.captured.capture.get();
  if (capture != nullptr && capture->is_invalid) invalidate(*capture, cudaErrorStreamCaptureInvalidated);
  return capture;
}

void append(Stream& stream, Operation operation) {
  auto& [capture, ends] = stream.captured;
  ends = {capture->graph->add(std::move(operation), ends).handle};
}

void add_ends(Stream& stream, std::span<const cudaGraphNode_t> nodes) {
  for (cudaGraphNode_t node : nodes) {
    if (std::ranges::count(stream.captured.ends, node) == 0) stream.captured.ends.push_back(node);
  }
}

// Whether the first stream comes after all that the others have done.
bool is_joined(const Capture& capture) {
  std::unordered_set<const Node*> reached;
  std::vector<const Node*> stack;
  for (cudaGraphNode_t end : capture.streams.front()->captured.ends) stack.push_back(&find_node(end));
  while (!stack.empty()) {
    const Node* node = stack.back();
    stack.pop_back();
    if (reached.insert(node).second) stack.insert(stack.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(capture.streams, [&](const StreamRef& stream) {
    return std::ranges::all_of(stream->captured.ends, [&](auto end) { return reached.contains(&find_node(end)); });
  });
}

void require_mode(cudaStreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed, "there is no such capture mode");
}

// Without `target`, the capture makes a graph.
void begin_capture(const StreamRef& stream, cudaStreamCaptureMode mode, const std::shared_ptr<Graph>& target = nullptr,
                   std::span<const cudaGraphNode_t> ends = {}) {
  require_mode(mode);
  require(stream->kind != Stream::Kind::legacy, "the legacy default stream can't be captured",
          cudaErrorStreamCaptureUnsupported);
  if (const std::string library = linked_nvidia_library(); !library.empty()) {
    fail_aloud(cudaErrorStreamCaptureUnsupported, "a stream capture would miss the work of " + library +
                                                      "; build the graph from nodes, or use the stream");
  }
  const auto lock = lock_captures();
  require(stream->captured.capture == nullptr, "the stream is being captured already", cudaErrorIllegalState);
  Captures& captures = the<Captures>();
  const auto capture = std::make_shared<Capture>(Capture{target != nullptr ? target : Graph::create(),
                                                         target == nullptr,
                                                         ++captures.last_id,
                                                         mode,
                                                         pthread_self(),
                                                         {stream}});
  ++capture->graph->capture_count;
  captures.active.push_back(capture);
  stream->captured = {capture};
  add_ends(*stream, ends);
  is_any_active = was_any_active = true;
}

cudaGraph_t dissolve(const std::shared_ptr<Capture>& capture, bool has_failed) {
  for (const StreamRef& member : capture->streams) member->captured = {};
  capture->streams.clear();
  std::erase(the<Captures>().active, capture);
  is_any_active = !the<Captures>().active.empty();
  const std::shared_ptr<Graph> graph = std::move(capture->graph);
  --graph->capture_count;
  if (has_failed && capture->has_made_graph) graph->destroy();
  return graph->handle;
}

template <class Predicate>
void abandon_if(Predicate is_origin) {
  if (!is_any_active) return;
  const auto lock = lock_captures();
  for (const std::shared_ptr<Capture>& capture : std::vector(the<Captures>().active)) {
    if (is_origin(*capture->streams.front())) dissolve(capture, true);
  }
}

cudaGraph_t end_capture(const StreamRef& stream) {
  const auto lock = lock_captures();
  const std::shared_ptr<Capture> capture = stream->captured.capture;
  require(capture != nullptr, "the stream is not being captured", cudaErrorIllegalState);
  if (capture->streams.front() != stream) invalidate(*capture, cudaErrorStreamCaptureUnmatched);

  cudaError_t problem = cudaSuccess;
  if (capture->mode != cudaStreamCaptureModeRelaxed && pthread_equal(capture->thread, pthread_self()) == 0) {
    problem = cudaErrorStreamCaptureWrongThread;
  } else if (capture->is_invalid) {
    problem = cudaErrorStreamCaptureInvalidated;
  } else if (!is_joined(*capture)) {
    problem = cudaErrorStreamCaptureUnjoined;
  }
  cudaGraph_t graph = dissolve(capture, problem != cudaSuccess);
  require(problem == cudaSuccess, cudaGetErrorString(problem), problem);
  return graph;
}

}  // namespace

bool is_captured(Stream& stream) {
  if (!is_any_active) return false;
  const auto lock = lock_captures();
  return capture_of(stream) != nullptr;
}

void submit(const StreamRef& stream, Operation operation) {
  if (is_any_active) {
    const auto lock = lock_captures();
    if (capture_of(*stream) != nullptr) return append(*stream, std::move(operation));
  }
  run(stream, operation);
}

void submit_record(const StreamRef& stream, const std::shared_ptr<Event>& event, bool is_external) {
  if (was_any_active) {
    const auto lock = lock_captures();
    const bool is_in_capture = capture_of(*stream) != nullptr;
    if (is_in_capture && is_external) return append(*stream, RecordEvent{event});
    event->captured = stream->captured;
    if (is_in_capture) return;
  }
  require(!is_external, "only a capture takes an external event", cudaErrorIllegalState);
  event->record(stream);
}

void submit_wait(const StreamRef& stream, const std::shared_ptr<Event>& event, bool is_external) {
  if (was_any_active) {
    const auto lock = lock_captures();
    Capture* own = capture_of(*stream);
    const auto& [other, ends] = event->captured;
    if (own != nullptr && is_external) return append(*stream, WaitForEvent{event});
    if (other != nullptr) {
      require(!other->streams.empty(), "the event was last recorded in a capture that has ended");
      if (stream->kind == Stream::Kind::legacy) invalidate(*other, cudaErrorStreamCaptureImplicit);
      if (own == nullptr) {
        stream->captured.capture = other;
        other->streams.push_back(stream);
      } else if (own != other.get()) {
        other->is_invalid = true;
        invalidate(*own, cudaErrorStreamCaptureMerge);
      }
      return add_ends(*stream, ends);
    }
    if (own != nullptr && event->latest().marker != nullptr) invalidate(*own, cudaErrorStreamCaptureIsolation);
    if (own != nullptr) return;
  }
  require(!is_external, "only a capture takes an external event", cudaErrorIllegalState);
  event->hold_up(*stream);
}

void forbid_capture(Stream& stream) {
  if (!is_any_active) return;
  const auto lock = lock_captures();
  if (Capture* capture = capture_of(stream)) invalidate(*capture, cudaErrorStreamCaptureUnsupported);
}

void forbid_capture(Event& event) {
  if (!was_any_active) return;
  const auto lock = lock_captures();
  Capture* capture = event.captured.capture.get();
  if (capture == nullptr) return;
  require(!capture->streams.empty(), "the event was last recorded in a capture that has ended");
  invalidate(*capture, cudaErrorCapturedEvent);
}

void forbid_capture(const Device& device) {
  if (!is_any_active) return;
  const auto lock = lock_captures();
  invalidate_if(cudaErrorStreamCaptureUnsupported, [&](const Capture& capture) {
    return std::ranges::any_of(capture.streams, [&](const StreamRef& stream) { return &stream->device == &device; });
  });
}

void abandon_captures(const Stream& stream) {
  abandon_if([&](const Stream& origin) { return &origin == &stream; });
}

void abandon_captures(const Device& device) {
  abandon_if([&](const Stream& origin) { return &origin.device == &device; });
}

void forbid_strict_captures() {
  if (!is_any_active || thread_mode == cudaStreamCaptureModeRelaxed) return;
  const auto lock = lock_captures();
  invalidate_if(cudaErrorStreamCaptureUnsupported, [](const Capture& capture) {
    if (pthread_equal(capture.thread, pthread_self()) != 0) return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal;
  });
}

}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api([&] { begin_capture(find_stream(stream), mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode) {
  return api([&] {
    const std::shared_ptr<Graph> target = find_graph(graph);
    require_plain_edges(edges, count);
    for (cudaGraphNode_t node : required_array(dependencies, count)) target->own_node(node);
    begin_capture(find_stream(stream), mode, target, {dependencies, count});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api([&] {
    set_if_wanted(graph, nullptr);
    set_if_wanted(graph, end_capture(find_stream(stream)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    required(status) = cudaStreamCaptureStatusNone;
    const auto lock = lock_captures();
    for (const std::shared_ptr<Capture>& other : the<Captures>().active) {
      require(!holds_up(*other, *found), "a stream that it waits for is being captured",
              cudaErrorStreamCaptureImplicit);
    }
    const auto& [capture, ends] = found->captured;
    if (capture == nullptr) return;
    *status = capture->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    set_if_wanted(id, capture->id);
    set_if_wanted(graph, capture->graph->handle);
    set_if_wanted(dependencies, ends.data());
    set_if_wanted(count, ends.size());
    if (edges == nullptr) return;
    capture->edges.resize(ends.size());
    *edges = capture->edges.data();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* edges, size_t count, unsigned flags) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    require(flags <= cudaStreamSetCaptureDependencies, "there is no such flag");
    require_plain_edges(edges, count);
    const auto given = required_array(dependencies, count);
    // They may be the very array that is replaced.
    const std::vector<cudaGraphNode_t> nodes(given.begin(), given.end());
    const auto lock = lock_captures();
    const Capture* capture = capture_of(*found);
    require(capture != nullptr, "the stream is not being captured", cudaErrorIllegalState);
    for (cudaGraphNode_t node : nodes) capture->graph->own_node(node);
    if (flags == cudaStreamSetCaptureDependencies) found->captured.ends.clear();
    add_ends(*found, nodes);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api([&] {
    require_mode(required(mode));
    std::swap(*mode, thread_mode);
  });
}

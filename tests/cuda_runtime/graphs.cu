// Graphs, by nodes and by capture.
#include <thread>

#include "check.h"

int* number;
cudaStream_t stream, other;

int run(cudaGraphExec_t executable) {
  OK(cudaMemsetAsync(number, 0, sizeof(int), stream));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  return value_at(number);
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

size_t node_count(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

struct Append {
  explicit Append(int value) : digit(value) {}

  int digit;
  void* arguments[2] = {&number, &digit};
  cudaKernelNodeParams launch{reinterpret_cast<void*>(append_digit), 1, 1, 0, arguments, nullptr};
};

cudaGraphNode_t add_append(cudaGraph_t graph, int digit, cudaGraphNode_t after = nullptr) {
  const Append append(digit);
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, after != nullptr ? &after : nullptr, after != nullptr, &append.launch));
  return node;
}

cudaGraph_t make_graph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

void test_edges_and_updates() {
  const cudaGraph_t graph = make_graph();
  const cudaGraphNode_t last = add_append(graph, 3);
  const cudaGraphNode_t first = add_append(graph, 1);
  const cudaGraphNode_t middle = add_append(graph, 2, first);
  OK(cudaGraphAddDependencies(graph, &middle, &last, nullptr, 1));
  FAILS(cudaGraphAddDependencies(graph, &middle, &last, nullptr, 1), cudaErrorInvalidValue);
  const cudaGraphExec_t executable = instantiate(graph);
  EQUAL(run(executable), 123);

  cudaGraphNode_t found[3] = {};
  size_t count = 3;
  OK(cudaGraphGetRootNodes(graph, found, &count));
  HOLDS(count == 1 && found[0] == first);
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  EQUAL(count, 2);
  cudaKernelNodeParams launch{};
  OK(cudaGraphKernelNodeGetParams(middle, &launch));
  EQUAL(*static_cast<int*>(launch.kernelParams[1]), 2);

  const Append seven(7), eight(8);
  OK(cudaGraphExecKernelNodeSetParams(executable, middle, &seven.launch));
  EQUAL(run(executable), 173);
  OK(cudaGraphNodeSetEnabled(executable, first, 0));
  EQUAL(run(executable), 73);
  OK(cudaGraphNodeSetEnabled(executable, first, 1));
  OK(cudaGraphKernelNodeSetParams(last, &eight.launch));
  EQUAL(run(executable), 173);
  cudaGraphExecUpdateResultInfo update{};
  OK(cudaGraphExecUpdate(executable, graph, &update));
  EQUAL(run(executable), 128);

  cudaGraph_t clone = nullptr;
  cudaGraphNode_t twin = nullptr;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&twin, last, clone));
  add_append(clone, 9, twin);
  EQUAL(run(instantiate(clone)), 1289);
  FAILS(cudaGraphExecUpdate(executable, clone, &update), cudaErrorGraphExecUpdateFailure);
  EQUAL(update.result, cudaGraphExecUpdateErrorTopologyChanged);
  FAILS(cudaGraphAddEmptyNode(&twin, clone, &first, 1), cudaErrorInvalidValue);

  OK(cudaGraphAddDependencies(graph, &last, &first, nullptr, 1));
  cudaGraphExec_t cyclic = nullptr;
  FAILS(cudaGraphInstantiate(&cyclic, graph, 0), cudaErrorInvalidValue);
  OK(cudaGraphDestroyNode(middle));
  EQUAL(run(instantiate(graph)), 81);
  OK(cudaGraphDestroy(graph));
  EQUAL(run(executable), 128);
  OK(cudaGraphExecDestroy(executable));
}

void append_on_host(void* value) {
  usleep(10000);
  *static_cast<int*>(value) = 10 * *static_cast<int*>(value) + 4;
}

void test_kinds_of_node(int& host) {
  const cudaGraph_t graph = make_graph(), child = make_graph();
  add_append(child, 3, add_append(child, 2));
  cudaGraphNode_t node = nullptr, next = nullptr;
  const cudaMemsetParams fill{number, 4, 1, 4, 1, 1};
  const cudaHostNodeParams call{append_on_host, &host};
  OK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  OK(cudaGraphAddChildGraphNode(&next, graph, &node, 1, child));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphAddMemcpyNode1D(&node, graph, &next, 1, &host, number, sizeof host, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddHostNode(&next, graph, &node, 1, &call));
  OK(cudaGraphAddMemcpyNode1D(&node, graph, &next, 1, number, &host, sizeof host, cudaMemcpyHostToDevice));
  OK(cudaGraphAddEmptyNode(&next, graph, &node, 1));
  add_append(graph, 5, next);
  cudaGraphNodeType type{};
  OK(cudaGraphNodeGetType(node, &type));
  EQUAL(type, cudaGraphNodeTypeMemcpy);
  const cudaGraphExec_t executable = instantiate(graph);
  EQUAL(run(executable), 12345);
  EQUAL(run(executable), 12345);
  EQUAL(run(instantiate(make_graph())), 0);
}

void test_capture(cudaEvent_t event) {
  int* pinned = nullptr;
  int* scratch = nullptr;
  OK(cudaMallocHost(&pinned, sizeof(int)));
  OK(cudaMemset(number, 0, sizeof(int)));
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, sizeof(int), stream));
  OK(cudaMemcpyAsync(scratch, pinned, sizeof(int), cudaMemcpyHostToDevice, stream));
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(other, event));
  OK(cudaStreamIsCapturing(other, &status));
  EQUAL(status, cudaStreamCaptureStatusActive);
  append_digit<<<1, 1, 0, other>>>(scratch, 2);
  OK(cudaEventRecord(event, other));
  OK(cudaStreamWaitEvent(stream, event));
  OK(cudaMemcpyAsync(number, scratch, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  OK(cudaFreeAsync(scratch, stream));
  append_digit<<<1, 1, 0, stream>>>(number, 3);
  OK(cudaStreamEndCapture(stream, &graph));

  OK(cudaStreamIsCapturing(other, &status));
  EQUAL(status, cudaStreamCaptureStatusNone);
  EQUAL(value_at(number), 0);
  EQUAL(node_count(graph), 6);
  const cudaGraphExec_t executable = instantiate(graph);
  *pinned = 1;
  EQUAL(run(executable), 123);
  *pinned = 9;
  EQUAL(run(executable), 923);
}

// Memory that a graph does not free is the program's to free, after each launch.
void test_memory_nodes() {
  const cudaGraph_t graph = make_graph();
  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.bytesize = 1 << 20;
  cudaGraphNode_t node = nullptr, next = nullptr;
  OK(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  const cudaMemsetParams fill{allocation.dptr, 8, 0x102, 2, 2, 3};
  OK(cudaGraphAddMemsetNode(&next, graph, &node, 1, &fill));
  const cudaGraphExec_t executable = instantiate(graph);
  for (int round = 0; round < 2; ++round) {
    run(executable);
    EQUAL(value_at(static_cast<int*>(allocation.dptr) + 4), 0x01020102);
    size_t used = 0;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
    HOLDS(used >= allocation.bytesize);
    OK(cudaFree(allocation.dptr));
  }

  const cudaGraph_t freeing = make_graph();
  OK(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, allocation.dptr));
  FAILS(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, number), cudaErrorInvalidValue);
  run(executable);
  run(instantiate(freeing));
  FAILS(cudaFree(allocation.dptr), cudaErrorInvalidValue);
  OK(cudaDeviceGraphMemTrim(0));
}

__global__ void go_on_below(cudaGraphConditionalHandle condition, const int* value, int limit) {
  cudaGraphSetConditional(condition, *value < limit);
}

cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphNode_t& last, cudaGraphConditionalHandle condition,
                             cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {condition, type, size, nullptr};
  const cudaGraphNode_t before = last;
  OK(cudaGraphAddNode(&last, graph, &before, nullptr, 1, &parameters));
  return parameters.conditional.phGraph_out;
}

void test_conditional_nodes() {
  const cudaGraph_t graph = make_graph();
  cudaGraphConditionalHandle loop = 0, test = 0, choice = 0;
  OK(cudaGraphConditionalHandleCreate(&loop, graph, 1, cudaGraphCondAssignDefault));
  OK(cudaGraphConditionalHandleCreate(&test, graph, 0, cudaGraphCondAssignDefault));
  OK(cudaGraphConditionalHandleCreate(&choice, graph, 2, cudaGraphCondAssignDefault));
  cudaGraphNode_t last = add_append(graph, 1);

  cudaGraph_t body = *add_conditional(graph, last, loop, cudaGraphCondTypeWhile, 1);
  OK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  append_digit<<<1, 1, 0, stream>>>(number, 2);
  go_on_below<<<1, 1, 0, stream>>>(loop, number, 1000);
  OK(cudaStreamEndCapture(stream, &body));

  cudaGraph_t* bodies = add_conditional(graph, last, test, cudaGraphCondTypeIf, 2);
  for (int index = 0; index < 2; ++index) add_append(bodies[index], 3 + index);
  bodies = add_conditional(graph, last, choice, cudaGraphCondTypeSwitch, 4);
  for (int index = 0; index < 4; ++index) add_append(bodies[index], 5 + index);
  FAILS(cudaGraphClone(&body, graph), cudaErrorNotSupported);
  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphDestroy(graph));
  EQUAL(run(executable), 122247);
  EQUAL(run(executable), 122247);
}

void test_launches_follow_each_other() {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  append_digit<<<1, 1, 0, stream>>>(number, 1);
  delay(stream);
  append_digit<<<1, 1, 0, stream>>>(number, 2);
  OK(cudaStreamEndCapture(stream, &graph));
  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaMemset(number, 0, sizeof(int)));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphLaunch(executable, other));
  OK(cudaGraphExecDestroy(executable));
  EQUAL(value_at(number), 1212);
}

#define SPOILS_CAPTURE(call, code)                                                   \
  do {                                                                               \
    cudaGraph_t spoilt = nullptr;                                                    \
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));                 \
    FAILS(call, code);                                                               \
    FAILS(cudaMemsetAsync(number, 0, 4, stream), cudaErrorStreamCaptureInvalidated); \
    FAILS(cudaStreamEndCapture(stream, &spoilt), cudaErrorStreamCaptureInvalidated); \
  } while (0)

void test_capture_errors(cudaEvent_t event) {
  cudaGraph_t graph = nullptr;
  void* memory = nullptr;
  int value = 0;
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
  SPOILS_CAPTURE(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(cudaMalloc(&memory, 4), cudaErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(cudaMemcpy(&value, number, 4, cudaMemcpyDeviceToHost), cudaErrorStreamCaptureImplicit);
  SPOILS_CAPTURE((cudaEventRecord(event, stream), cudaEventQuery(event)), cudaErrorCapturedEvent);
  OK(cudaEventRecord(event, other));
  SPOILS_CAPTURE(cudaStreamWaitEvent(stream, event), cudaErrorStreamCaptureIsolation);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  FAILS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), cudaErrorIllegalState);
  OK(cudaMalloc(&memory, 4));
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(other, event));
  append_digit<<<1, 1, 0, other>>>(number, 1);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  std::thread([&] { OK(cudaMalloc(&memory, 4)); }).join();
  OK(cudaStreamEndCapture(stream, &graph));
  EQUAL(node_count(graph), 0);

  OK(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal));
  OK(cudaStreamDestroy(other));
  OK(cudaDeviceSynchronize());
}

int main() {
  number = device_array<int>(1);
  cudaEvent_t event = nullptr;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&other));
  OK(cudaEventCreate(&event));
  test_edges_and_updates();
  int* pinned = nullptr;
  OK(cudaMallocHost(&pinned, sizeof(int)));
  test_kinds_of_node(*pinned);
#ifdef POLYKERN_CUDA_RUNTIME_H
  // In NVIDIA's runtime, the copy from pageable memory misses what the host node wrote.
  int pageable = 0;
  test_kinds_of_node(pageable);
#endif
  test_capture(event);
  test_memory_nodes();
  test_conditional_nodes();
  test_launches_follow_each_other();
  test_capture_errors(event);
  return finish();
}

// Kernels that are launched early must still see all earlier work, of any kind.
#include "support/harness.hpp"

using namespace pk::test;

namespace {

// Each element comes from a block at the other end of the grid. The second kernel's loads may use
// the read-only cache, which the wait in a kernel's own code does not order.
constexpr std::array sources{R"(
  __global__ void step(const unsigned* in, unsigned* out) {
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    out[at] = in[gridDim.x * blockDim.x - 1 - at] * 3 + 1;
  })",
                             R"(
  __global__ void step(const unsigned* __restrict__ in, unsigned* __restrict__ out) {
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    out[at] = __ldg(&in[gridDim.x * blockDim.x - 1 - at]) * 3 + 1;
  })"};

// Enqueues a chain of launches with some fills and copies, or adds it to `graph`. Returns its result.
uint32_t add_chain(pk_graph graph, uint32_t blocks, const std::array<pk_kernel, 2>& kernels,
                   const std::array<pk_buffer, 2>& buffers) {
  const pk_launch_config config = pk_launch_config_1d(blocks, 256);
  const uint64_t size = blocks * uint64_t{256} * sizeof(uint32_t);
  uint32_t value = 0;
  for (uint32_t step = 0; step < 600; ++step) {
    pk_buffer in = buffers[step % 2];
    pk_buffer out = buffers[1 - step % 2];
    if (step == 0) {
      value = 7;
      ok(graph != nullptr ? pk_graph_add_fill(graph, out, 0, size, &value, sizeof value)
                          : pk_buffer_fill(queue(), out, 0, size, &value, sizeof value));
    } else if (step % 13 == 0) {
      ok(graph != nullptr ? pk_graph_add_copy(graph, out, 0, in, 0, size)
                          : pk_buffer_copy(queue(), out, 0, in, 0, size));
    } else {
      const std::array arguments{pk_arg_buffer(in), pk_arg_buffer(out)};
      pk_kernel kernel = kernels[step % 7 == 0];
      value = value * 3 + 1;
      ok(graph != nullptr ? pk_graph_add_launch(graph, kernel, &config, arguments.data(), 2, nullptr)
                          : pk_launch(queue(), kernel, &config, arguments.data(), 2));
    }
  }
  return value;
}

}  // namespace

TEST_CASE("a chain of kernels, copies and fills keeps its order, on a queue and in a graph") {
  const auto plain = Module(sources[0]).kernel("step");
  const auto cached = Module(sources[1]).kernel("step");
  for (const uint32_t blocks : {1, 100, 2000, 40000}) {
    for (const bool as_graph : {false, true}) {
      INFO(blocks, " blocks, as a graph: ", as_graph);
      const Buffer<uint32_t> even(blocks * 256);
      const Buffer<uint32_t> odd(blocks * 256);
      pk_graph graph = nullptr;
      if (as_graph) ok(pk_graph_create(device(), &graph));
      const Owned<pk_graph> owner(graph, pk_graph_release);
      const uint32_t expected = add_chain(graph, blocks, {plain.get(), cached.get()}, {even.get(), odd.get()});
      if (as_graph) ok(pk_graph_launch(queue(), graph));
      CHECK(even.read() == std::vector<uint32_t>(blocks * 256, expected));
    }
  }
}

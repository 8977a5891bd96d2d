// What POLYKERN_DEBUG does on every backend.
#include "support/harness.hpp"

namespace pk::test {
namespace {

const char* const source = R"(
__global__ void count(int* x) { x[0] += 1; printf("counted %d\n", x[0]); }
__global__ void insist(const int* x, int wanted) { assert(x[0] == wanted); }
)";

TEST_CASE("a launch is over when it returns, and reports its own fault") {
  const Module module(source);
  const Buffer<int> x(1);
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const std::array args{to_arg(x), to_arg(7)};
  ok(pk_launch(queue(), module.kernel("count").get(), &config, args.data(), 1));
  CHECK(take_output() == "counted 1\n");
  fails(pk_launch(queue(), module.kernel("insist").get(), &config, args.data(), 2), PK_ERROR_KERNEL_FAULT,
        {"insist: assertion", "kernel.cu:3"});
  CHECK(x.read()[0] == 1);
}

TEST_CASE("a graph stops at the step that faults") {
  const Module module(source);
  const Buffer<int> x(1);
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const std::array args{to_arg(x), to_arg(6)};
  const int five = 5;
  pk_graph created = nullptr;
  ok(pk_graph_create(device(), &created));
  const Owned<pk_graph> graph(created, pk_graph_release);
  ok(pk_graph_add_fill(created, x.get(), 0, sizeof five, &five, sizeof five));
  for (const char* name : {"count", "insist", "count", "insist", "count"}) {
    ok(pk_graph_add_launch(created, module.kernel(name).get(), &config, args.data(), name[0] == 'c' ? 1 : 2, nullptr));
  }
  fails(pk_graph_launch(queue(), created), PK_ERROR_KERNEL_FAULT, {"insist: assertion"});
  CHECK(take_output() == "counted 6\ncounted 7\n");
  CHECK(x.read()[0] == 7);
}

}  // namespace
}  // namespace pk::test

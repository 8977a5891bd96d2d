// Launches whose blocks all run at once, and the grid-wide sync.
#include <polykern/runtime.h>

#include "support/harness.hpp"

namespace pk::test {
namespace {

TEST_SUITE_BEGIN("runtime");

const Module& grid_kernels() {
  static const Module module(R"(
    #include <cooperative_groups.h>
    namespace cg = cooperative_groups;

    // In each round, a thread takes the value of the one at the grid's other end, and adds its rank.
    __global__ void mirror(unsigned* values, unsigned rounds) {
      const cg::grid_group grid = cg::this_grid();
      for (unsigned round = 0; round < rounds; ++round) {
        const unsigned other = values[grid.size() - 1 - grid.thread_rank()];
        grid.sync();
        values[grid.thread_rank()] = 3 * other + grid.thread_rank();
        cg::sync(static_cast<const cg::thread_group&>(grid));
      }
    }

    __global__ void desert(unsigned* out, bool asserts) {
      if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
        assert(!asserts);
        return;
      }
      cg::this_grid().sync();
      *out = 1;
    }

    __global__ void is_valid(unsigned* out) { *out = 1 + cg::this_grid().is_valid(); }

    __global__ void by_hand(unsigned* arrived, unsigned* seen) {
      if (threadIdx.x != 0) return;
      atomicAdd(arrived, 1);
      while (atomicAdd(arrived, 0) < gridDim.x) {}
      seen[blockIdx.x] = atomicAdd(arrived, 0);
    })");
  return module;
}

struct Cooperative {
  Cooperative(const char* name, Dim block, uint32_t shared = 0)
      : kernel(grid_kernels().kernel(name)), config(Shape{1, block, shared}.config()) {
    config.flags = PK_LAUNCH_COOPERATIVE;
    ok(pk_kernel_get_cooperative_blocks(kernel.get(), block.x * block.y * block.z, shared, &config.grid[0]));
    REQUIRE(blocks() >= 1);
  }

  uint32_t blocks() const { return config.grid[0] * config.grid[1] * config.grid[2]; }
  uint32_t threads() const { return blocks() * config.block[0] * config.block[1] * config.block[2]; }

  template <class... Args>
  pk_status launch(pk_queue runner, const Args&... given) const {
    const std::array args{to_arg(given)...};
    return pk_launch(runner, kernel.get(), &config, args.data(), args.size());
  }

  Owned<pk_kernel> kernel;
  pk_launch_config config;
};

TEST_CASE("all blocks of the largest cooperative launch run at once, and one more is refused") {
  Cooperative launch("by_hand", 64);
  const Buffer<uint32_t> seen(launch.blocks());
  ok(launch.launch(queue(), Buffer<uint32_t>(1), seen));
  CHECK(seen.read() == std::vector(launch.blocks(), launch.blocks()));

  ++launch.config.grid[0];
  fails(launch.launch(queue(), seen, seen), PK_ERROR_OUT_OF_RANGE, {"by_hand", "cooperative", "at once"});
  launch.config.flags = 2;
  fails(launch.launch(queue(), seen, seen), PK_ERROR_INVALID_ARGUMENT, {"by_hand", "flags"});

  uint32_t blocks = 1;
  ok(pk_kernel_get_cooperative_blocks(launch.kernel.get(), 2048, 0, &blocks));
  CHECK(blocks == 0);
  fails(pk_kernel_get_cooperative_blocks(launch.kernel.get(), 0, 0, &blocks), PK_ERROR_INVALID_ARGUMENT);
}

TEST_CASE("cooperative launches on unordered queues don't take each other's compute units") {
  const Cooperative launch("by_hand", 64);
  std::vector<Owned<pk_queue>> queues;
  std::vector<Buffer<uint32_t>> counts, seen;
  for (int index = 0; index < 12; ++index) {
    const pk_queue_options options{.struct_size = sizeof options, .flags = PK_QUEUE_UNORDERED};
    pk_queue created = nullptr;
    ok(pk_queue_create_with(device(), &options, &created));
    queues.emplace_back(created, pk_queue_release);
    counts.emplace_back(1);
    seen.emplace_back(launch.blocks());
  }
  ok(pk_queue_wait(queue()));
  for (size_t index = 0; index < queues.size(); ++index)
    ok(launch.launch(queues[index].get(), counts[index], seen[index]));
  ok(pk_device_wait(device()));
  for (const auto& each : seen) CHECK(each.read() == std::vector(launch.blocks(), launch.blocks()));
}

std::vector<uint32_t> mirrored(uint32_t threads, uint32_t rounds) {
  std::vector<uint32_t> values(threads);
  for (uint32_t round = 0; round < rounds; ++round) {
    const std::vector<uint32_t> others(values.rbegin(), values.rend());
    for (uint32_t rank = 0; rank < threads; ++rank) values[rank] = 3 * others[rank] + rank;
  }
  return values;
}

TEST_CASE("a grid-wide sync orders all threads' writes, in the largest grid of each shape") {
  for (const auto& [block, shared] : {std::pair{Dim(32), 0U}, {Dim(10, 5, 2), 20000U}, {Dim(1024), 0U}}) {
    Cooperative launch("mirror", block, shared);
    if (block.y != 1) std::swap(launch.config.grid[0], launch.config.grid[1]);
    const Buffer<uint32_t> values(launch.threads());
    ok(launch.launch(queue(), values, 5U));
    CHECK(values.read() == mirrored(launch.threads(), 5));

    uint32_t occupancy = 0;
    ok(pk_kernel_get_occupancy(launch.kernel.get(), block.x * block.y * block.z, shared, &occupancy));
    if (device_info().compute_units != 0) CHECK(occupancy * device_info().compute_units == launch.blocks());
  }
}

TEST_CASE("a graph replays a cooperative launch, also with new arguments") {
  const Cooperative launch("mirror", 32);
  const Buffer<uint32_t> values(launch.threads());
  pk_graph created = nullptr;
  ok(pk_graph_create(device(), &created));
  const Owned<pk_graph> graph(created, pk_graph_release);
  const uint32_t zero = 0;
  ok(pk_graph_add_fill(created, values.get(), 0, PK_WHOLE_SIZE, &zero, sizeof zero));
  std::array args{to_arg(values), to_arg(2U)};
  uint32_t step = 0;
  ok(pk_graph_add_launch(created, launch.kernel.get(), &launch.config, args.data(), args.size(), &step));
  for (const uint32_t rounds : {2U, 2U, 3U}) {
    args[1] = to_arg(rounds);
    ok(pk_graph_set_args(created, step, args.data(), args.size()));
    ok(pk_graph_launch(queue(), created));
    CHECK(values.read() == mirrored(launch.threads(), rounds));
  }
}

TEST_CASE("a grid-wide sync that can't be met is a fault, and the next launch works") {
  const Cooperative mirror("mirror", 32);
  fails(grid_kernels().try_run("mirror", {2, 32}, Buffer<uint32_t>(64), 1U), PK_ERROR_KERNEL_FAULT,
        {"mirror", "needs a cooperative launch"});
  for (const bool asserts : {false, true}) {
    ok(Cooperative("desert", 32).launch(queue(), Buffer<uint32_t>(1), asserts));
    fails(pk_queue_wait(queue()), PK_ERROR_KERNEL_FAULT, {asserts ? "assertion" : "lacks a block"});
    const Buffer<uint32_t> values(mirror.threads());
    ok(mirror.launch(queue(), values, 2U));
    CHECK(values.read() == mirrored(mirror.threads(), 2));
  }
}

TEST_CASE("a kernel can tell whether its launch is cooperative") {
  const Buffer<uint32_t> out(1);
  grid_kernels().run("is_valid", {1, 1}, out);
  CHECK(out.read()[0] == 1);
  ok(Cooperative("is_valid", 1).launch(queue(), out));
  CHECK(out.read()[0] == 2);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test

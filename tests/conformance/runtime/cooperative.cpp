// Launches whose blocks all run at once, and the grid-wide sync.
#include <polykern/runtime.h>

#include "support/harness.hpp"

namespace pk::test {
namespace {

TEST_SUITE_BEGIN("runtime");

const Module& grid_kernels() {
  static const Module module(R"(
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
    config.reserved = PK_LAUNCH_COOPERATIVE;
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
  launch.config.reserved = 2;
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

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test

// CUB and libcu++ in source modules, and the waits between blocks that CUB rests on. tests/cccl has whole programs.
#include <numeric>

#include "conformance/kernels/common.hpp"

namespace pk::test::language {
namespace {

using namespace kernels;

TEST_SUITE_BEGIN("language");

TEST_CASE("a source module has CUB and libcu++") {
  const Module module = compile(R"(
    #include <cub/cub.cuh>
    #include <cuda/atomic>
    #include <cuda/std/array>
    __global__ void run(int* values, int* total) {
      using Scan = cub::BlockScan<int, 64>;
      __shared__ Scan::TempStorage storage;
      const cuda::std::array<int, 2> pair{values[global_id()], 1};
      Scan(storage).InclusiveSum(pair[0], values[global_id()]);
      cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += pair[1];
    })");
  std::vector<int> wanted = tabulate<int>(128, [](u32 index) { return index * index % 11; });
  const Buffer<int> values(wanted);
  const Buffer<int> total(std::vector{5});
  module.run("run", {2, 64}, values, total);
  for (auto block = wanted.begin(); block != wanted.end(); block += 64) std::partial_sum(block, block + 64, block);
  check_values(values, wanted);
  check_values(total, {133});
}

TEST_CASE("a kernel has 40 KiB of shared variables on every device, and may have a long name") {
  const std::string name(300, 'n');
  const Module module = compile("extern \"C\" __global__ void " + name + R"((u32* out) {
      __shared__ u32 table[10240];
      for (u32 index = threadIdx.x; index < 10240; index += 64) table[index] = index + blockIdx.x;
      __syncthreads();
      out[global_id()] = table[10239 - 161 * threadIdx.x];
    })");
  const Buffer<u32> out(20 * 64);
  module.run(name.c_str(), {20, 64}, out);
  check_each(out, [](u32 index) { return 10239 - 161 * (index % 64) + index / 64; });
}

// Each block waits for the one before it, and passes on two words that must be seen together.
constexpr const char* relay = R"(
  __global__ void relay(ulonglong2* slots) {
    u64 count, check;
    do {
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(count), "=l"(check) : "l"(slots + blockIdx.x) : "memory");
    } while (count == 0);
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" : : "l"(slots + blockIdx.x + 1), "l"(count + 1), "l"(check + count)
                 : "memory");
  })";

TEST_CASE("a block can wait for the blocks before it") {
  constexpr u64 blocks = 3000;
  std::vector<u64> start(2 * (blocks + 1));
  start[0] = 1;
  const Buffer<u64> slots(start);
  compile(relay).run("relay", {blocks, 1}, slots);
  check_each(slots, [](u64 index) { return index % 2 == 0 ? index / 2 + 1 : index / 2 * (index / 2 + 1) / 2; });
}

bool lacks_progress() { return !has_feature(PK_FEATURE_BLOCK_PROGRESS); }

TEST_CASE("without a promise of progress, an endless wait for another block is a fault" * only_if(lacks_progress)) {
  const Buffer<u64> slots(std::vector<u64>(2 * 101));
  fails(compile(relay).try_run("relay", {100, 1}, slots), PK_ERROR_KERNEL_FAULT, {"PK_FEATURE_BLOCK_PROGRESS"});
}

}  // namespace
}  // namespace pk::test::language

// atomicInc and atomicDec, which some targets apply once for a whole warp.
#include <algorithm>

#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

TEST_CASE("wrapping counters give each thread the value of one turn") {
  const Module module = compile(R"(
    __global__ void k(u32* counters, u32* seen, u32 limit) {
      const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
      if (thread % 7 == 0) return;
      const u32 which = thread % 5 == 0;
      seen[2 * thread] = atomicInc(counters + which, limit);
      seen[2 * thread + 1] = atomicDec_system(counters + 2 + which, limit);
    })");
  constexpr u32 threads = 3 * 80;
  for (const u32 limit : {0U, 1U, 5U, 63U, 64U, 200U, UINT32_MAX}) {
    for (const u32 start : {0U, 3U, 190U, UINT32_MAX - 2}) {
      CAPTURE(limit);
      CAPTURE(start);
      const Buffer<u32> counters({start, start, start, start});
      const Buffer<u32> seen(size_t{2} * threads);
      module.run("k", {3, 80}, counters, seen, limit);
      const std::vector<u32> results = seen.read();
      std::vector<u32> values(4, start);
      std::vector<std::pair<u32, u32>> got;
      std::vector<std::pair<u32, u32>> wanted;
      for (u32 turn = 0; turn < 2 * threads; ++turn) {
        if (turn / 2 % 7 == 0) continue;
        const u32 counter = 2 * (turn % 2) + (turn / 2 % 5 == 0 ? 1 : 0);
        u32& value = values[counter];
        got.emplace_back(counter, results[turn]);
        wanted.emplace_back(counter, value);
        if (turn % 2 == 0) {
          value = value >= limit ? 0 : value + 1;
        } else {
          value = value == 0 || value > limit ? limit : value - 1;
        }
      }
      CHECK(std::ranges::is_permutation(got, wanted));
      CHECK(counters.read() == values);
    }
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels

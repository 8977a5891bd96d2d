// PTX's special registers, warp operations and the block's barriers.
#include <numeric>

#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

constexpr u32 thread_count = 64;

// Sees the value `v` of each lane of the thread's warp, and the thread's own lane.
using Reference = std::function<u32(const u32* v, u32 lane)>;

// Each statement has the result %0, the thread's value %1, and the predicates p, and q for its lowest bit.
void compare_in_warps(const std::vector<std::pair<std::string, Reference>>& cases) {
  std::string source = "__global__ void run(const u32* in, u32* out) { u32 d; const u32 v = in[threadIdx.x];\n";
  for (const auto& [text, reference] : cases) {
    source += text.ends_with(';')
                  ? "asm volatile(\"{ .reg .pred p, q; .reg .b32 t; and.b32 t, %1, 1; setp.ne.u32 q, t, 0; " + text +
                        " }\" : \"=&r\"(d) : \"r\"(v));"
                  : "d = " + text + ";";
    source += " out[threadIdx.x] = d; out += blockDim.x;\n";
  }
  const std::vector<u64> words = random_words(thread_count);
  // The second warp's values are all odd, and repeat.
  const auto values = tabulate<u32>(thread_count, [&](u32 i) { return i < 32 ? words[i] : words[i] % 4 * 2 + 1; });
  const Buffer<u32> out(cases.size() * thread_count);
  compile(source + "}").run("run", {1, thread_count}, Buffer<u32>(values), out);
  const std::vector<u32> results = out.read();
  auto first = results.begin();
  for (const auto& one : cases) {
    CAPTURE(one.first);
    check_equal(std::vector(first, first + thread_count),
                tabulate<u32>(thread_count, [&](u32 i) { return one.second(&values[i / 32 * 32], i % 32); }));
    first += thread_count;
  }
}

u32 lanes_where(const std::function<bool(u32)>& test) {
  u32 lanes = 0;
  for (u32 lane = 0; lane < 32; ++lane) lanes |= u32{test(lane)} << lane;
  return lanes;
}

#define LANE(...) [=]([[maybe_unused]] const u32* v, [[maybe_unused]] u32 lane) -> u32 { return __VA_ARGS__; }
#define LANES(...) lanes_where([&](u32 i) { return __VA_ARGS__; })

TEST_CASE("PTX's shuffles, votes, matches and reductions") {
  const std::string marked = " @!p not.b32 %0, %0;";
  const std::string as_number = " selp.u32 %0, 1, 0, p;";
  const auto sum = [](const u32* v, auto combine) { return std::accumulate(v + 1, v + 32, *v, combine); };
  compare_in_warps({
      {"shfl.sync.up.b32 %0|p, %1, 3, 0, -1;" + marked, LANE(lane >= 3 ? v[lane - 3] : ~v[lane])},
      {"shfl.sync.up.b32 %0|p, %1, 3, 0x1800, -1;" + marked, LANE(lane % 8 >= 3 ? v[lane - 3] : ~v[lane])},
      {"shfl.sync.up.b32 %0|p, %1, 1, 5, -1;" + marked, LANE(lane >= 6 ? v[lane - 1] : ~v[lane])},
      {"shfl.sync.down.b32 %0|p, %1, 34, 20, -1;" + marked, LANE(lane + 2 <= 20 ? v[lane + 2] : ~v[lane])},
      {"shfl.sync.down.b32 %0|p, %1, 5, 0x101f, -1;" + marked, LANE(lane % 16 + 5 < 16 ? v[lane + 5] : ~v[lane])},
      {"shfl.sync.bfly.b32 %0|p, %1, 9, 0x181f, -1;" + marked, LANE((lane & 8) != 0 ? v[lane ^ 9] : ~v[lane])},
      {"shfl.sync.idx.b32 %0, %1, %1, 0x1c1f, -1;", LANE(v[lane / 4 * 4 + v[lane] % 4])},
      {"shfl.sync.idx.b32 %0|p, %1, %1, 15, -1;" + marked, LANE(v[lane] % 32 < 16 ? v[v[lane] % 32] : ~v[lane])},
  });
  compare_in_warps({
      {"vote.ballot.sync.b32 %0, !q, 0xffffffff;", LANE(LANES(v[i] % 2 == 0))},
      {"vote.sync.all.pred p, q, -1;" + as_number, LANE(LANES(v[i] % 2 == 0) == 0)},
      {"vote.sync.any.pred p, !q, -1;" + as_number, LANE(LANES(v[i] % 2 == 0) != 0)},
      {"vote.sync.uni.pred p, !q, -1;" + as_number, LANE(LANES(v[i] % 2 != v[0] % 2) == 0)},
      {"match.any.sync.b32 %0, %1, -1;", LANE(LANES(v[i] == v[lane]))},
      {"match.all.sync.b32 %0|p, t, -1; @p sub.u32 %0, %0, 1;", LANE(LANES(v[i] % 2 != v[0] % 2) == 0 ? ~1U : 0)},
  });
  compare_in_warps({
      {"redux.sync.add.s32 %0, %1, -1;", LANE(sum(v, std::plus()))},
      {"redux.sync.xor.b32 %0, %1, -1;", LANE(sum(v, std::bit_xor()))},
      {"redux.sync.max.u32 %0, %1, -1;", LANE(sum(v, std::ranges::max))},
      {"redux.sync.min.s32 %0, %1, -1;", LANE(sum(v, [](i32 a, i32 b) { return std::min(a, b); }))},
  });
  compare_in_warps({
      {"bar.warp.sync -1; activemask.b32 %0;", LANE(~0U)},
      {"mov.u32 %0, %%laneid;", LANE(lane)},
      {"mov.u32 %0, %%lanemask_eq;", LANE(LANES(i == lane))},
      {"mov.u32 %0, %%lanemask_lt;", LANE(LANES(i < lane))},
      {"mov.u32 %0, %%lanemask_le;", LANE(LANES(i <= lane))},
      {"mov.u32 %0, %%lanemask_gt;", LANE(LANES(i > lane))},
      {"mov.u32 %0, %%lanemask_ge;", LANE(LANES(i >= lane))},
      {"mov.u32 %0, %%tid.x; mov.u32 t, %%ntid.x; sub.u32 %0, t, %0; and.b32 %0, %0, 31;", LANE(-lane % 32)},
      {"mov.u32 %0, %%nctaid.z; mov.u32 t, %%ctaid.y; add.u32 %0, %0, t;", LANE(1)},
      {"mov.u32 t, %%laneid; setp.lt.u32 p, t, 5; bar.red.popc.u32 %0, 0, p;", LANE(10)},
      {"barrier.red.and.aligned.pred p, 1, q;" + as_number, LANE(0)},
      {"bar.red.or.pred p, 0, !q;" + as_number, LANE(1)},
  });
  compare_in_warps({
      {"__nvvm_shfl_sync_down_i32(~0u, v, 1, 31)", LANE(v[std::min(lane + 1, 31U)])},
      {"__nvvm_vote_ballot_sync(~0u, v & 2)", LANE(LANES((v[i] & 2) != 0))},
      {"__nvvm_match_any_sync_i64(~0u, u64(v) << 32)", LANE(LANES(v[i] == v[lane]))},
      {"__nvvm_redux_sync_umin(v, ~0u)", LANE(sum(v, std::ranges::min))},
      {"__nvvm_read_ptx_sreg_lanemask_lt() + __nvvm_read_ptx_sreg_warpsize()", LANE(LANES(i < lane) + 32)},
      {"(__nvvm_bar_sync(0), __nvvm_membar_gl(), __nvvm_bar0_popc(threadIdx.x < 7))", LANE(7)},
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx

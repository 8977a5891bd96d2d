// Counting barriers, warp matches and reductions, and cooperative groups.
#include <numeric>

#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

using Threads = std::vector<u32>;

struct Row {
  const char* device;            // in the thread's rank t and its value v
  std::function<u32(u32)> host;  // of t
};

// Two and a half warps.
constexpr u32 threads = 80;

u32 value_of(u32 t) { return t * t % 7; }

// The threads of t's run of `width` that agree with it on `key`.
Threads peers(u32 t, u32 width, u32 (*key)(u32) = [](u32) { return 0u; }) {
  Threads found;
  for (u32 other = t / width * width; other < std::min(threads, (t / width + 1) * width); ++other) {
    if (key(other) == key(t)) found.push_back(other);
  }
  return found;
}

u32 rank_in(const Threads& group, u32 t) { return std::ranges::find(group, t) - group.begin(); }
u32 is_third(u32 t) { return t % 3 == 0; }

u32 sum(const Threads& group, u32 below = threads) {
  u32 total = 0;
  for (const u32 t : group) total += t < below ? value_of(t) : 0;
  return total;
}

// A bit for each member whose value passes `test`.
u32 ballot(const Threads& group, const std::function<bool(u32)>& test) {
  u32 bits = 0;
  for (const u32 t : group) bits |= u32(test(value_of(t))) << rank_in(group, t);
  return bits;
}

void compare_rows(const std::string& setup, const std::vector<Row>& rows) {
  std::string source = R"(
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cooperative_groups/scan.h>
    namespace cg = cooperative_groups;
    __global__ void rows(u32* out) {
      const u32 t = threadIdx.x + blockDim.x * threadIdx.y, v = t * t % 7;)" +
                       setup;
  for (const Row& row : rows) source += std::string("out[t] = ") + row.device + "; out += 80;\n";
  const Buffer<u32> out(rows.size() * threads);
  compile(source + "}").run("rows", {1, {20, 4}}, out);
  const std::vector<u32> results = out.read();
  for (size_t i = 0; i < rows.size(); ++i) {
    INFO(std::string(rows[i].device));
    check_equal({results.begin() + i * threads, results.begin() + (i + 1) * threads},
                tabulate<u32>(threads, std::cref(rows[i].host)));
  }
}

#define ROW(device, ...)                                              \
  Row {                                                               \
    device, []([[maybe_unused]] u32 t) -> u32 { return __VA_ARGS__; } \
  }

TEST_CASE("counting barriers") {
  compare_rows("", {
                       ROW("__syncthreads_count(t % 3)", 53),
                       ROW("__syncthreads_count(t < 5)", 5),
                       ROW("__syncthreads_and(t + 2)", 1),
                       ROW("__syncthreads_and(t != 79)", 0),
                       ROW("__syncthreads_or(t == 79 ? 4 : 0)", 1),
                       ROW("__syncthreads_or(0)", 0),
                       ROW("0; if (t >= 50) { out[t + 80] = 1; return; }", 0),
                       ROW("__syncthreads_and(t < 50)", 1),
                   });
}

TEST_CASE("warps match and reduce, also in part") {
  compare_rows(
      "const u32 mask = __ballot_sync(~0u, true), thirds = __ballot_sync(mask, t % 3 == 0); int same;",
      {
          ROW("__match_any_sync(mask, v)", ballot(peers(t, 32), [=](u32 v) { return v == value_of(t); })),
          ROW("__match_any_sync(mask, u64(v) << 40)", ballot(peers(t, 32), [=](u32 v) { return v == value_of(t); })),
          ROW("__match_all_sync(mask, t < 40 ? 1.5f : 2.5f, &same)", t < 32 ? ~0u : (t < 64 ? 0 : 0xffff)),
          ROW("same", t / 32 != 1),
          ROW("__uni_sync(mask, t < 40)", t / 32 != 1),
          ROW("__reduce_add_sync(mask, v)", sum(peers(t, 32))),
          ROW("__reduce_min_sync(mask, 40 - int(t))", 40 - peers(t, 32).back()),
          ROW("__reduce_max_sync(mask, 40 - t)", t < 32 ? 40 : 40 - std::max(41u, t / 32 * 32)),
          ROW("__reduce_or_sync(mask, 1u << v)", 0b10111),
          ROW("t % 3 == 0 ? __reduce_add_sync(thirds, v) : 0", is_third(t) * sum(peers(t, 32, is_third))),
      });
}

TEST_CASE("cooperative groups: blocks and tiles") {
  compare_rows(
      R"(
      const cg::thread_block block = cg::this_thread_block();
      const cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
      const auto quad = cg::tiled_partition<4>(tile);
      const cg::thread_group any = cg::tiled_partition(block, 8);
      __shared__ u32 shared[80];
      const auto next = [&](const cg::thread_group& group) {
        cg::sync(block);
        shared[t] = v + group.size();
        group.sync();
        return shared[t - group.thread_rank() + (group.thread_rank() + 1) % group.size()];
      };)",
      {
          ROW("block.thread_rank() + 100 * block.size() + 10000 * block.thread_index().y", t + 8000 + t / 20 * 10000),
          ROW("cg::this_grid().thread_rank() + cg::this_grid().size()", t + 80),
          ROW("tile.thread_rank() + 100 * tile.meta_group_rank() + 1000 * tile.meta_group_size()",
              t % 16 + t / 16 * 100 + 5000),
          ROW("quad.thread_rank() + 100 * quad.meta_group_rank() + 1000 * quad.meta_group_size()",
              t % 4 + t % 16 / 4 * 100 + 4000),
          ROW("next(block)", value_of((t + 1) % 80) + 80),
          ROW("next(any)", value_of(t / 8 * 8 + (t + 1) % 8) + 8),
          ROW("next(quad)", value_of(t / 4 * 4 + (t + 1) % 4) + 4),
          ROW("tile.shfl(t, 3)", t / 16 * 16 + 3),
          ROW("tile.shfl_up(t, 2)", t % 16 < 2 ? t : t - 2),
          ROW("quad.shfl_down(make_uint3(0, 0, t), 1).z", t % 4 == 3 ? t : t + 1),
          ROW("quad.ballot(v > 1)", ballot(peers(t, 4), [](u32 v) { return v > 1; })),
          ROW("quad.any(t == 9) + 2 * quad.all(t > 4)", (t / 4 == 2) + 2 * (t >= 8)),
          ROW("tile.match_any(v)", ballot(peers(t, 16), [=](u32 v) { return v == value_of(t); })),
          ROW("cg::reduce(tile, float(v), cg::plus<float>())", sum(peers(t, 16))),
          ROW("cg::reduce(quad, t, cg::less<u32>()) + 100 * cg::reduce(quad, t, cg::greater<u32>())",
              t / 4 * 404 + 300),
          ROW("cg::reduce(block, v, cg::plus<u32>())", sum(peers(t, threads))),
          ROW("cg::inclusive_scan(tile, v)", sum(peers(t, 16), t + 1)),
          ROW("cg::exclusive_scan(quad, v)", sum(peers(t, 4), t)),
      });
}

TEST_CASE("cooperative groups: partitions by label") {
  compare_rows(R"(
      const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
      const cg::coalesced_group equal = cg::labeled_partition(tile, v), side = cg::binary_partition(tile, t % 3 == 0);)",
               {
                   ROW("equal.size()", peers(t, 16, value_of).size()),
                   ROW("equal.thread_rank()", rank_in(peers(t, 16, value_of), t)),
                   ROW("equal.meta_group_size()", 4),
                   ROW("side.shfl(t, 2)", peers(t, 16, is_third)[2]),
                   ROW("side.ballot(v > 1)", ballot(peers(t, 16, is_third), [](u32 v) { return v > 1; })),
                   ROW("cg::reduce(side, v, cg::plus<u32>())", sum(peers(t, 16, is_third))),
                   ROW("cg::tiled_partition(side, 2).shfl(t, 0)",
                       peers(t, 16, is_third)[rank_in(peers(t, 16, is_third), t) / 2 * 2]),
               });
}

TEST_CASE("coalesced threads share one atomic, and a block shares a copy") {
  const Module module = compile(R"(
    #include <cooperative_groups/memcpy_async.h>
    namespace cg = cooperative_groups;
    __global__ void keep_thirds(const u32* in, u32* count, u32* kept) {
      __shared__ u32 staged[100];
      cg::memcpy_async(cg::this_thread_block(), staged, in + 100 * blockIdx.x, sizeof staged);
      cg::wait(cg::this_thread_block());
      const u32 value = staged[99 - threadIdx.x];
      if (value % 3 != 0) return;
      const cg::coalesced_group active = cg::coalesced_threads();
      u32 start = 0;
      if (active.thread_rank() == 0) start = atomicAdd(count, active.size());
      kept[active.shfl(start, 0) + active.thread_rank()] = value;
    })");
  const Buffer<u32> count(1);
  const Buffer<u32> kept(100);
  module.run("keep_thirds", {3, 100}, Buffer<u32>(tabulate<u32>(300, std::identity())), count, kept);
  check_values(count, {100});
  std::vector<u32> sorted = kept.read();
  std::ranges::sort(sorted);
  check_equal(sorted, tabulate<u32>(100, [](u32 i) { return 3 * i; }));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language

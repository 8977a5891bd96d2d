// The product of 16-bit floats on Hopper. One thread keeps bulk copies coming, and each group of four warps multiplies
// 64 rows of the tile with wgmma, straight from shared memory. A block takes many tiles in turn, so the next one's
// slabs arrive while the sums of the last one leave.
#include "array/ops/matmul/bulk_copies.cuh"

namespace pk::array {

constexpr unsigned stages = settings.tile.stages, blocks_per_unit = settings.tile.blocks_per_unit;
constexpr unsigned columns = settings.tile.columns, adding_warps = settings.tile.warps_down;
constexpr unsigned step = 16, warp_rows = 16, group_rows = group_warps * warp_rows;
constexpr unsigned strip_columns = group_strip_columns(columns), strip_pitch = strip_columns + strip_padding;

using Left = BulkSlabs<LeftFactor, settings.tile.rows>;
using Right = BulkSlabs<RightFactor, columns>;

struct Stage {
  unsigned char left[Left::size], right[Right::size];
};

struct Shared {
  Stage slabs[stages];
  float strips[adding_warps][group_strip_rows * strip_pitch];
  Signal filled[stages], emptied[stages];
};
static_assert(sizeof(Shared) <= settings.shared_size);

// A place in the ring of stages.
struct Turn {
  unsigned stage = 0, parity = 0;

  PK_INLINE void advance() {
    if (++stage == stages) stage = 0, parity ^= 1;
  }
};

// These list 32, 64 or 128 sums, by their numbers in octal.
// clang-format off
#define PK_COMMA() ,
#define PK_COMMA_TEXT() ","
#define PK_8(X, S, n) X(n##0) S() X(n##1) S() X(n##2) S() X(n##3) S() X(n##4) S() X(n##5) S() X(n##6) S() X(n##7)
#define PK_32(X, S, n) PK_8(X, S, n##0) S() PK_8(X, S, n##1) S() PK_8(X, S, n##2) S() PK_8(X, S, n##3)
#define PK_64(X, S, n) PK_32(X, S, n) S() PK_8(X, S, n##4) S() PK_8(X, S, n##5) S() PK_8(X, S, n##6) S() PK_8(X, S, n##7)
#define PK_128(X, S, n) PK_64(X, S, n##0) S() PK_64(X, S, n##1)
#define PK_NAME(n) "%[sum" #n "]"
#define PK_SUM(n) [sum##n] "+f"(sums.items[n])
#define PK_WGMMA(EACH, type)                                                                                      \
  asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %[adds], 0;"                                                 \
               "wgmma.mma_async.sync.aligned.m64n%[columns]k16.f32." type "." type                                \
               " {" EACH(PK_NAME, PK_COMMA_TEXT, 0) "}, %[left], %[right], adds, 1, 1, %[turns_left], %[turns_right]; }" \
               : EACH(PK_SUM, PK_COMMA, 0)                                                                        \
               : [left] "l"(left), [right] "l"(right), [adds] "r"(unsigned{adds}), [columns] "n"(2 * count),       \
                 [turns_left] "n"(int{!Left::along_inner}), [turns_right] "n"(int{!Right::along_inner}))
#define PK_WGMMA_OF_TYPE(EACH) \
  if constexpr (__is_same(Stored, __half)) PK_WGMMA(EACH, "f16"); else PK_WGMMA(EACH, "bf16")
// clang-format on

// Starts one step's product, which replaces the sums unless it `adds`. They go by value, because the optimiser leaves
// an array in memory if it has more than 1,024 accesses.
template <unsigned count>
PK_INLINE Pack<float, count> start_product(Pack<float, count> sums, uint64_t left, uint64_t right, bool adds) {
  if constexpr (count == 32) {
    PK_WGMMA_OF_TYPE(PK_32);
  } else if constexpr (count == 64) {
    PK_WGMMA_OF_TYPE(PK_64);
  } else {
    PK_WGMMA_OF_TYPE(PK_128);
  }
  return sums;
}

class GroupSums {
 public:
  PK_INLINE void add_products(Shared& shared, Turn& turn, Count depth) {
    unsigned previous = 0;
#pragma nounroll
    for (Count done = 0; done < depth; done += slab) {
      const Stage& stage = shared.slabs[turn.stage];
      shared.filled[turn.stage].wait(turn.parity);
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (unsigned inner = 0; inner < slab; inner += step) {
        sums_ = start_product(sums_, Left::descriptor(stage.left, warp_ / group_warps * group_rows, inner),
                              Right::descriptor(stage.right, 0, inner), done + inner != 0);
      }
      // This slab's products go on while the one before it is handed back.
      asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
      if (done != 0 && lane() == 0) shared.emptied[previous].arrive();
      previous = turn.stage;
      turn.advance();
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    if (lane() == 0) shared.emptied[previous].arrive();
    // The compiler must not read a sum before that wait.
#pragma unroll
    for (float& sum : sums_.items) asm volatile("" : "+f"(sum)::"memory");
  }

  // Of each 8 columns, a lane has two neighbours in a row, and the two that are 8 rows below.
  PK_INLINE void store(const Destination& destination, Shared& shared) const {
    float* const strip = shared.strips[warp_];
#pragma unroll
    for (unsigned part = 0; part < 2 * columns / strip_columns; ++part) {
      const unsigned half = part % 2, first = part / 2 * strip_columns;
#pragma unroll
      for (unsigned column = 0; column < strip_columns; column += 8) {
        const float* const pair = sums_.items + (first + column) / 2 + 2 * half;
        Pack<float, 2>{pair[0], pair[1]}.store(strip + lane() / 4 * strip_pitch + column + lane() % 4 * 2);
      }
      destination.put_strip<group_strip_rows, strip_columns>(warp_ * warp_rows + half * group_strip_rows, first, strip);
    }
  }

 private:
  Pack<float, columns / 2> sums_ = {};
  unsigned warp_ = from_lane(warp(), 0);  // so that the assembler knows that all lanes agree
};

constexpr bool trades_registers = copying_warps(columns) == group_warps;
static_assert(!trades_registers || adding_warps == 2 * group_warps);

// `maps` has room for two in each block, and is zero between launches.
__global__ __launch_bounds__(threads, blocks_per_unit) void matmul_warp_groups(ProductArguments<Count> arguments,
                                                                               IterationSpace<rank> batch,
                                                                               TensorMap* maps PK_PARAMETERS) {
  // The swizzle repeats after 1 KiB, and so must start at such a multiple.
  extern __shared__ __align__(1024) unsigned char memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  maps += 2 * blockIdx.x;
  TensorMap* const drafts = reinterpret_cast<TensorMap*>(shared.strips);
  if (warp() == adding_warps) {
    Left::describe(maps, drafts, operand0, arguments.left, arguments.rows, arguments.depth);
  } else if (warp() == 0) {
    Right::describe(maps + 1, drafts + 1, operand1, arguments.right, arguments.columns, arguments.depth);
  } else if (warp() == 1 && lane() < stages) {
    shared.filled[lane()].start(1);
    shared.emptied[lane()].start(adding_warps);
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  barrier();

  const auto for_each_tile = [&](const auto& function) PK_LAMBDA {
#pragma nounroll
    for (unsigned number = blockIdx.x; number < arguments.work_count; number += gridDim.x) {
      const Place place = place_of(arguments, batch, number);
      const Work work = work_at(arguments, PK_SOURCE, output0, place);
      if (!work.destination.is_empty()) function(place, work);
    }
  };
  Turn turn;
  if (from_lane(warp(), 0) >= adding_warps) {
    if constexpr (trades_registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (thread() != adding_warps * lanes) return;
    for_each_tile([&](const Place& place, const Work& work) PK_LAMBDA {
#pragma nounroll
      for (Count done = 0; done < work.depth; done += slab, turn.advance()) {
        Stage& stage = shared.slabs[turn.stage];
        Signal& filled = shared.filled[turn.stage];
        const unsigned inner = place.span * arguments.span + done;
        shared.emptied[turn.stage].wait(turn.parity ^ 1);
        filled.announce(sizeof stage);
        Left::start(stage.left, filled, maps, place.start.of[0], place.row, inner);
        Right::start(stage.right, filled, maps + 1, place.start.of[1], place.column, inner);
      }
    });
    // Once all slabs have been handed back, no copy reads the maps.
    for (unsigned stage = 0; stage < stages; ++stage, turn.advance()) shared.emptied[turn.stage].wait(turn.parity ^ 1);
    maps[0] = maps[1] = {};
  } else {
    if constexpr (trades_registers) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    GroupSums sums;
    for_each_tile([&](const Place&, const Work& work) PK_LAMBDA {
      for_each_chain(work, [&](Count, Count depth, const auto& destination) PK_LAMBDA {
        sums.add_products(shared, turn, depth);
        sums.store(destination(), shared);
      });
    });
  }
}

}  // namespace pk::array

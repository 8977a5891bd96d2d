// The product on a GPU. A block's sums stay in registers, while slabs of both factors pass through shared memory.
// Later slabs are on their way while one is used, and so are the operands of the inner loop's next step.
//
// An inner loop is a class of a warp's sums, with these members:
//   Cell                         the type of the slabs' elements
//   step                         the depth of one step
//   read(left, right, inner)     the operands of the step at that depth of two slabs
//   multiply(operands)           adds their product to the sums
//   store(destination, shared)   hands the sums over, and may use all of shared memory for it
#pragma once

#include <cuda_pipeline_primitives.h>

#include "array/ops/matmul/work.cuh"

namespace pk::array {

constexpr unsigned stages = settings.tile.stages;
constexpr unsigned blocks_per_unit = settings.tile.blocks_per_unit;
constexpr bool copies_asynchronously = settings.copies_asynchronously;
constexpr unsigned warps_across = settings.tile.warps_across;
constexpr unsigned warp_rows = settings.tile.rows / settings.tile.warps_down;
constexpr unsigned warp_columns = settings.tile.columns / warps_across;

PK_INLINE unsigned warp_row() { return warp() / warps_across * warp_rows; }
PK_INLINE unsigned warp_column() { return warp() % warps_across * warp_columns; }

// One factor's slabs.
template <class Cell, class Factor, unsigned side>
class Slabs {
  static constexpr SlabLayout layout{settings.inner_loop, side, slab, Factor::along_inner, sizeof(Cell)};

 public:
  static constexpr bool along_inner = layout.along_inner;
  static constexpr unsigned pitch = layout.pitch, cells = layout.cells();

  static PK_INLINE unsigned offset(unsigned outer, unsigned inner) {
    return along_inner ? outer * pitch + inner : inner * pitch + outer;
  }

  PK_INLINE Slabs(const Factor& factor, Count first)
      : factor_(factor), next_(factor.at(outer_of(0), Index(first) + inner_of(0))) {}

  // Starts the next slab on its way to `stage`. It has zeros past the factor's edge, and from `depth` on.
  PK_INLINE void start(Cell* stage, Index depth) {
    const int inner_length = least<Index>(depth, slab), outer_length = factor_.outer_length;
    const int line_length = Factor::along_inner ? inner_length : outer_length;
    const int line_count = Factor::along_inner ? outer_length : inner_length;
    const int room = line_length - int(place());
    const unsigned run_length = room <= 0 ? 0 : Factor::is_ragged ? least<int>(room, width) : width;
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      if (!takes_part()) break;
      const unsigned count = int(line(round)) < line_count ? run_length : 0;
      const Stored* source =
          next_ + Index(round * round_lines) * (Factor::along_inner ? factor_.strides.outer : factor_.strides.inner);
      if constexpr (copies_asynchronously) {
        __pipeline_memcpy_async(stage + offset(outer_of(round), inner_of(round)), source, width * sizeof(Cell),
                                (width - count) * sizeof(Cell));
      } else {
        held_[round] = load_run(source, count);
      }
    }
    next_ += factor_.at(0, slab) - factor_.corner;
  }

  // Without asynchronous copies, the slab has come as far as the registers.
  PK_INLINE void finish(Cell* stage) const {
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      if (!takes_part()) break;
      Cell* const target = stage + offset(outer_of(round), inner_of(round));
      if constexpr (along_inner == Factor::along_inner && __is_same(Cell, Stored)) {
        *reinterpret_cast<Held*>(target) = held_[round];
        continue;
      }
      const auto held = __builtin_bit_cast(Pack<Stored, width>, held_[round]);
      Pack<Cell, width> run;
#pragma unroll
      for (unsigned item = 0; item < width; ++item) run.items[item] = convert<Cell>(held.items[item]);
      if constexpr (along_inner == Factor::along_inner) {
        run.store(target);
      } else {
#pragma unroll
        for (unsigned item = 0; item < width; ++item) target[item * pitch] = run.items[item];
      }
    }
  }

 private:
  // A line lies along the factor's shortest steps. In a round, each thread moves one run.
  static constexpr unsigned width = Factor::width;
  static constexpr unsigned line_runs = (Factor::along_inner ? slab : side) / width;
  static constexpr unsigned lines = Factor::along_inner ? side : slab;
  static constexpr unsigned round_lines = threads / line_runs, rounds = (lines + round_lines - 1) / round_lines;
  static_assert(threads % line_runs == 0);

  static PK_INLINE bool takes_part() { return lines >= round_lines || line(0) < lines; }
  static PK_INLINE unsigned place() { return thread() % line_runs * width; }
  static PK_INLINE unsigned line(unsigned round) { return thread() / line_runs + round * round_lines; }
  static PK_INLINE unsigned outer_of(unsigned round) { return Factor::along_inner ? line(round) : place(); }
  static PK_INLINE unsigned inner_of(unsigned round) { return Factor::along_inner ? place() : line(round); }

  // A run waits in one piece, since a thread that takes a word apart must wait for its load.
  using Held = std::conditional_t<width == 1, Stored, typename Pack<Stored, width>::Piece>;

  static PK_INLINE Held load_run(const Stored* source, unsigned count) {
    if (count == width) return *reinterpret_cast<const Held*>(source);
    if (!Factor::is_ragged || count == 0) return {};
    Pack<Stored, width> run = {};
#pragma unroll
    for (unsigned item = 0; item + 1 < width; ++item) {
      if (item < count) run.items[item] = source[item];
    }
    return __builtin_bit_cast(Held, run);
  }

  Factor factor_;
  const Stored* next_;
  Held held_[rounds];
};

template <class Cell>
using LeftSlabs = Slabs<Cell, LeftFactor, settings.tile.rows>;
template <class Cell>
using RightSlabs = Slabs<Cell, RightFactor, settings.tile.columns>;

// Adds the products from `first` on, `depth` in all. Shared memory is free afterwards.
template <class Loop, class Cell = Loop::Cell>
PK_INLINE void add_products(Loop& loop, const Work& work, Count first, Index depth, Cell* shared) {
  constexpr unsigned ahead = stages - 1, steps = slab / Loop::step;
  constexpr unsigned right_start = LeftSlabs<Cell>::cells, stage_cells = right_start + RightSlabs<Cell>::cells;
  static_assert(steps >= 2 && (copies_asynchronously || stages == 2));
  // Matrix units finish a slab in about the time of a load, so the registers that hold the next are never left idle.
  constexpr bool refills_at_once = !copies_asynchronously && settings.inner_loop != InnerLoop::patches;
  LeftSlabs<Cell> left(work.left, first);
  RightSlabs<Cell> right(work.right, first);

  const auto start = [&](unsigned stage, Index rest) PK_LAMBDA {
    left.start(shared + stage, rest);
    right.start(shared + stage + right_start, rest);
  };
  const auto commit = []() PK_LAMBDA {
    if constexpr (copies_asynchronously) __pipeline_commit();
  };
  // Waits for the oldest slab that is on its way. `rest` is the depth that follows it.
  const auto receive = [&](unsigned stage, Index rest) PK_LAMBDA {
    if constexpr (copies_asynchronously) {
      __pipeline_wait_prior(ahead - 1);
    } else {
      left.finish(shared + stage);
      right.finish(shared + stage + right_start);
      if constexpr (refills_at_once) start(stage, rest);
    }
    barrier();
  };
  const auto after = [](unsigned stage) PK_LAMBDA { return stage == ahead * stage_cells ? 0 : stage + stage_cells; };

#pragma unroll
  for (unsigned number = 0; number < ahead; ++number) {
    if (number == 0 || number * slab < depth) start(number * stage_cells, depth - Index(number * slab));
    commit();
  }
  receive(0, depth - Index(slab));
  unsigned reading = 0, writing = ahead * stage_cells;
  auto next = Loop::read(shared, shared + right_start, 0);
#pragma nounroll
  do {
#pragma unroll
    for (unsigned step = 0; step < steps; ++step) {
      const auto operands = next;
      // Every warp that passes this barrier has read all of the slab, so the next copies may overwrite it.
      if (step + 1 == steps) receive(reading = after(reading), depth - Index(2 * slab));
      next = Loop::read(shared + reading, shared + reading + right_start, (step + 1) % steps * Loop::step);
      if (step == 0 && !refills_at_once) {
        start(writing, depth - Index(ahead * slab));
        commit();
        writing = after(writing);
      }
      loop.multiply(operands);
    }
    depth -= Index(slab);
  } while (depth > 0);
  if constexpr (copies_asynchronously) __pipeline_wait_prior(0);
  barrier();
}

PK_INLINE void* shared_memory() {
  if constexpr (settings.reserves_shared) {
    extern __shared__ __align__(128) unsigned char reserved[];
    return reserved;
  } else {
    __shared__ __align__(128) unsigned char fixed[settings.reserves_shared ? 1 : settings.shared_size];
    return fixed;
  }
}

template <class Loop>
PK_INLINE void multiply_tile(const Work& work) {
  if (work.destination.is_empty()) return;
  for_each_chain(work, [&](Count first, Count depth, const auto& destination) PK_LAMBDA {
    Loop loop;
    add_products(loop, work, first, depth, static_cast<Loop::Cell*>(shared_memory()));
    loop.store(destination(), shared_memory());
    if constexpr (is_chained) barrier();
  });
}

}  // namespace pk::array

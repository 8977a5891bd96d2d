// Gives each tile of a line the combined totals of the tiles before it.
//
// The totals form a tree among the partial results in global memory: level 0 holds each tile's, level 1 that of each
// `fan` tiles, and so on. A tile reads the nodes before its own on each level. The order of combining thus depends on
// the tile's number alone, and no chain of sums, or of waits, is longer than the tree is high.
//
// With `blocks_may_wait`, one launch does it all: a node is polled until it has come.
// Without, a first launch builds the tree and a second reads it.
#pragma once

#include "array/kernels/partial_results.cuh"

namespace pk::array {

// For `lines` lines side by side.
template <class Operator, unsigned lines, LookBackSettings settings>
class LookBack {
  using State = typename Operator::State;
  static constexpr bool blocks_may_wait = settings.blocks_may_wait;
  static constexpr unsigned fan = 1 << settings.fan_bits;
  static constexpr unsigned words = words_in<State>;
  // The siblings that one warp reads, and combines among its lanes.
  static constexpr unsigned near = lines >= lanes ? 1 : lanes / lines < fan ? lanes / lines : fan;
  // How many levels are read at once.
  static constexpr unsigned reach = threads >= 4 * fan * lines ? 4 : threads >= 2 * fan * lines ? 2 : 1;

 public:
  PK_INLINE LookBack(const LookBackArguments& arguments, unsigned group, uint64_t* partial_results, unsigned* arrivals)
      : arguments_(arguments),
        partial_results_(partial_results + uint64_t(group) * arguments.nodes * lines * words),
        arrivals_(arrivals + uint64_t(group) * arguments.nodes) {}

  // Thread x has put the tile's total for line x, and so on every `threads`-th, in `totals`. Afterwards all threads may
  // read `prefixes`. Both are shared memory. False in the launch that only builds.
  PK_INLINE bool find_prefixes(unsigned tile, State* totals, State* prefixes) const {
    for (unsigned line = thread(); line < lines; line += threads) {
      if (blocks_may_wait || arguments_.builds) publish(tile, line, totals[line]);
      prefixes[line] = Operator::identity();
    }
    if (!blocks_may_wait && arguments_.builds) {
      build(tile);
      return false;
    }
    __shared__ State cells[reach][fan / near][lines];
    bool closes = blocks_may_wait;
    Level level{0, arguments_.tiles, tile};
    if (tile == 0) barrier();
    while (level.node != 0) {
      // The last tile of a node publishes it, before it waits for any higher level.
      closes &= level.node % fan == fan - 1;
      const unsigned span = closes ? 1 : reach;
      for (unsigned first = warp() * lanes; first < span * fan * lines; first += threads) {
        const unsigned cell = first + lane(), line = cell % lines, sibling = cell / lines % fan,
                       height = cell / lines / fan;
        const Level read = level.up(height);
        State state = Operator::identity();
        if (height < span && sibling < read.node % fan)
          state = await(read.start + read.node / fan * fan + sibling, line);
        state = scan_lanes<Operator, near, lines>(state, sibling % near);
        if (height < span && sibling % near == near - 1) cells[height][sibling / near][line] = state;
      }
      barrier();
      level = level.up(span);
      for (unsigned line = thread(); line < lines; line += threads) {
        State before = prefixes[line];
#pragma unroll
        for (unsigned height = 0; height < reach; ++height) {
          if (height >= span) break;
          const State sum =
              fold<Operator, fan / near>([&](unsigned sibling) PK_LAMBDA { return cells[height][sibling][line]; });
          before = Operator::combine(sum, before);
        }
        prefixes[line] = before;
        if (closes) publish(level.start + level.node, line, Operator::combine(before, totals[line]));
      }
      barrier();
    }
    return true;
  }

 private:
  // Only whole nodes are stored.
  struct Level {
    unsigned start, count, node;

    PK_INLINE Level up(unsigned height) const {
      Level level = *this;
#pragma unroll
      for (unsigned step = 0; step < reach; ++step) {
        if (step < height) level = {level.start + level.count, level.count / fan, level.node / fan};
      }
      return level;
    }
  };

  PK_INLINE uint64_t* slot(unsigned node, unsigned line) const {
    return partial_results_ + uint64_t(node) * lines * words + line;
  }

  PK_INLINE void publish(unsigned node, unsigned line, State state) const {
    write_partial<blocks_may_wait>(slot(node, line), lines, arguments_.epoch, state);
  }

  PK_INLINE State await(unsigned node, unsigned line) const {
    for (;;) {
      bool ready = true;
      const State state = read_partial<blocks_may_wait, State>(slot(node, line), lines, arguments_.epoch, ready);
      if (ready) return state;
    }
  }

  // Whichever block completes a node publishes it, so none waits.
  PK_INLINE void build(unsigned tile) const {
    for (Level level{0, arguments_.tiles, tile}; (level.node | (fan - 1)) < level.count; level = level.up(1)) {
      const Level parent = level.up(1);
      if (!arrives_last(arrivals_ + parent.start + parent.node, fan)) return;
      for (unsigned line = thread(); line < lines; line += threads) {
        State sum = Operator::identity();
        for (unsigned sibling = 0; sibling < fan; ++sibling) {
          sum = Operator::combine(sum, await(level.start + parent.node * fan + sibling, line));
        }
        publish(parent.start + parent.node, line, sum);
      }
    }
  }

  LookBackArguments arguments_;
  uint64_t* partial_results_;
  unsigned* arrivals_;
};

}  // namespace pk::array

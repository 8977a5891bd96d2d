// Reduces each line of elements to one result. A block takes `across` runs of results, with `along` threads for each.
// Long lines are split among blocks, of which the last combines the parts in their order.
#include "array/kernels/operands.cuh"
#include "array/kernels/partial_results.cuh"
#include "array/ops/reduce/interface.hpp"
#include "array/ops/reduce/operators.cuh"

namespace pk::array {

constexpr ReduceSettings settings = settings_as<ReduceSettings>;
constexpr unsigned kept_rank = settings.kept_rank;
constexpr unsigned line_rank = settings.line_rank;
constexpr unsigned width = settings.width;
constexpr unsigned rounds = settings.rounds;
constexpr unsigned part_batch = settings.part_batch;
constexpr bool columns = settings.columns;
constexpr bool ordered = settings.ordered;
constexpr bool has_unaligned_head = settings.has_unaligned_head;
constexpr bool sums_narrow = settings.sums_narrow;
constexpr bool is_split = settings.is_split;
constexpr bool blocks_may_wait = settings.blocks_may_wait;
constexpr bool starts_in_order = settings.starts_in_order;

using Operator = PK_OPERATOR<Value>;
using State = Operator::State;

// How many results a thread works on.
constexpr unsigned results = columns ? width : 1;

// Whether a thread takes all of a run's elements into one state.
constexpr bool in_turn = !columns && (ordered || sums_narrow || (serial && FindsExtreme<Operator>));

// One state for each place in a run. Float sums and variances carry what rounding has lost.
template <class Operator>
struct Sums {
  using State = typename Operator::State;
  State states[width], lost[Operator::compensates ? width : 1];

  PK_INLINE explicit Sums(unsigned count) {
    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      states[item] = lost[Operator::compensates ? item : 0] = Operator::identity();
    }
  }

  PK_INLINE void take(unsigned item, State state) {
    if constexpr (Operator::compensates) {
      Operator::accumulate(states[item], lost[item], state);
    } else {
      states[item] = InOrder<Operator>::combine(states[item], state);
    }
  }

  template <unsigned count, class Item>
  static PK_INLINE State fold_batch(const Item& item) {
    if constexpr (sums_narrow) {
      return fold<Sum<int>, count>([&](unsigned index) PK_LAMBDA { return int(item(index)); });
    } else {
      return fold<InOrder<Operator>, count>(item);
    }
  }

  // Takes element(round, item) of `count` runs.
  template <unsigned count, class Element>
  PK_INLINE void take_runs(unsigned items, const Element& element) {
    if constexpr (serial && !columns && FindsExtreme<Operator>) {
      // Few batches hold a new extreme, and the test for one is a plain vector loop.
      unsigned is_better = 0;
      for (unsigned round = 0; round < count; ++round) {
        for (unsigned item = 0; item < width; ++item)
          is_better |= Operator::beats(element(round, item).value, states[0].value);
      }
      PK_UNROLL_OR_KEEP
      for (unsigned index = 0; is_better != 0 && index < count * width; ++index)
        take(0, element(index / width, index % width));
    } else if constexpr (in_turn) {
      constexpr unsigned group = serial ? 4 : count * width;
      PK_UNROLL_OR_KEEP
      for (unsigned first = 0; first < count * width; first += group) {
        take(0, fold_batch<group>([&](unsigned next)
                                      PK_LAMBDA { return element((first + next) / width, (first + next) % width); }));
      }
    } else {
      PK_UNROLL
      for (unsigned item = 0; item < items; ++item) {
        take(item, fold_batch<count>([&](unsigned round) PK_LAMBDA { return element(round, item); }));
      }
    }
  }
};

using Accumulators = Sums<Operator>;

// How many elements come before the first that is aligned for a vector.
template <class Operand>
PK_INLINE unsigned unaligned_head(const Operand& operand, Index offset) {
  if constexpr (has_unaligned_head)
    return -(reinterpret_cast<uintptr_t>(operand.base + offset) / sizeof *operand.base) % width;
  return 0;
}

// Reads the runs from `index` up to `end`, `stride` apart, of the lines at `start`.
PK_INLINE void read_lines(const Source& source, IterationSpace<line_rank> line, Run start, const Offsets& step,
                          Count index, Count end, Count stride, Accumulators& sums) {
  constexpr unsigned line_width = columns ? 1 : width;
  const unsigned head = unaligned_head(source.operand0, start.at.of[0]);
  if constexpr (has_unaligned_head) {
#pragma nounroll
    for (unsigned item = 0; index == 0 && item < head; ++item)
      sums.take(0, Operator::lift(source.at(start.at.plus(step, item)), item));
    start.at = start.at.plus(step, head);
    line.extent -= head;
    end = least(end, (line.extent + width - 1) / width);
  }
  const auto locate = [&](Count place) PK_LAMBDA {
    Run run = line.locate<line_width, !columns>(place, start.at);
    if (columns) run.count = start.count;
    if (line_rank > 1) run.first += divide(place, line.lengths[0]) * line.extent;
    return run;
  };
  const auto lift = [&](Value value, const Run& run, unsigned item)
                        PK_LAMBDA { return Operator::lift(value, head + run.first + (columns ? 0 : item)); };
  for (; index < end; index += rounds * stride) {
    // Reading a last run or element again, and dropping it, keeps branches from between the loads. Beside a vector
    // that costs little, so only single elements have a quicker way. An extreme comes to no harm by it.
    constexpr bool drops = width > 1 && !serial;
    const auto exists = [&](unsigned round) PK_LAMBDA { return index + round * stride < end; };
    const auto last_or = [&](unsigned round) PK_LAMBDA { return locate(least(index + round * stride, end - 1)); };
    Run runs[rounds];
    bool whole = drops || exists(rounds - 1);
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      runs[round] = drops ? last_or(round) : locate(index + round * stride);
      whole &= runs[round].count == width || (serial && columns);
    }
    if (whole) {
      const Batches<width, rounds> batches(source, runs, step);
      sums.take_runs<rounds>(serial && columns ? start.count : width, [&](unsigned round, unsigned item) PK_LAMBDA {
        const State state = lift(batches[round][item], runs[round], item);
        return !drops || round == 0 || FindsExtreme<Operator> || exists(round) ? state : Operator::identity();
      });
    } else if constexpr (serial) {
      for (Count place = index; place < least(end, index + rounds); ++place) {
        const Run run = locate(place);
        for (unsigned item = 0; item < run.count; ++item) {
          sums.take(in_turn ? 0 : item, lift(source.at(run.at.plus(step, item)), run, item));
        }
      }
    } else {
      sums.take_runs<rounds>(width, [&](unsigned round, unsigned item) PK_LAMBDA {
        const Run run = last_or(round);
        const State state = lift(source.at(run.at.plus(step, least(item, run.count - 1))), run, item);
        return exists(round) && item < run.count ? state : Operator::identity();
      });
    }
  }
}

// Leaves the combined states of each line's threads, which lie `spacing` apart, with the first of them.
PK_INLINE void combine_threads(State* states, unsigned place, unsigned along, unsigned spacing) {
  if constexpr (!serial) {
    unsigned distance = 1;
    // A warp holds equal shares of its lines where the spacing is a power of two.
    if ((spacing & (spacing - 1)) == 0) {
#pragma nounroll
      for (; distance < along && distance * spacing < lanes; distance *= 2) {
#pragma unroll
        for (unsigned item = 0; item < results; ++item) {
          const State above = from_lane_above(states[item], distance * spacing);
          if (place + distance < along) states[item] = Operator::combine(states[item], above);
        }
      }
    }
    constexpr unsigned fan = 8;
    __shared__ State cells[results][threads];
    for (; distance < along; distance *= fan) {
      const bool gathers = (place & (distance * fan - 1)) == 0;
#pragma unroll
      for (unsigned item = 0; item < results; ++item) {
        if (!gathers && (place & (distance - 1)) == 0) cells[item][thread()] = states[item];
      }
      barrier();
      if (!gathers) continue;
#pragma unroll
      for (unsigned item = 0; item < results; ++item) {
        states[item] = fold<Operator, fan>([&](unsigned other) PK_LAMBDA {
          if (other == 0) return states[item];
          const bool exists = place + other * distance < along;
          const State state =
              cells[item][exists ? least(thread() + other * distance * spacing, threads - 1) : thread()];
          return exists ? state : Operator::identity();
        });
      }
    }
  }
}

// What the blocks of one group of results have found, for the lines of one thread. Neighbouring threads have
// neighbouring cells.
struct Parts {
  uint64_t* cells;
  Count across;
  unsigned epoch;

  PK_INLINE uint64_t* cell(Count split, unsigned item) const {
    return cells + (uint64_t(split) * results + item) * words_in<State> * across;
  }

  // Has `sums` take the parts from `first` up to `last`. Several loads are under way at once.
  PK_INLINE void gather(Accumulators& sums, unsigned count, unsigned first, unsigned last) const {
    while (first < last) {
      bool ready = true;
      State found[results];
      PK_UNROLL
      for (unsigned item = 0; item < count; ++item) {
        found[item] = fold<Operator, part_batch>([&](unsigned next) PK_LAMBDA {
          const State state =
              read_partial<blocks_may_wait, State>(cell(least(first + next, last - 1), item), across, epoch, ready);
          return first + next < last ? state : Operator::identity();
        });
      }
      if (!ready) continue;
      PK_UNROLL
      for (unsigned item = 0; item < count; ++item) sums.take(item, found[item]);
      first += part_batch;
    }
  }
};

// Whether this block is the one to combine the parts. That with the last one can start to wait for the others at once.
PK_INLINE bool combines_parts(unsigned split, unsigned splits, unsigned* counter) {
  if constexpr (!blocks_may_wait || !starts_in_order) return arrives_last(counter, splits);
  barrier();
  return split == splits - 1;
}

template <class T>
PK_INLINE T with_initial(T state, Value initial) {
  if constexpr (__is_same(T, Value)) return Operator::combine(initial, state);
  return state;
}

__global__ __launch_bounds__(threads) void reduce(ReduceArguments<Count> arguments, IterationSpace<kept_rank> kept,
                                                  IterationSpace<line_rank> line, Value initial, Scale scale,
                                                  uint64_t* partial_results, unsigned* arrivals PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const unsigned across = serial ? 1 : arguments.across, along = serial ? 1 : arguments.along;
  const unsigned slow = serial ? 0 : divide(thread(), arguments.fast_threads),
                 fast = thread() - slow * (columns ? across : along);
  const unsigned x = columns ? fast : slow, y = columns ? slow : fast, spacing = columns ? across : 1;
  const Offsets step = columns ? kept.step() : line.step();

  // Neighbouring blocks read neighbouring memory.
  const unsigned slow_block = divide(blockIdx.x, arguments.fast_blocks),
                 fast_block = blockIdx.x - slow_block * arguments.fast_blocks.value;
  const unsigned split = !is_split ? 0 : columns ? slow_block : fast_block;
  const unsigned group = !is_split ? blockIdx.x : columns ? fast_block : slow_block;
  Count begin = split * arguments.span, end = least(begin + arguments.span, line.runs);
  if (ordered) {
    const Count length = (arguments.span + along - 1) / along;
    begin += y * length;
    end = least(end, begin + length);
  }

  for (Count tile = group * arguments.share; tile < least((group + 1) * arguments.share, arguments.tiles); ++tile) {
    const bool active = y < along && tile * across + x < kept.runs;
    const Run start = kept.locate<results, columns>(active ? tile * across + x : 0);
    const unsigned count = serial ? start.count : results;
    Accumulators sums(columns || in_turn ? count : width);
    if (active) read_lines(source, line, start, step, ordered ? begin : begin + y, end, ordered ? 1 : along, sums);
    if (!columns && !in_turn) {
      sums.states[0] = fold<Operator, width / results>([&](unsigned item) PK_LAMBDA { return sums.states[item]; });
    }
    if (tile != group * arguments.share && along > 1) barrier();
    combine_threads(sums.states, y, along, spacing);

    if constexpr (is_split) {
      const Parts parts{partial_results + uint64_t(tile) * arguments.splits * across * results * words_in<State> + x,
                        across, arguments.epoch};
      PK_UNROLL
      for (unsigned item = 0; item < count; ++item) {
        if (active && y == 0)
          write_partial<blocks_may_wait>(parts.cell(split, item), across, parts.epoch, sums.states[item]);
      }
      if (!combines_parts(split, arguments.splits, arrivals + tile)) return;
      sums = Accumulators(count);
      if (active) parts.gather(sums, count, y * arguments.parts, least((y + 1) * arguments.parts, arguments.splits));
      combine_threads(sums.states, y, along, spacing);
    }

    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      if (!active || y != 0 || item >= start.count) break;
      const State state = arguments.has_initial ? with_initial(sums.states[item], initial) : sums.states[item];
      targets.put(start.at.plus(step, item), Operator::finish(state, scale));
    }
  }
}

}  // namespace pk::array

// Reduces each line of elements to one result. A block takes `across` runs of results, with `along` threads for each.
// Long lines are split among blocks, of which the last combines the parts in their order.
#include "array/kernels/partial_results.cuh"
#include "array/ops/reduce/lines.cuh"

namespace pk::array {

using Operator = PK_OPERATOR<Value>;
using State = Operator::State;
using Accumulators = Sums<Operator>;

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

// Further blocks store those of a graph's outputs that have an element for each of a line's.
#ifdef PK_LINE_OUTPUTS
#define PK_WHOLE_PARAMETERS , unsigned reducing_blocks, IterationSpace<PK_WHOLE_RANK> whole
constexpr uint64_t line_outputs = PK_LINE_OUTPUTS;
#else
#define PK_WHOLE_PARAMETERS
constexpr uint64_t line_outputs = 0;
#endif

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(ReduceArguments<Count> arguments,
                                                          IterationSpace<kept_rank> kept,
                                                          IterationSpace<line_rank> line, Value initial, Scale scale,
                                                          uint64_t* partial_results,
                                                          unsigned* arrivals PK_WHOLE_PARAMETERS PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
#ifdef PK_EACH_STAGE
  const auto results_at = [&](const Offsets& at, const State& state) PK_LAMBDA {
    return source.with([&](int, auto... operands) PK_LAMBDA { return pk_results({state}, operands...); }, at);
  };
#endif
#ifdef PK_LINE_OUTPUTS
  if (blockIdx.x >= reducing_blocks) {
    const Count index = Count(blockIdx.x - reducing_blocks) * threads + thread();
    const Offsets at = whole.locate<1, false>(index).at;
    if (index < whole.runs) targets.put<line_outputs>(at, results_at(at, Operator::identity()));
    return;
  }
#endif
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
    Accumulators sums(columns || Accumulators::in_turn ? count : width);
    if (active)
      read_lines(source, line, start, step, ordered ? begin : begin + y, end, ordered ? 1 : along, sums, Evaluate());
    sums.join_items();
    if (tile != group * arguments.share && along > 1) barrier();
    combine_threads<Operator>(sums.states, y, along, spacing);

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
      combine_threads<Operator>(sums.states, y, along, spacing);
    }

    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      if (!active || y != 0 || item >= start.count) break;
      const State state = arguments.has_initial ? with_initial(sums.states[item], initial) : sums.states[item];
      const Offsets at = start.at.plus(step, item);
#ifdef PK_EACH_STAGE
      targets.put<~line_outputs>(at, results_at(at, state));
#else
      targets.put(at, Operator::finish(state, scale));
#endif
    }
  }
}

}  // namespace pk::array

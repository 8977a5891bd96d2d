// Reduces each line of elements to one result. A block takes `across` runs of results, with `along` threads for each.
// Long lines are split among blocks, of which the last to finish combines the parts in their order.
//
// Settings: PK_OPERATOR, Scale, kept_rank, line_rank, width, rounds; `columns` where runs lie across the lines and not
// along them; `ordered` where the operator does not commute; is_split.
#include "polykern-array/operators.cuh"
#include "polykern-array/source.cuh"

namespace pk::array {

using Operator = PK_OPERATOR<Value>;
using State = Operator::State;

// How many results a thread works on.
constexpr unsigned results = columns ? width : 1;

struct Plan {
  Count across, along;
  Count splits, span;  // a line's parts, and the runs in each
  Count tiles, share;  // the groups of results, and how many a block takes
  Count has_initial;
};

// One state for each place in a run. Float sums carry what rounding has lost, as Kahan's do.
struct Accumulators {
  State states[width], lost[Operator::compensates ? width : 1];

  PK_INLINE explicit Accumulators(unsigned count) {
    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      states[item] = lost[Operator::compensates ? item : 0] = Operator::identity();
    }
  }

  template <class T>
  PK_INLINE void take(unsigned item, T state) {
    if constexpr (Operator::compensates) {
      const T term = state + lost[item], sum = states[item] + term, error = term - (sum - states[item]);
      lost[item] = error - error == T(0) ? error : T(0);
      states[item] = sum;
    } else {
      states[item] = Operator::combine(states[item], state);
    }
  }

  // Takes element(round, item) of `count` runs.
  template <unsigned count, class Element>
  PK_INLINE void take_runs(unsigned items, const Element& element) {
    if constexpr (ordered && !columns) {
      take(0, fold<Operator, count * width>([&](unsigned index)
                                                PK_LAMBDA { return element(index / width, index % width); }));
    } else {
      PK_UNROLL
      for (unsigned item = 0; item < items; ++item) {
        take(item, fold<Operator, count>([&](unsigned round) PK_LAMBDA { return element(round, item); }));
      }
    }
  }
};

// Reads the runs from `index` up to `end`, `stride` apart, of the lines at `start`.
PK_INLINE void read_lines(const Source& source, const Space<line_rank>& line, const Run& start, const Offsets& step,
                          Count index, Count end, Count stride, Accumulators& sums) {
  constexpr unsigned line_width = columns ? 1 : width;
  const auto locate = [&](Count place) PK_LAMBDA {
    Run run = line.locate<line_width, !columns>(place, start.at);
    if (columns) run.count = start.count;
    if (line_rank > 1) run.first += line.lengths[0].divide(place) * line.extent;
    return run;
  };
  const auto lift = [&](Value value, const Run& run, unsigned item)
                        PK_LAMBDA { return Operator::lift(value, run.first + (columns ? 0 : item)); };
  for (; index < end; index += rounds * stride) {
    Run runs[rounds];
    bool whole = index + (rounds - 1) * stride < end;
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      runs[round] = locate(least(index + round * stride, end - 1));
      whole &= runs[round].count == width || (serial && columns);
    }
    if (whole) {
      const Batches<width, rounds> batches(source, runs, step);
      sums.take_runs<rounds>(serial && columns ? start.count : width, [&](unsigned round, unsigned item) PK_LAMBDA {
        return lift(batches[round][item], runs[round], item);
      });
    } else if constexpr (serial) {
      for (Count place = index; place < least(end, index + rounds); ++place) {
        const Run run = locate(place);
        for (unsigned item = 0; item < run.count; ++item) {
          sums.take(ordered && !columns ? 0 : item, lift(source.at(run.at.plus(step, item)), run, item));
        }
      }
    } else {
      // Reading a last element again, and dropping it, keeps branches from between the loads.
      sums.take_runs<rounds>(width, [&](unsigned round, unsigned item) PK_LAMBDA {
        const Run& run = runs[round];
        const State state = lift(source.at(run.at.plus(step, least(item, run.count - 1))), run, item);
        return index + round * stride < end && item < run.count ? state : Operator::identity();
      });
    }
  }
}

// Leaves the combined states of each line's threads, which lie `spacing` apart, with the first of them.
PK_INLINE void combine_threads(State* states, unsigned place, unsigned along, unsigned spacing) {
  if constexpr (!serial) {
    constexpr unsigned fan = 4;
    __shared__ State cells[results][threads];
    for (unsigned distance = 1; distance < along; distance *= fan) {
      const bool gathers = (place & (distance * fan - 1)) == 0;
#pragma unroll
      for (unsigned item = 0; item < results; ++item) {
        if (!gathers && (place & (distance - 1)) == 0) cells[item][thread()] = states[item];
      }
      barrier();
#pragma unroll
      for (unsigned other = 1; other < fan; ++other) {
        if (!gathers || place + other * distance >= along) break;
#pragma unroll
        for (unsigned item = 0; item < results; ++item) {
          states[item] = Operator::combine(states[item], cells[item][thread() + other * distance * spacing]);
        }
      }
    }
  }
}

// What the blocks of one group of results have found, for the lines of one thread.
struct Parts {
  unsigned* words;
  Count across;

  PK_INLINE unsigned* cell(Count split, unsigned item) const {
    return words + (uint64_t(split) * across * results + item) * Words<State>::count;
  }

  PK_INLINE void put(Count split, unsigned item, State state) const {
    const Words<State> parts(state);
#pragma unroll
    for (unsigned word = 0; word < parts.count; ++word) announce(cell(split, item) + word, parts.words[word]);
  }

  PK_INLINE State get(Count split, unsigned item) const {
    Words<State> parts;
#pragma unroll
    for (unsigned word = 0; word < parts.count; ++word) parts.words[word] = observe(cell(split, item) + word);
    return parts.value();
  }
};

template <class T>
PK_INLINE T with_initial(T state, Value initial) {
  if constexpr (__is_same(T, Value)) return Operator::combine(initial, state);
  return state;
}

__global__ __launch_bounds__(threads) void reduce(Plan plan, Space<kept_rank> kept, Space<line_rank> line,
                                                  Value initial, Scale scale, unsigned* parts_words,
                                                  unsigned* arrivals PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const unsigned across = serial ? 1 : plan.across, along = serial ? 1 : plan.along;
  const unsigned slow = thread() / (columns ? across : along), fast = thread() - slow * (columns ? across : along);
  const unsigned x = columns ? fast : slow, y = columns ? slow : fast, spacing = columns ? across : 1;
  const Offsets step = columns ? kept.step() : line.step();

  // Neighbouring blocks read neighbouring memory.
  const unsigned groups = gridDim.x / unsigned(plan.splits);
  const unsigned split = columns ? blockIdx.x / groups : blockIdx.x % unsigned(plan.splits);
  const unsigned group = columns ? blockIdx.x % groups : blockIdx.x / unsigned(plan.splits);
  Count begin = split * plan.span, end = least(begin + plan.span, line.runs);
  if (ordered) {
    const Count length = (plan.span + along - 1) / along;
    begin += y * length;
    end = least(end, begin + length);
  }

  for (Count tile = group * plan.share; tile < least((group + 1) * plan.share, plan.tiles); ++tile) {
    const bool active = y < along && tile * across + x < kept.runs;
    const Run start = kept.locate<results, columns>(active ? tile * across + x : 0);
    const unsigned count = serial ? start.count : results;
    Accumulators sums(columns ? count : width);
    if (active) read_lines(source, line, start, step, ordered ? begin : begin + y, end, ordered ? 1 : along, sums);
    if (!columns && !ordered) {
      sums.states[0] = fold<Operator, columns ? 1 : width>([&](unsigned item) PK_LAMBDA { return sums.states[item]; });
    }
    if (tile != group * plan.share && along > 1) barrier();
    combine_threads(sums.states, y, along, spacing);

    if constexpr (is_split) {
      const Parts parts{parts_words + (uint64_t(tile) * plan.splits * across + x) * results * Words<State>::count,
                        across};
      PK_UNROLL
      for (unsigned item = 0; item < count; ++item) {
        if (active && y == 0) parts.put(split, item, sums.states[item]);
      }
      if (!arrives_last(arrivals + tile, plan.splits)) return;
      sums = Accumulators(count);
      const unsigned splits = plan.splits, length = (splits + along - 1) / along,
                     last = least((y + 1) * length, splits);
      for (unsigned first = y * length; active && first < last; first += 4) {
        PK_UNROLL
        for (unsigned item = 0; item < count; ++item) {
          sums.take(item, fold<Operator, 4>([&](unsigned next) PK_LAMBDA {
                      const State state = parts.get(least(first + next, last - 1), item);
                      return first + next < last ? state : Operator::identity();
                    }));
        }
      }
      combine_threads(sums.states, y, along, spacing);
    }

    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      if (!active || y != 0 || item >= start.count) break;
      const State state = plan.has_initial ? with_initial(sums.states[item], initial) : sums.states[item];
      targets.put(start.at.plus(step, item), Operator::finish(state, scale));
    }
  }
}

}  // namespace pk::array

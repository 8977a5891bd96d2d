// Reduces each row once for each stage of a graph, and then gives the graph's results. Each stage may use those before
// it. A row's threads combine it just as reduce.cu does, and find it in the cache after the first stage.
#include "array/ops/reduce/lines.cuh"

namespace pk::array {

// Each thread of the row gets the state.
template <class Operator, unsigned stage>
PK_INLINE auto reduce_row(const Source& source, const IterationSpace<line_rank>& line, const Run& start, bool active,
                          unsigned place, unsigned along, const Reduced& reduced) {
  Sums<Operator> sums(width);
  const auto value = [&](int, auto... operands) PK_LAMBDA { return pk_stage(Tag<stage>(), reduced, operands...); };
  if (active) read_lines(source, line, start, line.step(), place, line.runs, along, sums, value);
  sums.join_items();
  combine_threads<Operator>(sums.states, place, along, 1);
  if constexpr (serial) return sums.states[0];
  __shared__ typename Operator::State states[threads];
  if (place == 0) states[thread()] = sums.states[0];
  barrier();
  return states[thread() - place];
}

template <class Function>
PK_INLINE void write_row(const Source& source, const Targets& targets, const IterationSpace<line_rank>& line,
                         const Run& start, unsigned place, unsigned along, const Function& results_of) {
  const Offsets step = line.step();
  if constexpr (serial) {
    map_line(source, targets, start.at, step, line.extent, results_of);
  } else {
    for (Count index = place; index < line.runs; index += along) {
      const Run run = line.locate<width>(index, start.at);
      if (run.count == width) {
        const Batch<width> batch(source, run.at, step);
        decltype(batch.with(results_of, 0)) values[width];
#pragma unroll
        for (unsigned item = 0; item < width; ++item) values[item] = batch.with(results_of, item);
        targets.put_run<width>(run.at, step, values);
        continue;
      }
#pragma nounroll
      for (unsigned item = 0; item < run.count; ++item)
        targets.put(run.at.plus(step, item), source.with(results_of, run.at.plus(step, item)));
    }
  }
}

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(ReduceArguments<Count> arguments,
                                                          IterationSpace<kept_rank> kept,
                                                          IterationSpace<line_rank> line PK_PARAMETERS) {
  static_assert(line_rank == 1 && !columns && !is_split);
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
  const unsigned across = serial ? 1 : arguments.across, along = serial ? 1 : arguments.along;
  const unsigned row = serial ? 0 : divide(thread(), arguments.fast_threads), place = thread() - row * along;
  const Count first = blockIdx.x * arguments.share;
  for (Count tile = first; tile < least(first + arguments.share, arguments.tiles); ++tile) {
    const bool active = tile * across + row < kept.runs;
    const Run start = kept.locate<1, false>(active ? tile * across + row : 0);
    if (tile != first) barrier();
    Reduced reduced;
#define PK_STAGE(n) reduced.state##n = reduce_row<Operator##n, n>(source, line, start, active, place, along, reduced);
    PK_EACH_STAGE(PK_STAGE)
#undef PK_STAGE
    const auto results_of = [&](int, auto... operands) PK_LAMBDA { return pk_results(reduced, operands...); };
    if constexpr (settings.writes_lines != 0) {
      if (active) write_row(source, targets, line, start, place, along, results_of);
    } else if (active && place == 0) {
      targets.put(start.at, source.with(results_of, start.at));
    }
  }
}

}  // namespace pk::array

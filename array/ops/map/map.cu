// Evaluates an expression for each element.
#include "array/kernels/operands.cuh"
#include "array/ops/map/interface.hpp"

namespace pk::array {

constexpr MapSettings settings = settings_as<MapSettings>;
constexpr unsigned rank = settings.rank;
constexpr unsigned width = settings.width;
constexpr unsigned rounds = settings.rounds;
constexpr unsigned single_rounds = settings.single_rounds;

// A thread takes every `threads`-th run from its first, so that a warp's accesses are neighbours.
template <unsigned width, unsigned rounds>
PK_INLINE void map_runs(const IterationSpace<rank>& space, const Source& source, const Targets& targets) {
  const Count first = Count(blockIdx.x) * (threads * rounds) + thread();
  const Offsets step = space.step();
  if constexpr (PK_FUSED && width * rounds == 1) {
    if (first < space.runs) targets.put(space.locate(first).at, source.at(space.locate(first).at));
    return;
  }
  Run runs[rounds];
  bool whole = first + (rounds - 1) * threads < space.runs;
#pragma unroll
  for (unsigned round = 0; round < rounds; ++round) {
    runs[round] = space.locate<width>(first + round * threads);
    whole &= runs[round].count == width;
  }
  if (whole) {
    const Batches<width, rounds> batches(source, runs, step);
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      Value values[width];
#pragma unroll
      for (unsigned item = 0; item < width; ++item) values[item] = batches[round][item];
      targets.put_run<width>(runs[round].at, step, values);
    }
    return;
  }
#pragma nounroll
  for (Count index = first; index < least<Count>(space.runs, first + rounds * threads); index += threads) {
    const Run run = space.locate<width>(index);
#pragma nounroll
    for (unsigned item = 0; item < run.count; ++item)
      targets.put(run.at.plus(step, item), source.at(run.at.plus(step, item)));
  }
}

// The values pass through a local array, so the loops vectorise even where an output is also an operand.
PK_INLINE void map_serially(const IterationSpace<rank>& space, Count share, const Source& source,
                            const Targets& targets) {
  constexpr unsigned worth_buffering = 8;
  const Offsets step = space.step();
  const Count first = blockIdx.x * share;
  for (Count index = first; index < least(space.runs, first + share); ++index) {
    const Run run = space.locate<width>(index);
    if constexpr (PK_FUSED) {
      map_line(source, targets, run.at, step, run.count, Evaluate());
      continue;
    }
    if (run.count < worth_buffering) {
#pragma clang loop vectorize(disable) unroll(disable)
      for (unsigned item = 0; item < run.count; ++item)
        targets.put(run.at.plus(step, item), source.at(run.at.plus(step, item)));
      continue;
    }
    Value values[width];
    for (unsigned item = 0; item < run.count; ++item) values[item] = source.at(run.at.plus(step, item));
    targets.put_run<width>(run.at, step, values, run.count);
  }
}

#ifdef PK_EACH_BORDER
#define PK_BORDER_PARAMETER , Border border

PK_INLINE void copy_border(const Border& border, const Source& source, const Targets& targets) {
  const unsigned first = (blockIdx.x - border.first_block) * border.share;
  for (unsigned element = first + thread(); element < first + border.share; element += threads) {
    // The first axis on which the element is outside the box gives its slab. The slower axes are then inside.
    unsigned rest = element, slab = 0, place = 0;
#pragma unroll
    for (unsigned axis = 0; axis < Border::most_axes; ++axis) {
      if (slab == axis && rest >= border.axes[axis].count) rest -= border.axes[axis].count, ++slab;
    }
    if (slab == Border::most_axes) return;
#pragma unroll
    for (unsigned axis = Border::most_axes; axis-- > 0;) {
      if (axis > slab) continue;
      const Border::Axis along = border.axes[axis];
      const unsigned span = axis == slab ? along.gap : along.length, index = rest % span;
      rest /= span;
      place += axis < slab ? (along.start + index) * along.stride
                           : index + (index < along.start * along.stride ? 0 : along.length * along.stride);
    }
    const int offset = int(place - border.origin);
#define PK_COPY(n, old) targets.output##n[offset] = source.operand##old.base[offset];
    PK_EACH_BORDER(PK_COPY)
#undef PK_COPY
  }
}
#else
#define PK_BORDER_PARAMETER
#endif

__global__ __launch_bounds__(threads) void PK_KERNEL_NAME(
    MapArguments arguments, IterationSpace<rank> space PK_BORDER_PARAMETER PK_PARAMETERS) {
  const Source source PK_SOURCE;
  const Targets targets PK_TARGETS;
#ifdef PK_EACH_BORDER
  if (blockIdx.x >= border.first_block) return copy_border(border, source, targets);
#endif
#if PK_SERIAL
  map_serially(space, arguments.share, source, targets);
#else
  if constexpr (single_rounds != 0) {
    if (width == 1 || !arguments.in_vectors) return map_runs<1, single_rounds>(space, source, targets);
  }
  if constexpr (width > 1) map_runs<width, rounds>(space, source, targets);
#endif
}

}  // namespace pk::array
